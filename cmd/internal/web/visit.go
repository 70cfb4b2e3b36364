package web

import (
	"context"
	"encoding/json"
	"errors"
	"html/template"
	"net/http"
	"strings"
	"time"

	"kith/node"
	"kith/ontology"
)

// A visit is one request of the signed-in person's.
type visit struct {
	*http.Request
	server *server
}

type useCase[In, Out any] = func(context.Context, *node.Session, In) (Out, error)

// call runs a use case as the person.
func call[In, Out any](v *visit, use useCase[In, Out], in In) (Out, error) {
	s, err := v.server.node.Session(node.Caller{Present: ontology.ViaPage})
	if err != nil {
		var none Out
		return none, err
	}
	return use(v.Context(), s, in)
}

// field returns what a form holds under a name.
func (v *visit) field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(v.Form.Get(name), "\r\n", "\n"))
}

// date returns the start of a day that a form names, or the zero time.
func (v *visit) date(name string) (time.Time, error) {
	if v.field(name) == "" {
		return time.Time{}, nil
	}
	at, err := time.ParseInLocation(time.DateOnly, v.field(name), time.Local)
	if err != nil {
		return at, node.Usage.Errorf("%q is not a date; write it like %s", v.field(name), time.Now().Format(time.DateOnly))
	}
	return at, nil
}

// A view is a whole page: a template, and what it shows.
type view struct {
	Title string
	// Tab is the entry of the menu that it belongs to.
	Tab      string
	template string
	data     any
}

// An outcome is what the page's script is told of an act. Since the script
// sends each form, one that fails stays as it was typed.
type outcome struct {
	// Say is what happened, and Go the page to show next. Without Go or HTML, the page reloads.
	Say string `json:"say,omitempty"`
	Go  string `json:"go,omitempty"`
	// HTML is more to show, in place.
	HTML template.HTML `json:"html,omitempty"`
	// Undo is the id by which the act can be undone.
	Undo string `json:"undo,omitempty"`

	Error string `json:"error,omitempty"`
	Stale bool   `json:"stale,omitempty"`
}

// showing is the outcome that shows a template.
func showing(name string, data any) (outcome, error) {
	html, err := render(name, data)
	return outcome{HTML: html}, err
}

// does is an act that runs one use case, and says that it is done.
func does[In, Out any](use useCase[In, Out], done string, request func(*visit) In) func(*visit) (outcome, error) {
	return func(v *visit) (outcome, error) {
		_, err := call(v, use, request(v))
		return outcome{Say: done}, err
	}
}

type handler func(http.ResponseWriter, *visit) error

var routes = map[string]handler{}

// page registers a page.
func page(path string, show func(*visit) (view, error)) {
	routes["GET "+path] = func(w http.ResponseWriter, v *visit) error {
		shown, err := show(v)
		if err != nil {
			return err
		}
		return v.writePage(w, http.StatusOK, shown)
	}
}

// act registers a request of the script's.
func act[Out any](path string, do func(*visit) (Out, error)) {
	routes["POST "+path] = func(w http.ResponseWriter, v *visit) error {
		out, err := do(v)
		if err == nil {
			writeJSON(w, http.StatusOK, out)
		}
		return err
	}
}

func scripted(r *http.Request) bool { return r.Method != http.MethodGet }

func (s *server) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{r, s}
		err := readForm(w, r)
		if err == nil {
			err = handle(w, v)
		}
		if err != nil {
			v.fail(w, err)
		}
	}
}

func readForm(w http.ResponseWriter, r *http.Request) error {
	var err error
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		r.Body = http.MaxBytesReader(w, r.Body, maxUpload)
		err = r.ParseMultipartForm(maxUpload) // in memory, so that no copy is left on disk
	} else {
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		err = r.ParseForm()
	}
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return node.Usage.Errorf("that is over the page's limit of %d MB; use `kith import` for it", over.Limit>>20)
	}
	return err
}

func (v *visit) fail(w http.ResponseWriter, err error) {
	status := http.StatusUnprocessableEntity
	if known, ok := errors.AsType[*node.Error](err); ok && known.Fault == node.NotFound {
		status = http.StatusNotFound
	} else if ok && known.Fault == node.Stale {
		status = http.StatusConflict
	}
	if scripted(v.Request) {
		writeJSON(w, status, outcome{Error: sentence(err), Stale: status == http.StatusConflict})
	} else if v.writePage(w, status, view{Title: "That did not work", template: "failure", data: sentence(err)}) != nil {
		http.Error(w, sentence(err), http.StatusInternalServerError)
	}
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // it fails only if the browser has gone
}
