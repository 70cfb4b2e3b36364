package service

import "strings"

const (
	runKey    = `HKCU\Software\Microsoft\Windows\CurrentVersion\Run`
	schemeKey = `HKCU\Software\Classes\kith`
)

// windows uses the user's Run key, as services and logon tasks need an administrator.
// Any command starts a daemon that has no window.
func windows(k Kith) Setup {
	program := `"` + k.Program + `"`
	s := Setup{
		Manager: "Windows",
		program: program,
		install: []step{
			must("reg", "add", runKey, "/v", "kith", "/d", program+" status", "/f"),
			try("reg", "add", schemeKey, "/ve", "/d", "URL:kith", "/f"),
			try("reg", "add", schemeKey, "/v", "URL Protocol", "/d", "", "/f"),
			try("reg", "add", schemeKey+`\shell\open\command`, "/ve", "/d", program+` open -- "%1"`, "/f"),
		},
		remove:     []step{try("reg", "delete", runKey, "/v", "kith", "/f"), try("reg", "delete", schemeKey, "/f")},
		registered: try("reg", "query", runKey, "/v", "kith"),
	}
	if len(k.Env) > 0 {
		s.Note = "At login kith has only the variables that `setx` has saved. Save these: " + strings.Join(k.pairs(), ", ")
	}
	return s
}
