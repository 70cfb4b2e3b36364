package web

import "html/template"

// icons are strokes on a grid of 24.
var icons = map[string]string{
	"inbox":     "M4 13l2.5-7.5h11L20 13v5.5H4zM4 13h4.5l1.2 2.3h4.6l1.2-2.3H20",
	"search":    "M10.5 4.5a6 6 0 100 12 6 6 0 000-12zM15 15l4.8 4.8",
	"add":       "M12 3.8a8.2 8.2 0 100 16.4 8.2 8.2 0 000-16.4zM12 8.5v7M8.5 12h7",
	"packs":     "M9 5a3.2 3.2 0 100 6.4A3.2 3.2 0 009 5zM3.2 19c.4-3 2.6-4.7 5.8-4.7s5.4 1.7 5.8 4.7M15.5 5.4a3.1 3.1 0 010 5.6M17.3 14.6c2 .6 3.2 2.1 3.5 4.4",
	"more":      "M4.5 7h15M4.5 12h15M4.5 17h15",
	"work":      "M4 7l1.7 1.7L9 5.4M4 16l1.7 1.7L9 14.4M12.5 7.3H20M12.5 16.3H20",
	"dreams":    "M19.5 14.2A8 8 0 019.8 4.5a8 8 0 109.7 9.7z",
	"agents":    "M4 5.5h16v13H4zM8 10l2.5 2L8 14M13 14.5h3",
	"stats":     "M6 19v-6M12 19V5M18 19V9.5",
	"forgotten": "M9.5 19L4.3 13.8l9-9 6.4 6.4L12 19zM8.5 9.6l6.4 6.4M12 19h8",
	"devices":   "M18 8V5.5H4.5V15H12M2.5 18.5H12M15 11h6v8.5h-6z",
	"trace":     "M6.5 4a2 2 0 100 4 2 2 0 000-4zM6.5 16a2 2 0 100 4 2 2 0 000-4zM17.5 6a2 2 0 100 4 2 2 0 000-4zM6.5 8v8M17.5 10c0 4-11 1.5-11 6",
	"check":     "M5 12.5l4.5 4.5L19 7.5",
	"warn":      "M12 4.3L21 19.5H3zM12 10.3v4M12 16.9v.1",
	"out":       "M5 12h13M13 6.5l5.5 5.5-5.5 5.5",
	"next":      "M9.5 6l6 6-6 6",
	"close":     "M6 6l12 12M18 6L6 18",
	"file":      "M6 3.5h8l4.5 4.5v12.5H6zM13.5 3.5v5h5",
	"lock":      "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 017 0v3",
}

func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + icons[name] + `"/></svg>`)
}
