package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"kith/cmd/internal/words"
)

//go:embed templates static
var files embed.FS

// templates are parsed on first use, since every command pays for what runs at the start.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Option("missingkey=zero").Funcs(template.FuncMap{
		"asset": assetPath, "icon": icon, "pair": pair, "hue": hue, "qr": qrCode,
		"text": text, "line": line, "plain": words.Visible, "opening": opening, "others": others, "marked": marked, "initial": initial, "labels": labels,
		"count": words.Count, "day": words.Day, "moment": words.Moment, "short": words.Short, "grouped": grouped, "spaced": spaced,
	}).ParseFS(files, "templates/*.html"))
})

func render(name string, data any) (template.HTML, error) {
	var b strings.Builder
	err := templates().ExecuteTemplate(&b, name, data)
	return template.HTML(b.String()), err
}

func writeHTML(w http.ResponseWriter, status int, name string, data any) {
	html, err := render(name, data)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(html))
}

// pair hands a template two things.
func pair(a, b any) struct{ A, B any } { return struct{ A, B any }{a, b} }

// assetVersion changes with the assets, so that a browser may keep them for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "static/*")
	for _, name := range names {
		data, _ := files.ReadFile(name)
		sum.Write(data)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func assetPath(name string) string { return "/static/" + assetVersion() + "/" + name }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if strings.HasSuffix(name, ".js") { // Windows' registry may say otherwise, and a module would not run
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	assets, _ := fs.Sub(files, "static")
	http.ServeFileFS(w, r, assets, name)
}
