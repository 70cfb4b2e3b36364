package web

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"kith/node"
)

const cookieName = "kith_session"

var errSignedOut = errors.New("this browser is not signed in")

// Link returns the address at which a browser spends a code from [node.SignInCode].
func Link(host, code string) string { return "http://" + host + "/signin/" + code }

func newSecret() string { return strings.ToLower(rand.Text()) }

// secretOf includes the port, so that what a program was sent after it took an old one is of no use.
func secretOf(r *http.Request, base, cookie string) string { return r.Host + base + cookie }

func (s *server) signIn(w http.ResponseWriter, r *http.Request) {
	base, cookie := "/"+newSecret()+"/", newSecret()
	if err := s.node.SignIn(r.PathValue("code"), secretOf(r, base, cookie)); err != nil {
		turnAway(w, r, err)
		return
	}
	// Strict would drop the cookie on the way in from another program. No GET changes anything.
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: cookie, Path: base,
		MaxAge: int(node.BrowserLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	http.Redirect(w, r, base+"inbox", http.StatusSeeOther)
}

// baseKey finds, in a request's context, the path that a page's links are relative to.
type baseKey struct{}

func (s *server) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		base := "/" + r.PathValue("session") + "/"
		known := func(c *http.Cookie) bool { return s.node.SignedIn(secretOf(r, base, c.Value)) }
		if !slices.ContainsFunc(r.CookiesNamed(cookieName), known) {
			turnAway(w, r, errSignedOut)
			return
		}
		r = r.WithContext(context.WithValue(r.Context(), baseKey{}, base))
		http.StripPrefix(strings.TrimSuffix(base, "/"), next).ServeHTTP(w, r)
	})
}

func turnAway(w http.ResponseWriter, r *http.Request, why error) {
	if scripted(r) {
		writeJSON(w, http.StatusUnauthorized, outcome{Error: sentence(why) + " Run `kith ui` to sign in."})
	} else {
		writeHTML(w, http.StatusUnauthorized, "door", sentence(why))
	}
}

// A riddle lets a page check who holds the port, before it sends its secrets there.
type riddle struct {
	Challenge string `json:"challenge"`
	Answer    string `json:"answer"`
}

func (s *server) newRiddle() (r riddle, err error) {
	r.Challenge = newSecret()
	r.Answer, err = s.node.Prove(r.Challenge)
	return r, err
}

func (s *server) prove(w http.ResponseWriter, r *http.Request) {
	answer, err := s.node.Prove(r.PathValue("challenge"))
	if err != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	_, _ = io.WriteString(w, answer) // it fails only if the browser has gone
}
