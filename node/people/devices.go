package people

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"kith/node/replica"
	"kith/ontology"
	"kith/trust"
)

// Certs returns every certificate of the person's that any of their packs has seen.
func Certs(v *replica.View) []trust.Cert {
	var all []trust.Cert
	for _, p := range v.Packs() {
		all = append(all, p.Roster().Certs(v.Me())...)
	}
	return trust.SortCerts(all)
}

// Revoked reports whether any pack has heard that a device of the person's is out.
func Revoked(v *replica.View, c *trust.Cert) bool {
	return slices.ContainsFunc(v.Packs(), func(p *replica.Pack) bool { return p.Roster().Revokes(c) })
}

// Devices returns the person's devices that are not revoked.
func Devices(v *replica.View) []trust.Cert {
	return slices.DeleteFunc(Certs(v), func(c trust.Cert) bool { return Revoked(v, &c) })
}

// Count returns how recent the person's newest main device is.
func Count(v *replica.View) uint64 {
	count := v.Identity.Cert.Count
	for _, c := range Certs(v) {
		count = max(count, c.Count)
	}
	return count
}

// NextCount returns the count for a new main device. A new home knows of no
// earlier one, so the clock gives the floor.
func NextCount(known uint64, now time.Time) uint64 { return max(known+1, uint64(max(now.Unix(), 2))) }

// NeedMain refuses an act anywhere but on the person's main device.
func NeedMain(v *replica.View, act string) error {
	if c := &v.Identity.Cert; c.Main() && c.Count == Count(v) {
		return nil
	}
	return fmt.Errorf("only your main device can %s; do it there, or if that is lost, run `kith device recover` here", act)
}

// Announce tells each pack of the person's devices that it has not heard of.
// The personal pack too: a copy of this home is first seen in a shared one.
func Announce(tx *replica.Tx) error {
	devices := Devices(tx.View)
	for _, p := range writable(tx.View) {
		// Introduce may add this device's own.
		for some := range slices.Chunk(devices, trust.MaxDevices-1) {
			if err := tx.Introduce(p.ID, some...); err != nil {
				return err
			}
		}
	}
	return nil
}

// writable returns the packs in which this device may speak for the person.
func writable(v *replica.View) []*replica.Pack {
	if Revoked(v, &v.Identity.Cert) {
		return nil
	}
	return slices.DeleteFunc(v.Packs(), func(p *replica.Pack) bool { return p.Roster().Rank(v.Me()) == 0 })
}

// linkedTopic, with a device's key, holds the count under which it was certified.
const linkedTopic = "linked/"

// Link notes a key that this device vouches for, so that one that never shows itself can be revoked.
func Link(tx *replica.Tx, device ontology.DeviceID, via ontology.Via) error {
	return tx.Choose(linkedTopic+device.String(), strconv.FormatUint(tx.Identity.Cert.Count, 10), via)
}

// MayLink reports why this device cannot certify another.
func MayLink(v *replica.View) error {
	if n := len(Devices(v)); n >= trust.MaxDevices {
		return fmt.Errorf("you have %d devices, the most that a person may; put one out with `kith device revoke`", n)
	}
	return NeedMain(v, "link a device")
}

// Unseen returns a stand-in for the certificate of each linked device that no pack has heard from.
func Unseen(v *replica.View) []trust.Cert {
	var unseen []trust.Cert
	seen := Certs(v)
	for _, topic := range v.Topics(linkedTopic) {
		var key ontology.DeviceID
		if key.UnmarshalText([]byte(topic)) != nil || slices.ContainsFunc(seen, func(c trust.Cert) bool { return c.Device() == key }) {
			continue
		}
		for _, value := range slices.Compact(v.Choice(linkedTopic + topic)) {
			count, _ := strconv.ParseUint(value, 10, 64) // zero is outranked by every main device
			unseen = append(unseen, trust.Cert{Chain: trust.Chain{Person: v.Me(), Count: count, Links: []trust.Link{{Device: key}}}})
		}
	}
	return unseen
}

// copiedTopic, with a key that was found in two homes, holds a key that took its place.
const copiedTopic = "copied/"

// Part makes a copied home a device of its own, which signs as next from now on.
func Part(tx *replica.Tx, next *trust.Identity) error {
	old := tx.Identity.Device()
	if err := tx.Rekey(next); err != nil {
		return err
	}
	return tx.Choose(copiedTopic+old.String(), next.Device().String(), "")
}

// Copies returns the person's keys that were found in two homes.
func Copies(v *replica.View) []ontology.DeviceID {
	var keys []ontology.DeviceID
	for _, topic := range v.Topics(copiedTopic) {
		var key ontology.DeviceID
		if key.UnmarshalText([]byte(topic)) == nil {
			keys = append(keys, key)
		}
	}
	return keys
}
