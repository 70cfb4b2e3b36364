package node

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"kith/ontology"
	"kith/sync/mesh"
	"kith/trust"
)

// link returns another device of r's person. The two have caught up.
func (r *rig) link(label string) *rig {
	r.t.Helper()
	keys, err := trust.NewKeys()
	r.must(err)
	id, err := keys.Accept(r.replica.View().Identity.Vouch(keys.Device()), label)
	device, home := &rig{t: r.t}, Home(r.t.TempDir())
	r.must(errors.Join(err, home.Prepare(), home.saveIdentity(id)))
	device.open(home, vfs.NewCrashableMem())
	r.t.Cleanup(func() { r.must(device.Close()) })
	device.pull(r) // the personal pack, which names the others
	device.pull(r)
	r.pull(device)
	return device
}

func (r *rig) tell() {
	r.t.Helper()
	_, err := tellPacks(r.Node)
	r.must(err)
}

func (r *rig) stands(id string, want ontology.State) {
	r.t.Helper()
	if got := do(r, person, Why, id).Item.State; got != want {
		r.t.Errorf("item %s is %s, want %s", id, got, want)
	}
}

func (r *rig) roles(want string) {
	r.t.Helper()
	var got []string
	for _, m := range do(r, person, ListMembers, "team").Members {
		got = append(got, m.Name+" "+m.Role)
	}
	if strings.Join(got, ", ") != want {
		r.t.Errorf("the members are %q, want %q", got, want)
	}
}

func TestOnlyTheOwnerChangesMembersAndLeavesLast(t *testing.T) {
	team := newTeam(t, "Alice", "Bob", "Carol")
	alice, bob, carol := team[0], team[1], team[2]
	for _, use := range []func(context.Context, *Session, MemberRequest) (Membership, error){RemoveMember, RankMember, HandOverPack} {
		refused(alice, "claude", "only a person", use, MemberRequest{Person: "Bob", Role: "admin"})
		refused(bob, person, "only the owner", use, MemberRequest{Person: "Carol", Role: "admin"})
		refused(alice, person, "you own", use, MemberRequest{Person: "Alice", Role: "admin"})
		refused(alice, person, "no person matches", use, MemberRequest{Person: "Dana", Role: "admin"})
		refused(alice, person, "yours alone", use, MemberRequest{Pack: "personal", Person: "Bob", Role: "admin"})
		do(alice, person, use, MemberRequest{Person: "Bob", Role: "admin", Preview: true})
	}
	refused(alice, "claude", "only a person", ListMembers, "")
	refused(alice, person, "hand it over", LeavePack, MemberRequest{})
	alice.roles("Alice owner, Bob writer, Carol writer")

	early := carol.share("from when she could write", "")
	alice.pull(carol)
	do(alice, person, RankMember, MemberRequest{Person: "Carol", Role: "reader"})
	do(alice, person, HandOverPack, MemberRequest{Person: "Bob"})
	do(alice, person, LeavePack, MemberRequest{})
	bob.pull(alice)
	bob.roles("Bob owner, Carol reader, Alice left")
	bob.stands(early, ontology.Quarantined)
	do(bob, person, RemoveMember, MemberRequest{Person: "Carol"})
	refused(bob, person, "only a new invite", RankMember, MemberRequest{Person: "Carol", Role: "writer"})
	refused(bob, person, "no device", RankMember, MemberRequest{Person: "Alice", Role: "writer"})
}

func TestARemovalThatRacesAHandoverIsShown(t *testing.T) {
	alice := newTeam(t, "Alice", "Bob", "Carol")[0]
	phone := alice.link("phone")
	refused(phone, person, "only your main device", HandOverPack, MemberRequest{Person: "Bob"})
	do(phone, person, RemoveMember, MemberRequest{Person: "Carol"})
	do(alice, person, HandOverPack, MemberRequest{Person: "Bob"})
	alice.pull(phone)
	warnings := do(alice, person, Status, struct{}{}).Warnings
	if len(warnings) != 1 || !strings.Contains(warnings[0].Message, "Carol") || len(do(alice, "claude", Status, struct{}{}).Warnings) != 0 {
		t.Fatalf("%+v", warnings)
	}
	if left := do(alice, person, Dismiss, []string{warnings[0].ID}).Warnings; len(left) != 0 {
		t.Errorf("%+v", left)
	}
}

func TestDevicesAgreeAndTheStricterDecisionWins(t *testing.T) {
	team := newTeam(t, "Alice", "Bob")
	alice, bob := team[0], team[1]
	waiting, disputed := bob.share("it waited before the trust", ""), bob.share("one admits and one rejects", "")
	alice.pull(bob)
	do(alice, person, Trust, TrustRequest{Person: "Bob", Level: "trusted"})
	phone := alice.link("phone")
	phone.stands(waiting, ontology.Quarantined)

	byRule := bob.share("it came after the trust", "")
	phone.pull(bob)
	do(phone, person, Admit, DecideRequest{IDs: []string{disputed}})
	do(alice, person, Reject, DecideRequest{IDs: []string{disputed}})
	alice.pull(phone)
	phone.pull(alice)
	for _, r := range []*rig{alice, phone} {
		r.stands(waiting, ontology.Quarantined)
		r.stands(byRule, ontology.Active)
		r.stands(disputed, ontology.Rejected)
	}
}

