// Package web is kith's page: HTML that the daemon renders and serves on
// loopback. Each handler calls node's use cases as the person, and holds no rules.
//
// A request is the person's only if it shows two secrets, a cookie and the
// first part of its path. Browsers send a host's cookies to all of its ports,
// so a cookie alone would let any other local server in.
package web

import (
	"net"
	"net/http"

	"kith/node"
)

// Every bound of the page, but those of signing in.
const (
	maxForm   = 1 << 20
	maxUpload = 64 << 20
	pageSize  = 20 // items in one list
	// cardsAtOnce is more than a screen holds. Each is screened and compared, so the script fetches the rest.
	cardsAtOnce = 8
)

type server struct{ node *node.Node }

// New returns a node's page, to be served on a loopback address.
func New(n *node.Node) http.Handler {
	s := &server{n}
	inside := http.NewServeMux()
	for pattern, handle := range routes {
		inside.Handle(pattern, s.serve(handle))
	}
	signedOut := func(w http.ResponseWriter, r *http.Request) { turnAway(w, r, errSignedOut) }
	outside := http.NewServeMux()
	outside.HandleFunc("GET /signin/{code}", s.signIn)
	outside.HandleFunc("GET /alive/{challenge}", s.prove)
	outside.HandleFunc("GET /static/{version}/{name}", serveAsset)
	outside.Handle("/{session}/", s.signedIn(inside))
	outside.HandleFunc("/{other}", signedOut)
	outside.HandleFunc("/{$}", signedOut)
	return sameOrigin(outside)
}

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'self'; frame-ancestors 'none'",
	"X-Frame-Options":              "DENY",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "no-store",
}

// sameOrigin keeps out other sites, also those on another port or whose name resolves here.
func sameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		host, origin := r.Context().Value(http.LocalAddrContextKey).(net.Addr).String(), r.Header.Get("Origin")
		switch {
		case r.Host != host:
			http.Error(w, "kith answers only at http://"+host, http.StatusForbidden)
		case origin != "http://"+host && (origin != "" || scripted(r)):
			http.Error(w, "kith takes requests only from its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
