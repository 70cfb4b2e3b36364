package trust

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"kith/ledger"
	"kith/ontology"
)

// A diagram draws a history, one entry to a line:
//
//	name  <- what its device had received   device: act   => what becomes of it
//
// A device has its own entries, and all that an entry's author had. A cheat's
// entry stands after "<!", and cites only what is listed. An entry counts,
// unless "void" or a part of the error with which it is refused follows "=>".
// A line that begins with "=" gives the people's ranks, or their devices.
//
// A, B, C and D are main devices. A2 and A3 were linked by A, and A2' is a
// copy of A2 that took a new key, as is A' of A. R is A's recovered main device.
// B2 was linked by B. "A*" signs with A's key, from a copy of its home.
type diagram struct {
	t       *testing.T
	pack    ontology.PackID
	entries map[string]*drawn
	order   []*drawn
	last    map[string]*drawn // by device
}

type drawn struct {
	*ledger.Entry
	name, fate string
	had        []*drawn // itself too
}

var cast = sync.OnceValue(func() map[string]*Identity {
	must := func(id *Identity, err error) *Identity {
		if err != nil {
			panic(err)
		}
		return id
	}
	ids, codes := map[string]*Identity{}, map[string]Recovery{}
	add := func(label string, vouch func(ontology.DeviceID) Voucher) {
		keys, _ := NewKeys()
		ids[label] = must(keys.Accept(vouch(keys.Device()), label))
	}
	for _, name := range []string{"A", "B", "C", "D"} {
		codes[name] = NewRecovery()
		add(name, func(d ontology.DeviceID) Voucher { return codes[name].Vouch(d, name, 1) })
	}
	add("A2", ids["A"].Vouch)
	add("A3", ids["A"].Vouch)
	add("B2", ids["B"].Vouch)
	add("A2'", ids["A2"].Vouch)
	add("A'", func(d ontology.DeviceID) Voucher { return ids["A"].vouch(d, true) })
	add("R", func(d ontology.DeviceID) Voucher { return codes["A"].Vouch(d, "A", 2) })
	ids["A*"] = ids["A"]
	return ids
})

func run(t *testing.T, text string) {
	t.Helper()
	d := &diagram{t: t, entries: map[string]*drawn{}, last: map[string]*drawn{}}
	var wants []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if want, ok := strings.CutPrefix(strings.TrimSpace(line), "= "); ok {
			wants = append(wants, want)
		} else if strings.TrimSpace(line) != "" {
			d.draw(line)
		}
	}
	shuffle := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		d.check(wants)
		shuffle.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
	}
}

func (d *diagram) draw(line string) {
	line, fate, _ := strings.Cut(line, "=>")
	left, right, _ := strings.Cut(line, ":")
	head, act := strings.Fields(left), strings.Fields(right)
	device := head[len(head)-1]
	id, n := cast()[device], &drawn{name: head[0], fate: strings.TrimSpace(fate)}
	h := ledger.Header{Pack: d.pack, Person: id.Person(), Seq: 1, Kind: act[0]}
	for _, name := range head[min(2, len(head)-1) : len(head)-1] {
		n.had = append(n.had, d.entries[name].had...)
	}
	own := d.last[device]
	if own != nil && head[1] != "<!" {
		n.had = append(n.had, own.had...)
	}
	if own == nil && device == "A*" {
		own = slices.MaxFunc(ofKey(n.had, id), func(a, b *drawn) int { return int(a.Seq) - int(b.Seq) })
	}
	if own != nil {
		h.Seq, h.Prev = own.Seq+1, own.Hash
	}
	for _, o := range n.had {
		if IsChange(o.Kind) && !slices.Contains(h.Heads, o.Hash) {
			h.Heads = append(h.Heads, o.Hash)
		}
	}
	h.Payload = ontology.Encode(d.payload(id, act, n))
	var err error
	if n.Entry, err = ledger.Sign(h, id.Signing); err != nil {
		d.t.Fatal(err)
	}
	if d.pack.IsZero() {
		d.pack = n.PackID()
	}
	n.had, d.entries[n.name], d.order = append(n.had, n), n, append(d.order, n)
	if n.fate == "" || n.fate == "void" {
		d.last[device] = n
	}
}

