package people

import (
	"slices"

	"kith/ledger"
	"kith/node/replica"
	"kith/ontology"
)

// A Fork is a device that has signed two entries with one number, which a copied home does.
type Fork struct {
	Pack   ontology.PackID
	Person ontology.PersonID
	Device ontology.DeviceID
	// At is the first number that was signed twice.
	At uint64
}

// Forks returns the forks in one pack's logs.
func Forks(v *replica.View, p *replica.Pack) ([]Fork, error) {
	var forks []Fork
	branches := map[ontology.DeviceID]int{}
	for _, tip := range p.Logs.Tips() {
		if branches[tip.Device]++; branches[tip.Device] != 2 {
			continue
		}
		err := v.Back(p, tip, func(e *ledger.Entry, _ ledger.Pos) bool {
			forks = append(forks, Fork{p.ID, e.Person, e.Device, p.Logs.ForkedAt(e.Device)})
			return false
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(forks, func(a, b Fork) int { return a.Device.Compare(b.Device) })
	return forks, nil
}
