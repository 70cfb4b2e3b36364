package node

import (
	"fmt"
	"slices"

	"kith/node/graph"
	"kith/ontology"
)

// maxAliases bounds the aliases that one pass proposes.
const maxAliases = 20

// proposeAliases drafts a claim for two names in a pack's relations that seem to be spellings of one.
func (p *dreaming) proposeAliases() error {
	f, asked := p.facts(false), map[[2]string]bool{}
	for _, c := range p.changed[max(0, len(p.changed)-MaxCompared):] {
		it := f.byID(current, ontology.ID(c.value))
		if it == nil {
			continue
		}
		body, err := f.body(it)
		if err != nil {
			return err
		}
		for _, name := range graph.Mentions(&ontology.Item{Relations: body.Relations}) {
			for _, other := range graph.Spellings(name) {
				pair := [2]string{min(name, other), max(name, other)}
				if asked[pair] || len(asked) >= maxAliases {
					continue
				}
				if proposed, err := p.proposeAlias(f, pair, it.st.Pack); err != nil {
					return err
				} else if proposed {
					asked[pair] = true
				}
			}
		}
	}
	return nil
}

func (p *dreaming) proposeAlias(f *facts, pair [2]string, pack ontology.PackID) (bool, error) {
	a, err := f.aliased()
	if err != nil || a.of(pair[0]) == a.of(pair[1]) {
		return false, err
	}
	var evidence []ontology.ID
	for _, name := range pair {
		var first *subject
		for _, asked := range []pattern{{name, nil, nil}, {nil, nil, name}} {
			err := f.links(nil, asked, func(it *subject, _, verb, _ any) bool {
				if first == nil && it.st.Pack == pack && verb != ontology.SameAs {
					first = it
				}
				return first == nil
			})
			if err != nil {
				return false, err
			}
		}
		if first == nil {
			return false, nil
		}
		evidence = append(evidence, first.ID)
	}
	planned := len(p.steps)
	err = p.draft(Proposed, ontology.Item{
		Text: fmt.Sprintf("%q is another name for %q.", pair[0], pair[1]), Kind: ontology.Fact, Evidence: slices.Compact(evidence),
		Why:       "Relations use both, and they differ only in spelling. Promote this to make them one entity.",
		Relations: []ontology.Relation{ontology.Relation(pair[0] + " | same as | " + pair[1])},
	}, pack, "")
	return len(p.steps) > planned, err
}
