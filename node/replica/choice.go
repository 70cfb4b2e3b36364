package replica

import (
	"maps"
	"slices"
	"strings"

	"kith/ledger"
	"kith/ontology"
)

// kindChoose is the personal entry that sets one of the person's choices, so
// that all of their devices have it.
const kindChoose = "choose"

type choicePayload struct {
	Topic string `cbor:"1,keyasint"`
	Value string `cbor:"2,keyasint"`
	// After lists the choices on this topic that the author knew, and overrides.
	After []ontology.Hash `cbor:"3,keyasint,omitempty"`
	Via   ontology.Via    `cbor:"4,keyasint,omitempty"`
}

type choice struct {
	choicePayload
	Entry ontology.Hash `cbor:"20,keyasint"`
	Void  bool          `cbor:"21,keyasint,omitempty"`
}

// packTopic, with a pack's id, holds the person's name for it. Choosing a name
// is what makes a device follow a pack.
const packTopic = "pack/"

// Choose sets the person's choice on a topic. It cannot be erased, so it holds no prose.
func (tx *Tx) Choose(topic, value string, via ontology.Via) error {
	payload := choicePayload{Topic: topic, Value: value, Via: via}
	for _, c := range tx.standing(topic) {
		payload.After = append(payload.After, c.Entry)
	}
	_, err := tx.Write(tx.Personal(), kindChoose, payload)
	return err
}

// Follow gives a pack its local name, and from then on takes its entries.
func (tx *Tx) Follow(pack ontology.PackID, name string, via ontology.Via) error {
	tx.addPack(pack)
	return tx.Choose(packTopic+pack.String(), name, via)
}

// PackName returns the person's name for a pack.
func (v *View) PackName(pack ontology.PackID) string {
	if pack == v.Personal() {
		return "personal"
	}
	if names := v.Choice(packTopic + pack.String()); len(names) > 0 {
		return names[0]
	}
	return pack.Short()
}

// Choice returns the values that stand on a topic, sorted. There are several
// if devices chose without knowing of each other; take the stricter.
func (v *View) Choice(topic string) []string {
	var values []string
	for _, c := range v.standing(topic) {
		values = append(values, c.Value)
	}
	slices.Sort(values)
	return values
}

// Topics returns the topics that begin with prefix, without it, sorted.
func (v *View) Topics(prefix string) []string {
	var topics []string
	for topic := range v.choices {
		if rest, ok := strings.CutPrefix(topic, prefix); ok {
			topics = append(topics, rest)
		}
	}
	slices.Sort(topics)
	return topics
}

func (v *View) standing(topic string) []choice {
	all := v.choices[topic]
	return slices.DeleteFunc(slices.Clone(all), func(c choice) bool {
		return c.Void || slices.ContainsFunc(all, func(o choice) bool { return !o.Void && slices.Contains(o.After, c.Entry) })
	})
}

func (tx *Tx) applyChoice(e *ledger.Entry, void bool) {
	c := choice{Entry: e.Hash, Void: void}
	if ontology.Decode(e.Payload, &c.choicePayload) != nil {
		return
	}
	tx.Store.Put(choicePrefix+e.Hash.String(), ontology.Encode(&c))
	others := slices.DeleteFunc(slices.Clone(tx.choices[c.Topic]), func(o choice) bool { return o.Entry == c.Entry })
	tx.choices = maps.Clone(tx.choices)
	tx.choices[c.Topic] = append(others, c)

	// Even if it is void: a pack that a stolen device joined must be told of its revocation.
	var pack ontology.PackID
	if id, ok := strings.CutPrefix(c.Topic, packTopic); ok && pack.UnmarshalText([]byte(id)) == nil {
		tx.addPack(pack)
	}
}

func (v *View) loadChoices() error {
	v.choices = map[string][]choice{}
	return v.store.Scan(choicePrefix, func(_, value []byte) error {
		var c choice
		err := ontology.Decode(value, &c)
		v.choices[c.Topic] = append(v.choices[c.Topic], c)
		return err
	})
}
