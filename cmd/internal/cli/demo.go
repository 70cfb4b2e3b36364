package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(demoCommand) }

func demoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "demo", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Watch a fact travel between two people",
		Long:  "Run two real nodes on loopback, in a temporary folder, and share one fact between them. Your own home is not touched.",
		RunE: func(*cobra.Command, []string) error {
			if !a.json {
				return a.demo()
			}
			if err := a.aside(a.demo); err != nil {
				return err
			}
			return a.print(map[string]bool{"ok": true}, nil)
		},
	}
}

// An actor is one of the demo's two people, with a daemon in this process.
type actor struct {
	home   node.Home
	person *api.Client
	down   func() error
}

func (p *actor) agent(name string) *api.Client { return p.person.As(node.Caller{Agent: name}) }

// A play stops at its first error: after that, its steps do nothing.
type play struct {
	*app
	err error
}

func (p *play) cast(dir, name string) *actor {
	who := &actor{home: node.Home(filepath.Join(dir, name)), down: func() error { return nil }}
	var created node.Created
	if p.err == nil {
		created, p.err = node.Init(who.home, name, true)
	}
	who.person = api.NewClient(who.home, node.Caller{Token: created.Token})
	p.up(who)
	return who
}

func (p *play) up(who *actor) {
	if p.err != nil {
		return
	}
	// Not the command's context: an interrupted call must not find the daemon gone, and start another.
	ctx, stop := context.WithCancel(context.Background())
	ready, done := make(chan struct{}), make(chan error, 1)
	go func() { done <- api.Run(ctx, who.home, false, func() { close(ready) }) }()
	select {
	case p.err = <-done:
		stop()
	case <-ready:
		who.down = func() error {
			stop()
			who.down = func() error { return nil }
			return <-done
		}
	}
}

func step[In, Out any](p *play, c *api.Client, op api.Op[In, Out], in In) (out Out) {
	if p.err == nil {
		out, p.err = op.Call(p.ctx, c, in)
	}
	return out
}

func (p *play) narrate(text string, show func()) {
	if p.err == nil {
		p.say("\n%s", p.bold("%s", text))
		show()
		p.err = p.out.Flush()
	}
}

func (p *play) await(what string, holds func() bool) {
	for deadline := time.Now().Add(30 * time.Second); p.err == nil && !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.err = fmt.Errorf("the demo gave up waiting until %s; check that programs may use loopback", what)
		}
	}
}

func (a *app) demo() (err error) {
	dir, err := os.MkdirTemp("", "kith-demo")
	if err != nil {
		return err
	}
	p := &play{app: a, err: errors.Join(os.Setenv("KITH_NETWORK", "loopback"), os.Setenv("KITH_MODEL", "off"))}
	alice, bob := p.cast(dir, "Alice"), p.cast(dir, "Bob")
	p.share(alice, bob)
	return errors.Join(p.err, alice.down(), bob.down(), os.RemoveAll(dir))
}

func (p *play) share(alice, bob *actor) {
	question := node.RecallRequest{Query: "why are signup emails failing?"}
	asks := func(text string, agent *api.Client) {
		answer := step(p, agent, api.Recall, question)
		p.narrate(text, func() { p.recalled(answer) })
	}
	step(p, alice.person, api.CreatePack, "team")
	claim := step(p, alice.agent("coder"), api.Remember, node.RememberRequest{
		Pack: "team", Text: "Signup emails fail: SES is still in sandbox mode",
		Why: "it only delivers to verified addresses, and the bounce log says so",
	})
	p.narrate("1. Alice's agent finds the cause of a fault, and remembers it.", func() { p.card(claim) })
	asks(`2. That is only a claim. Her other agent asks "`+question.Query+`"`, alice.agent("writer"))
	p.narrate("3. The first agent tries to share it by itself.", func() {
		_, refusal := api.Promote.Call(p.ctx, alice.agent("coder"), node.PromoteRequest{IDs: []string{claim.ID}})
		p.say("%s", refusal)
	})

	invite := step(p, alice.person, api.Invite, node.InviteRequest{Pack: "team"})
	step(p, bob.person, api.Join, node.JoinRequest{Link: invite.Link})
	step(p, alice.person, api.Promote, node.PromoteRequest{IDs: []string{claim.ID}})
	var inbox node.Waiting
	p.await("the fact reaches Bob", func() bool {
		inbox = step(p, bob.person, api.Inbox, node.InboxRequest{})
		return inbox.Total > 0
	})
	p.narrate("4. Alice invites Bob and promotes it. It is signed, sealed and sent, and waits in his inbox.", func() { p.cards(inbox.Items) })
	asks("5. Bob's agent asks the same question.", bob.agent("helper"))

	step(p, bob.person, api.Admit, node.DecideRequest{IDs: []string{claim.ID}})
	asks("6. Bob admits it, and his agent asks again.", bob.agent("helper"))
	p.err = errors.Join(p.err, alice.down())
	story := step(p, bob.person, api.Why, claim.ID)
	p.narrate("7. Alice's node is off. Bob's can still say where the fact came from.", func() { p.showStory(story) })

	p.up(alice)
	step(p, alice.person, api.Retract, node.RetractRequest{ID: claim.ID, Reason: "SES is out of the sandbox now"})
	p.await("the retraction reaches Bob", func() bool { return len(step(p, bob.person, api.Recall, question).Results) == 0 })
	asks("8. Alice comes back and retracts it. Bob's agent asks once more.", bob.agent("helper"))
	p.narrate("To make a node of your own, run `kith init`.", func() {})
}
