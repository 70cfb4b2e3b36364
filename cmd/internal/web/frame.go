package web

import (
	"html/template"
	"net/http"

	"kith/node"
)

// A tab is an entry of the menu. A phone shows the first few, and the rest under More.
type tab struct{ Path, Label, About string }

var (
	mainTabs = []tab{{Path: "inbox", Label: "Inbox"}, {Path: "search", Label: "Search"}, {Path: "add", Label: "Add"}, {Path: "packs", Label: "Packs"}}
	moreTabs = []tab{
		{"work", "Work", "Open tasks, and what was decided"},
		{"dreams", "Dreams", "What tidying did and proposes"},
		{"stats", "Use", "What is recalled, and what helps"},
		{"forgotten", "Forgotten", "What you dropped, and why"},
		{"agents", "Agents", "Which packs each agent may use"},
		{"devices", "Devices", "Your own, and adding one"},
	}
)

func init() {
	page("/{$}", showInbox)
	page("/", func(*visit) (view, error) {
		return view{}, node.NotFound.Errorf("there is no such page; choose one from the menu")
	})
	page("/more", func(v *visit) (view, error) {
		state, err := call(v, node.Status, struct{}{})
		return view{"More", "more", "more", map[string]any{"Tabs": moreTabs, "State": state}}, err
	})
	act("/pulse", takePulse)
	act("/signout", func(v *visit) (outcome, error) {
		_, err := call(v, node.SignOut, struct{}{})
		return outcome{Go: "/"}, err
	})
}

// A pulse is what an open page asks for each second.
type pulse struct {
	riddle
	Waiting int `json:"waiting"`
}

func takePulse(v *visit) (pulse, error) {
	state, err := call(v, node.Status, struct{}{})
	if err != nil {
		return pulse{}, err
	}
	riddle, err := v.server.newRiddle()
	return pulse{riddle, state.Waiting}, err
}

// A frame is what stands around every page.
type frame struct {
	view
	Base       any
	Body       template.HTML
	State      node.State
	Riddle     riddle
	Main, More []tab
}

func (v *visit) writePage(w http.ResponseWriter, status int, shown view) (err error) {
	f := frame{view: shown, Base: v.Context().Value(baseKey{}), Main: mainTabs, More: moreTabs}
	if f.Riddle, err = v.server.newRiddle(); err != nil {
		return err
	}
	if f.State, err = call(v, node.Status, struct{}{}); err != nil {
		return err
	}
	if f.Body, err = render(shown.template, shown.data); err != nil {
		return err
	}
	writeHTML(w, status, "frame", f)
	return nil
}