func ofKey(all []*drawn, id *Identity) []*drawn {
	return slices.DeleteFunc(slices.Clone(all), func(o *drawn) bool { return o.Device != id.Device() })
}

// payload reads an act. A cut-off keeps what the device had, or else the entries after "keep".
func (d *diagram) payload(id *Identity, act []string, n *drawn) (c Change) {
	c.Nonce = []byte(n.name)
	kept := n.had
	if i := slices.Index(act, "keep"); i > 0 {
		kept = nil
		for _, name := range act[i+1:] {
			kept = append(kept, d.entries[name])
		}
	}
	for _, o := range kept {
		c.Keep = append(c.Keep, ledger.Tip{Device: o.Device, Seq: o.Seq, Hash: o.Hash})
	}
	switch act[0] {
	case KindCreate:
		c.Name, c.Certs = "team", []Cert{id.Cert}
	case KindDevices:
		for _, name := range act[1:] {
			c.Certs = append(c.Certs, cast()[name].Cert)
		}
	case KindGrant:
		c.Certs, c.Rank = []Cert{cast()[act[1]].Cert}, Rank(slices.Index(rankNames, act[2]))
	case KindRemove, KindHandover:
		c.Person = cast()[act[1]].Person()
	case KindRevoke:
		if c.Older = act[1] == "older"; !c.Older {
			c.Devices = []ontology.DeviceID{cast()[act[1]].Device()}
		}
	case KindRelays:
		c.Relays = act[1:]
	}
	return c
}

type memory map[string][]byte

func (m memory) Get(key string) ([]byte, error) { return m[key], nil }
func (m memory) Put(key string, value []byte)   { m[key] = value }

// check delivers the entries in their present order, each as soon as it can be taken.
func (d *diagram) check(wants []string) {
	d.t.Helper()
	kept, logs, history := memory{}, ledger.NewLogs(d.pack), NewHistory(d.pack, ontology.PersonID{})
	placed, refused := map[*drawn]ledger.Pos{}, map[*drawn]error{}
	for waiting, before := slices.Clone(d.order), -1; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(n *drawn) bool {
			next := history
			slot, err := logs.Place(kept, n.Entry)
			if err == nil {
				next, err = history.Accept(n.Entry, slot.Pos, logs, kept)
			}
			if refused[n] = err; err == nil {
				logs.Append(kept, n.Entry, slot)
				history, placed[n] = next, slot.Pos
			}
			return !errors.Is(err, ledger.ErrDangling)
		})
	}
	r := history.Roster()
	for _, n := range d.order {
		var fate string
		if err := refused[n]; err != nil {
			fate = err.Error()
		} else if r.Judge(n.Entry, placed[n]).Void && !IsChange(n.Kind) { // a change shows in the roster
			fate = "void"
		}
		if (fate == "") != (n.fate == "") || !strings.Contains(fate, n.fate) {
			d.t.Fatalf("entry %s: got %q, want %q", n.name, fate, n.fate)
		}
	}
	var ranks, devices []string
	for _, m := range r.Members() {
		rank := m.Rank.String()
		if m.Removed {
			rank = "removed"
		}
		ranks = append(ranks, m.Name+" "+rank)
	}
	for _, c := range r.Devices() {
		devices = append(devices, c.Label)
	}
	slices.Sort(ranks)
	slices.Sort(devices)
	got := []string{strings.Join(ranks, ", "), "devices " + strings.Join(devices, " "), fmt.Sprint("relays ", r.Relays())}
	for _, want := range wants {
		if !slices.Contains(got, want) {
			d.t.Fatalf("got %q, want %q", got, want)
		}
	}
}
