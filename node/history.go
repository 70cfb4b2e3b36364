package node

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"kith/ontology"
)

// HistoryRequest names a subject, by an item or by a key.
type HistoryRequest struct {
	ID   string `json:"id,omitempty"`
	Key  string `json:"key,omitempty"`
	Pack string `json:"pack,omitempty"`
}

// A Held item is one answer to a subject, with the time for which it was in recall.
type Held struct {
	Item
	HeldFrom  time.Time `json:"held_from"`
	HeldUntil time.Time `json:"held_until,omitzero"`
	Successor string    `json:"successor,omitempty"`
}

// Versions holds a subject's answers, oldest first.
type Versions struct {
	Items []Held `json:"items"`
}

// maxVersions bounds one history.
const maxVersions = 1000

// History tells what was held on a subject, and when: the items that share a
// key, and those that replaced one another.
func History(_ context.Context, s *Session, req HistoryRequest) (Versions, error) {
	out := Versions{Items: []Held{}}
	queue, err := req.subject(s)
	seen, keys := map[ontology.ID]bool{}, map[string]bool{"": true}
	since := map[ontology.ID]int64{}
	for ; err == nil && len(queue) > 0 && len(out.Items) < maxVersions; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		var f found
		if f, err = s.find(queue[0]); err != nil || f.sight == ontology.Hidden || !f.Admitted || s.viewer.Blocked(f.Pack, f.Standing.Author) {
			continue
		}
		var held Held
		if held, since[f.ID], err = s.held(f); err == nil && !keys[held.Key] {
			var keyed []ontology.ID
			keyed, err = s.view.Keyed(held.Key)
			queue, keys[held.Key] = append(queue, keyed...), true
		}
		for _, e := range f.Events {
			if !e.Void && f.Genuine(&e) && s.granted(e.Pack) {
				queue = append(append(queue, e.Successor), e.Replaces...)
			}
		}
		out.Items = append(out.Items, held)
	}
	slices.SortStableFunc(out.Items, func(a, b Held) int { return cmp.Compare(since[a.id], since[b.id]) })
	if err == nil && len(out.Items) == 0 {
		err = NotFound.Errorf("nothing was ever held under %q; `kith recall` shows ids and keys", cmp.Or(req.ID, req.Key))
	}
	return out, err
}

func (req *HistoryRequest) subject(s *Session) ([]ontology.ID, error) {
	if (req.ID == "") == (strings.TrimSpace(req.Key) == "") {
		return nil, Usage.Errorf("give either an id or a key")
	}
	if err := s.narrow(req.Pack); err != nil {
		return nil, err
	}
	if req.ID == "" {
		return s.view.Keyed(req.Key)
	}
	f, err := s.item(req.ID)
	if err != nil {
		return nil, err
	}
	return []ontology.ID{f.ID}, nil
}

func (s *Session) held(f found) (held Held, since int64, err error) {
	if held.Item, _, err = s.show(f.ID, f.Since(), f.Standing); err != nil {
		return held, 0, err
	}
	since = f.Since()
	entered := ontology.Promote
	if f.Standing.Author != s.view.Me() {
		entered = ontology.Admit
	}
	if i := slices.IndexFunc(f.Events, func(e ontology.Event) bool { return e.Action == entered && e.Pack == f.Pack && e.By == s.view.Me() }); i >= 0 {
		since = f.Events[i].At
	}
	end, next, err := s.ending(f)
	if held.HeldFrom = timeOf(since); end != nil {
		held.HeldUntil = timeOf(ontology.Sooner(end.At, f.Expires))
	} else if held.State == ontology.Expired {
		held.HeldUntil = timeOf(f.Expires)
	}
	if !next.IsZero() {
		held.Successor = next.Short()
	}
	return held, since, err
}
