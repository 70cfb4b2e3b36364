// Package graph holds what the knowledge graph is made of: the entities that a
// text names, the indexes that lead from an entity to items, and what a rule
// may say. It decides nothing about who sees what, and stores nothing.
package graph

import (
	"slices"
	"sync"

	"kith/ontology"
)

// A Link is a relation, and the document that states it.
type Link struct {
	Subject, Verb, Object string
	Doc                   uint32
}

// Documents is where an index reads from. A document that is gone is nil.
type Documents struct {
	Len  int
	Read func(doc uint32) (*ontology.Item, error)
}

// A reader takes each document once, and only when something is looked up.
type reader struct {
	mu   sync.Mutex
	next int
}

func (r *reader) advance(from Documents, add func(uint32, *ontology.Item)) error {
	for ; r.next < from.Len; r.next++ {
		it, err := from.Read(uint32(r.next))
		if err != nil {
			return err
		}
		if it != nil {
			add(uint32(r.next), it)
		}
	}
	return nil
}

// An Index leads back from entities and evidence to documents. Its zero value
// is empty, and it is safe for concurrent use. What it returns must not be changed.
type Index struct {
	linked                      reader
	names                       map[string]string
	all                         []*Link
	bySubject, byVerb, byObject map[string][]*Link
	citing                      map[ontology.ID][]uint32

	// Finding entities costs more than the rest, and most questions need none.
	mentioned  reader
	mentioning map[string][]uint32
}

func (x *Index) link(doc uint32, it *ontology.Item) {
	if x.names == nil {
		x.names, x.citing = map[string]string{}, map[ontology.ID][]uint32{}
		x.bySubject, x.byVerb, x.byObject = map[string][]*Link{}, map[string][]*Link{}, map[string][]*Link{}
	}
	for _, id := range it.Evidence {
		x.citing[id] = append(x.citing[id], doc)
	}
	for _, r := range it.Relations {
		if subject, verb, object, ok := r.Parts(); ok {
			l := &Link{x.intern(subject), x.intern(verb), x.intern(object), doc}
			x.all, x.byVerb[l.Verb] = append(x.all, l), append(x.byVerb[l.Verb], l)
			x.bySubject[l.Subject], x.byObject[l.Object] = append(x.bySubject[l.Subject], l), append(x.byObject[l.Object], l)
		}
	}
}

func (x *Index) intern(name string) string {
	if known, ok := x.names[name]; ok {
		return known
	}
	x.names[name] = name
	return name
}

// Links returns at least the links that have the given parts. An empty part is any.
func (x *Index) Links(from Documents, subject, verb, object string) ([]*Link, error) {
	x.linked.mu.Lock()
	defer x.linked.mu.Unlock()
	err := x.linked.advance(from, x.link)
	fewest := x.all
	narrow := func(name string, index map[string][]*Link) {
		if name != "" && len(index[name]) < len(fewest) {
			fewest = index[name]
		}
	}
	narrow(subject, x.bySubject)
	narrow(verb, x.byVerb)
	narrow(object, x.byObject)
	return slices.Clip(fewest), err
}

// Citing returns the documents that cite an item.
func (x *Index) Citing(from Documents, id ontology.ID) ([]uint32, error) {
	x.linked.mu.Lock()
	defer x.linked.mu.Unlock()
	err := x.linked.advance(from, x.link)
	return slices.Clip(x.citing[id]), err
}

// Mentioning returns the documents that name an entity.
func (x *Index) Mentioning(from Documents, entity string) ([]uint32, error) {
	x.mentioned.mu.Lock()
	defer x.mentioned.mu.Unlock()
	if x.mentioning == nil {
		x.mentioning = map[string][]uint32{}
	}
	err := x.mentioned.advance(from, func(doc uint32, it *ontology.Item) {
		for _, name := range Mentions(it) {
			x.mentioning[name] = append(x.mentioning[name], doc)
		}
	})
	return slices.Clip(x.mentioning[entity]), err
}
