package testnet

import (
	"slices"
	"strings"
	"testing"
	"time"

	"kith/node"
	"kith/trust"
)

func invite(n *Node, flags ...string) node.Invitation {
	n.T.Helper()
	return JSON[node.Invitation](n, append([]string{"invite", "--pack", "team"}, flags...)...)
}

func owner(t testing.TB) *Node {
	alice := New(t, "Alice")
	alice.Must("pack", "create", "team")
	return alice
}

// altered returns a link as someone who edits it could make it.
func altered(t *testing.T, link string, edit func(*trust.Invite)) string {
	inv, err := trust.ParseInvite(link)
	if err != nil {
		t.Fatal(err)
	}
	edit(&inv)
	return inv.Link()
}

func TestBothSidesOfAnInviteSeeWhoTheOtherIs(t *testing.T) {
	t.Parallel()
	alice, bob := owner(t), New(t, "Bob")
	bob.Must("pack", "create", "Team")
	early := alice.Share("team", "Written before anyone was invited")
	if listening := alice.Status().Network.Listening; listening != "" {
		t.Fatalf("before any invite, the node listens on %s", listening)
	}
	alice.Shell().Refuses(1, "only a person", "invite", "--pack", "team")
	link := invite(alice, "--role", "reader").Link
	bob.Shell().Refuses(1, "only a person", "join", link)

	// As a chat program might pass it on.
	joined := JSON[node.Joined](bob, "join", "<"+link[:60], link[60:]+">.")
	if want := (node.Joined{Pack: "team-2", Role: "reader", Inviter: "Alice", Fingerprint: alice.Person, Waiting: 1}); joined != want {
		t.Errorf("got %+v, want %+v", joined, want)
	}
	if inbox := bob.Inbox(); len(inbox) != 1 || inbox[0].ID != early {
		t.Errorf("when join returned, the inbox held %+v", inbox)
	}
	if said := alice.Must("invite", "list"); !strings.Contains(said, "used by Bob, fingerprint "+bob.Person) {
		t.Errorf("the inviter sees:\n%s", said)
	}

	digest := alice.Digest("team")
	if again := JSON[node.Joined](bob, "join", link); again.Pack != "team-2" || alice.Digest("team") != digest {
		t.Errorf("a retry gave %+v, or wrote another grant", again)
	}
	bob.Refuses(1, "ask its owner or an admin", "invite", "--pack", "team-2")
	if said := bob.Shell().Must("peers", "--json"); strings.Contains(said, "Alice") {
		t.Errorf("an agent sees a name that a peer chose: %s", said)
	}
}

func TestABadLinkIsRefusedByNameAndChangesNothing(t *testing.T) {
	t.Parallel()
	alice, bob, carol := owner(t), New(t, "Bob"), New(t, "Carol")
	brief := invite(alice, "--expires", "1s")
	used, cancelled, good := invite(alice).Link, invite(alice), invite(alice).Link
	bob.Must("join", used)
	alice.Must("invite", "cancel", cancelled.ID)
	Until(t, "the invite expires", func() bool { return JSON[node.Invitations](alice, "invite", "list").Invites[0].State == "expired" })
	digest := alice.Digest("team")

	for _, bad := range []struct{ link, cause string }{
		{used, "already used"},
		{cancelled.Link, "cancelled"},
		{brief.Link, "expired"},
		{altered(t, brief.Link, func(i *trust.Invite) { i.Expires = time.Now().Add(time.Hour).UnixMilli() }), "expired"},
		{altered(t, good, func(i *trust.Invite) { i.Secret[0]++ }), "does not know this link"},
		{altered(t, good, func(i *trust.Invite) { i.LinksDevice = true }), "kith device join"},
		{good[:len(good)-9], "cut short"},
		{"https://example.com/join", "not a kith link"},
	} {
		carol.Refuses(1, bad.cause, "join", bad.link)
	}
	alice.Refuses(1, "this device made that link", "join", good)
	alice.Refuses(1, "yours alone", "invite", "--pack", "personal")
	alice.Refuses(2, "not a role", "invite", "--pack", "team", "--role", "owner")
	alice.Refuses(2, "within 90 days", "invite", "--pack", "team", "--expires", "100d")
	if alice.Digest("team") != digest || len(carol.Status().Packs) != 1 {
		t.Error("a refused link changed something")
	}
	carol.Must("join", good)
}

func TestAnUnreachableInviterIsNamedAndTheLinkStillWorks(t *testing.T) {
	t.Parallel()
	alice, bob := owner(t), New(t, "Bob")
	link := invite(alice).Link
	address := alice.Status().Network.Listening
	alice.Must("down")
	bob.Refuses(1, "tried "+address+": nothing is listening.\nAsk them to keep kith running", "join", link)

	if again := alice.Status().Network.Listening; again != address {
		t.Errorf("after a restart the inviter listens on %q, not %s", again, address)
	}
	bob.Must("join", link)
}

func TestPeersSaysWhoIsAwayAndHowFarBehind(t *testing.T) {
	t.Parallel()
	alice, bob := owner(t), New(t, "Bob")
	alice.Invite("team", bob)
	says := func(command string, phrases ...string) {
		t.Helper()
		Until(t, command+" says "+strings.Join(phrases, ", "), func() bool {
			said := alice.Must(command)
			return !slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(said, p) })
		})
	}
	says("status", "team: in sync with 1 other device")
	says("peers", "Bob ("+bob.Person[:8], "connected directly, at 127.0.0.1:", "; in sync")
	bob.Kill()
	alice.Share("team", "While Bob is away")
	says("peers", "not connected, last seen", "1 entry behind you", "nothing is listening")
	Agree("team", alice, bob) // any command starts Bob's daemon, which dials by itself
}

func TestALinkDoesNotOutliveARemoval(t *testing.T) {
	t.Parallel()
	alice, bob, carol := owner(t), New(t, "Bob"), New(t, "Carol")
	used, spare := invite(alice, "--role", "admin").Link, invite(alice).Link
	bob.Must("join", used)
	bob.Refuses(1, "only the owner", "invite", "--role", "admin")
	bobs := invite(bob).Link
	alice.Must("member", "remove", "Bob", "--pack", "team")

	bob.Refuses(1, "does not undo that", "join", used)
	bob.Refuses(1, "does not undo that", "join", spare)
	// Bob has not heard that he is out, so he lets Carol in. Nobody else honours that.
	carol.Must("join", bobs)
	alice.Share("team", "After the removal")
	Until(t, "Carol is refused", func() bool { return strings.Contains(carol.Must("status"), "does not share this pack") })
	if inbox := carol.Inbox(); len(inbox) > 0 {
		t.Errorf("Carol got %+v", inbox)
	}

	bob.Must("join", invite(alice).Link)
	if inbox := bob.Inbox(); len(inbox) != 1 {
		t.Errorf("let back in, Bob has %+v", inbox)
	}
}