func TestARevocationReachesAPackThatAnotherDeviceMadeLater(t *testing.T) {
	alice := newRig(t, "Alice")
	phone, tablet := alice.link("phone"), alice.link("tablet")
	do(alice, person, RevokeDevice, RevokeDeviceRequest{Device: "phone"})
	do(tablet, person, CreatePack, "team")
	tablet.tell() // it has not heard, so it brings the phone in
	alice.pull(tablet)
	alice.pull(tablet)
	roster := func() *trust.Roster { return alice.replica.Roster(alice.replica.Packs()[1]) }
	if len(roster().Devices()) != 3 {
		t.Fatal("the pack was not told of each device")
	}
	if alice.tell(); roster().Admits(&phone.replica.View().Identity.Cert) || len(roster().Devices()) != 2 {
		t.Error("the pack was not told of the revocation")
	}
}

func TestSinceVoidsWhatAThiefWroteEvenIfBackdated(t *testing.T) {
	alice := newTeam(t, "Alice")[0]
	phone := alice.link("phone")
	mine := phone.share("mine", "")
	phone.wait(2 * time.Hour)
	stolen := phone.share("the thief's", "")
	phone.wait(-48 * time.Hour)
	backdated := phone.share("the thief's, dated earlier", "")
	alice.pull(phone)

	req := RevokeDeviceRequest{Device: "phone", Since: time.Now().Add(time.Hour)}
	refused(alice, person, "in the past", RevokeDevice, req)
	refused(alice, "claude", "only a person", RevokeDevice, RevokeDeviceRequest{Device: "phone"})
	refused(alice, person, "that is this device", RevokeDevice, RevokeDeviceRequest{Device: alice.replica.View().Identity.Device().Short()})
	refused(alice, person, "nothing to revoke", RevokeDevice, RevokeDeviceRequest{Older: true})
	alice.wait(3 * time.Hour)
	if got := do(alice, person, RevokeDevice, req); got.Voided != 4 { // two claims and their promotions
		t.Errorf("%+v", got)
	}
	alice.stands(mine, ontology.Active)
	alice.stands(stolen, ontology.Void)
	alice.stands(backdated, ontology.Void)
}

func TestOnlyADeviceLinkMakesADeviceAndOnlyOne(t *testing.T) {
	alice := newTeam(t, "Alice")[0]
	secret := func(n byte, r inviteRecord) [16]byte {
		r.Expires = time.Now().Add(time.Hour).UnixMilli()
		alice.must(alice.store.Put(invitePrefix+inviteKey([16]byte{n}), ontology.Encode(&r)))
		return [16]byte{n}
	}
	ask := func(secret [16]byte, take bool) (linkAnswer, ontology.DeviceID) {
		keys, err := trust.NewKeys()
		alice.must(err)
		return alice.answerLink(t.Context(), mesh.PeerID(keys.Device()), linkRequest{secret, take}), keys.Device()
	}
	invite, link := secret(1, inviteRecord{Pack: alice.replica.Packs()[1], Rank: trust.Admin}), secret(2, inviteRecord{Pack: alice.replica.Packs()[0]})
	if a, _ := ask(invite, true); a.Refusal != refusedUnknown || a.Voucher != nil {
		t.Errorf("an invite to a pack got %+v", a)
	}
	if a, _ := ask(link, false); a.Main == nil || a.Voucher != nil {
		t.Errorf("asking whose link it is got %+v", a)
	}
	first, silent := ask(link, true)
	if second, _ := ask(link, true); first.Voucher == nil || second.Refusal != refusedUsed {
		t.Errorf("the first got %+v, and the second %+v", first, second)
	}
	// The first never shows itself, and can be revoked all the same.
	do(alice, person, RevokeDevice, RevokeDeviceRequest{Device: silent.Short()})
	if !alice.replica.Roster(alice.replica.Packs()[1]).Revokes(&trust.Cert{Chain: first.Voucher.Chain}) {
		t.Error("the silent device is still in")
	}
}

func TestAnotherPersonsCodeChangesNothing(t *testing.T) {
	alice := newRig(t, "Alice")
	before := alice.replica.View().Identity.Device()
	refused(alice, person, "another person's", Recover, trust.NewRecovery().String())
	refused(alice, "claude", "only a person", Recover, trust.NewRecovery().String())
	if id, err := alice.home.identity(); err != nil || id.Device() != before {
		t.Error("the key was replaced:", err)
	}
}
