package page

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"kith/testnet"
)

const phone, laptop = 390, 1280

var browser struct {
	sync.Once
	ctx  context.Context
	stop []func()
	err  error
}

func TestMain(m *testing.M) {
	testnet.Main(m)
	for _, stop := range browser.stop {
		stop()
	}
}

// chromium returns the one browser that the tests share.
func chromium(t testing.TB) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("SKIPPED: this test needs chromium on PATH")
	}
	browser.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, quit := chromedp.NewContext(allocator)
		browser.ctx, browser.stop, browser.err = ctx, []func(){quit, release}, chromedp.Do(ctx)
	})
	if browser.err != nil {
		t.Fatal(browser.err)
	}
	return browser.ctx
}

// A tab is a person at a node's page.
type tab struct {
	*testnet.Node
	ctx  context.Context
	base string
}

// open signs in to a node's page. An exception or a breach of the content policy fails the test.
func open(n *testnet.Node, width int) *tab {
	n.T.Helper()
	ctx, leave := chromedp.NewContext(chromium(n.T), chromedp.WithNewWindow(true))
	b := &tab{Node: n, ctx: ctx}
	b.do()
	var listening sync.WaitGroup
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message := range console {
			if said := message.String(); message.IsException() || strings.Contains(said, "Content Security Policy") {
				n.T.Error("the browser's console:", said)
			}
		}
	})
	n.T.Cleanup(func() {
		if n.T.Failed() {
			shown, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
			n.T.Logf("%s's page shows:\n%.3000s", n.Name, shown)
		}
		leave()
		listening.Wait()
	})
	b.look(width, "light")
	b.do(chromedp.Navigate(testnet.JSON[struct{ URL string }](n, "ui", "--print").URL))
	b.base = eval[string](b, `document.querySelector("base").href`)
	return b
}

func (b *tab) must(err error) {
	b.T.Helper()
	if err != nil {
		b.T.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b *tab) look(width int, theme string) {
	b.T.Helper()
	b.do(chromedp.EmulateViewport(int64(width), 844))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
	})
	b.must(err)
}

func (b *tab) visit(path string) {
	b.T.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

// script fills each %s of a script with a value.
func script(format string, args ...any) string {
	quoted := make([]any, len(args))
	for i, arg := range args {
		text, _ := json.Marshal(arg)
		quoted[i] = text
	}
	return fmt.Sprintf(format, quoted...)
}

func eval[T any](b *tab, expression string) T {
	b.T.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	b.must(err)
	return value
}

// until waits for an expression to hold, also across a change of page.
func (b *tab) until(expression string) {
	b.T.Helper()
	testnet.Until(b.T, expression, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+expression+`)`))
		return holds
	})
}

func (b *tab) sees(text string) {
	b.T.Helper()
	b.until(script(`document.body.innerText.includes(%s)`, text))
}

// press clicks the first control under scope whose words begin with label, once a pointer can reach it.
func (b *tab) press(scope, label string) {
	b.T.Helper()
	b.until(script(`(() => {
		const control = [...document.querySelectorAll(%s + " :is(a, button, summary, label)")]
			.find((e) => e.checkVisibility({visibilityProperty: true}) && e.innerText.trim().startsWith(%s));
		control.scrollIntoView({block: "center"});
		const box = control.getClientRects()[0];
		window.aim = [box.x + box.width / 2, box.y + box.height / 2];
		return control.contains(document.elementFromPoint(...aim));
	})()`, scope, label))
	aim := eval[[2]float64](b, "aim")
	b.do(chromedp.MouseClickXY(aim[0], aim[1]))
}

// fill replaces what a field holds, by typing.
func (b *tab) fill(selector, text string) {
	b.T.Helper()
	b.until(script(`((field) => (field.focus(), field.select(), document.activeElement === field))(document.querySelector(%s))`, selector))
	eval[bool](b, script(`document.execCommand("insertText", false, %s)`, text))
}

func (b *tab) key(keys string) {
	b.T.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) value(selector string) string {
	b.T.Helper()
	b.until(script(`document.querySelector(%s)`, selector))
	return eval[string](b, script(`document.querySelector(%s).value`, selector))
}

// card is the selector of an item's card.
func card(id string) string { return `[data-id="` + id + `"]` }

// team returns two people who share the pack "team".
func team(t *testing.T) (alice, bob *testnet.Node) {
	chromium(t)
	alice, bob = testnet.New(t, "Alice"), testnet.New(t, "Bob")
	alice.Must("pack", "create", "team")
	alice.Invite("team", bob)
	return alice, bob
}
