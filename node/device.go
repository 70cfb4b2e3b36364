package node

import (
	"context"
	"slices"
	"strings"
	"time"

	"kith/node/people"
	"kith/node/replica"
	"kith/trust"
)

// A Device is one of the person's own.
type Device struct {
	ID string `json:"id"`
	// Label is empty for a device that was linked and never heard from.
	Label string `json:"label"`
	This  bool   `json:"this,omitempty"`
	Main  bool   `json:"main,omitempty"`
	// Older is set if it dates from before the recovery code was last used.
	Older   bool `json:"older,omitempty"`
	Revoked bool `json:"revoked,omitempty"`
	// Succeeds is the key that its home had before it was copied or restored.
	Succeeds string `json:"succeeds,omitempty"`
}

// Devices lists the person's devices, and what they should know of them.
type Devices struct {
	Devices  []Device  `json:"devices"`
	Warnings []Warning `json:"warnings"`
}

func ownCerts(v *replica.View) []trust.Cert { return append(people.Certs(v), people.Unseen(v)...) }

func showDevices(v *replica.View, certs []trust.Cert) []Device {
	list, count := []Device{}, people.Count(v)
	for _, c := range certs {
		d := Device{
			ID: c.Device().Short(), Label: c.Label, This: c.Device() == v.Identity.Device(),
			Main: c.Main() && c.Count == count, Older: c.Count < count, Revoked: people.Revoked(v, &c),
		}
		if n := len(c.Links); n > 1 && c.Links[n-2].Main == c.Main() {
			d.Succeeds = c.Links[n-2].Device.Short()
		}
		list = append(list, d)
	}
	return list
}

// ListDevices returns every device that the person has or had.
func ListDevices(_ context.Context, s *Session, _ struct{}) (Devices, error) {
	if err := s.needsPerson("list devices"); err != nil {
		return Devices{}, err
	}
	return s.devices()
}

func (s *Session) devices() (Devices, error) {
	warnings, err := s.warnings()
	return Devices{Devices: showDevices(s.view, ownCerts(s.view)), Warnings: warnings}, err
}

// RevokeDeviceRequest names the devices to put out.
type RevokeDeviceRequest struct {
	// Device is a label, or the start of an id.
	Device string `json:"device,omitempty"`
	// Older is every device from before the recovery code was last used.
	Older bool `json:"older,omitempty"`
	// Since also voids what is already here and is dated then or later.
	Since   time.Time `json:"since,omitzero"`
	Preview bool      `json:"preview,omitempty"`
}

// Revoked holds the devices that a revocation puts out.
type Revoked struct {
	Devices []Device `json:"devices"`
	// Voided counts the entries held here that are void for their dates.
	Voided uint64 `json:"voided"`
	// Behind names the packs of which members may hold more than this device does.
	Behind   []string  `json:"behind,omitempty"`
	Warnings []Warning `json:"warnings"`
}

// RevokeDevice puts a device out of all of the person's packs, for good. What this
// device holds of its logs stays, and all else that it signs is void.
func RevokeDevice(_ context.Context, s *Session, req RevokeDeviceRequest) (out Revoked, err error) {
	switch {
	case req.Older == (req.Device != ""):
		return out, Usage.Errorf("name one device, or give --older; `kith device list` shows them")
	case millis(req.Since) > s.viewer.Now:
		return out, Usage.Errorf("--since is when you lost the device, so it lies in the past")
	}
	if err := s.needsPerson("revoke a device"); err != nil {
		return out, err
	}
	for _, p := range s.view.Packs() {
		if len(s.members(p)) > 1 && !s.caughtUp(p.ID) {
			out.Behind = append(out.Behind, s.view.PackName(p.ID))
		}
	}
	var going []trust.Cert
	err = s.update(func(tx *replica.Tx) error {
		r, err := revocationFor(tx.View, req)
		if err != nil {
			return err
		}
		going = slices.DeleteFunc(ownCerts(tx.View), func(c trust.Cert) bool { return !r.Applies(&c) || people.Revoked(tx.View, &c) })
		// A recovered home may know of no older device yet.
		unknown := r.Older && r.Count > 1 && !tx.Pack(tx.Personal()).Roster().Heard(tx.Me(), &r)
		if len(going) == 0 && req.Since.IsZero() && !unknown {
			return Stale.Errorf("there is nothing to revoke: see `kith device list`")
		}
		if out.Voided, err = people.Dropped(tx.View, r, millis(req.Since)); err != nil || req.Preview {
			return err
		}
		return people.Revoke(tx, r, s.viewer.Now, millis(req.Since), s.via)
	})
	if err != nil {
		return out, err
	}
	out.Devices = showDevices(s.view, going)
	out.Warnings, err = s.warnings()
	return out, err
}

func revocationFor(v *replica.View, req RevokeDeviceRequest) (trust.Revocation, error) {
	if req.Older {
		return trust.Revocation{Count: v.Identity.Cert.Count, Older: true}, people.NeedMain(v, "revoke a device")
	}
	typed := strings.TrimSpace(req.Device)
	matches := slices.DeleteFunc(ownCerts(v), func(c trust.Cert) bool {
		// A label is the device's own choice, so it does not beat a whole id.
		return c.Device().Short() != strings.ToLower(typed)
	})
	if len(matches) == 0 {
		matches = slices.DeleteFunc(ownCerts(v), func(c trust.Cert) bool {
			byLabel := strings.EqualFold(c.Label, typed) && c.Device() != v.Identity.Device() && !people.Revoked(v, &c)
			return !byLabel && (len(typed) < 4 || !hasIDPrefix(c.Device(), typed))
		})
	}
	c, err := one("device", typed, matches, func(c trust.Cert) string { return c.Device().Short() + "  " + c.Label }, "see `kith device list`")
	if err != nil {
		return trust.Revocation{}, err
	}
	return people.Against(v, &c)
}

// rekey makes this home another device of the same person's. The key file is
// replaced only once the ledger has accepted the new key.
func (n *Node) rekey(tx *replica.Tx, next *trust.Identity, write func(*replica.Tx, *trust.Identity) error) error {
	if err := write(tx, next); err != nil {
		return err
	}
	return n.home.saveIdentity(next)
}
