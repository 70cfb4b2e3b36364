package page

import (
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"

	"kith/ontology"
	"kith/testnet"
)

func TestTwoPeopleShareAndRetractByThePageAlone(t *testing.T) {
	chromium(t)
	const fact, question = "Signup email fails: SES is in sandbox mode", "why are signup emails failing?"
	for _, width := range []int{phone, laptop} {
		t.Run(strconv.Itoa(width), func(t *testing.T) {
			alice, bob := open(testnet.New(t, "Alice"), width), open(testnet.New(t, "Bob"), width)
			search := func(b *tab, want string) {
				t.Helper()
				b.press("nav", "Search")
				b.fill("[name=q]", question)
				b.press("main", "Search")
				b.sees(want)
			}

			alice.press("nav", "Packs")
			alice.fill("[name=name]", "team")
			alice.press("main", "Make the pack")
			alice.press("main", "Make a link")
			link := alice.value("#link")

			bob.press("nav", "Packs")
			bob.fill("[name=link]", link)
			bob.press("main", "See who invites")
			bob.sees("Alice invites you to team")
			bob.press("main", "Join")
			bob.sees("You have joined team")
			search(bob, "Nothing matches")
			bob.press("nav", "Inbox")

			alice.press("nav", "Add")
			alice.fill("[name=text]", fact)
			alice.press("main", "Save")
			alice.sees("Only you have it so far")
			alice.press("nav", "Inbox")
			alice.press("#cards", "Edit or share")
			alice.sees("To Bob " + bob.Person[:8])
			alice.press("dialog", "team")
			alice.press("dialog", "Promote")
			alice.sees("Shared in team")

			bob.sees(fact)
			search(bob, "Nothing matches")
			bob.press("nav", "Inbox")
			bob.press("#cards", "Admit")
			bob.sees("Admitted")
			search(bob, "1 result")
			bob.press("#results", fact)
			for _, step := range []string{"knowledge in team", "admitted it"} {
				bob.until(script(`document.querySelector(".graph").innerText.includes(%s)`, step))
			}
			bob.sees("Bob admitted it, on the page")

			search(alice, "1 result")
			alice.press("#results", fact)
			alice.press("main", "Retract")
			alice.fill("#retract [name=reason]", "SES has left the sandbox")
			alice.press("main", "Retract for good")
			alice.sees("Retracted.")

			testnet.Agree("team", alice.Node, bob.Node)
			bob.do(chromedp.Reload())
			bob.sees("SES has left the sandbox")
			if state := eval[ontology.State](bob, `document.getElementById("state").innerText`); state != ontology.Retracted {
				t.Errorf("Bob's page says that the item is %s", state)
			}
			search(bob, "Nothing matches")
		})
	}
}

func TestADroppedFileCanBeFoundAndNeverReplacesANamesake(t *testing.T) {
	chromium(t)
	b := open(testnet.New(t, "Alice"), laptop)
	for _, text := range []string{"The cache is flushed on Mondays.", "The cache holds two gigabytes."} {
		b.visit("add")
		eval[bool](b, script(`{
			const dataTransfer = new DataTransfer();
			dataTransfer.items.add(new File([%s], "notes.md"));
			dispatchEvent(new DragEvent("drop", {dataTransfer}));
		}`, text))
		b.sees("Added 1 passage")
	}
	if found := b.Recall("cache", "--all-ranks"); len(found) != 2 {
		t.Errorf("of two files named alike, recall finds %+v", found)
	}
}
