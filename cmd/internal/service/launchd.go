package service

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

const agent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>kith.daemon</string>
  <key>ProgramArguments</key><array><string>%s</string><string>up</string><string>--service</string></array>
  <key>EnvironmentVariables</key><dict>%s</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>Umask</key><integer>63</integer>
  <key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`

// macOS delivers a link as an Apple event, which only an application gets.
// Terminal types the command, so a link may hold nothing but a link's characters.
const applet = `on open location link
  repeat with c in characters of link
    if "abcdefghijklmnopqrstuvwxyz234567:/." does not contain (c as text) then return
  end repeat
  tell application "Terminal"
    activate
    do script %s & quoted form of link
  end tell
end open location`

const lsregister = "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister"

func launchd(k Kith, home string) Setup {
	var env strings.Builder
	for _, pair := range k.pairs() {
		name, value, _ := strings.Cut(html.EscapeString(pair), "=")
		fmt.Fprintf(&env, "<key>%s</key><string>%s</string>", name, value)
	}
	plist := filepath.Join(home, "Library", "LaunchAgents", "kith.daemon.plist")
	app := filepath.Join(home, "Applications", "kith links.app")
	domain := "gui/" + strconv.Itoa(os.Getuid())
	open := "env " + shellescape.QuoteCommand(append(k.pairs(), k.Program, "open", "--")) + " "
	return Setup{
		Manager: "launchd",
		files:   []file{{plist, fmt.Sprintf(agent, html.EscapeString(k.Program), env.String(), html.EscapeString(k.Log))}},
		made:    []string{app},
		install: []step{
			must("launchctl", "bootstrap", domain, plist),
			try("mkdir", "-p", filepath.Dir(app)),
			try("osacompile", "-o", app, "-e", fmt.Sprintf(applet, `"`+strings.ReplaceAll(open, `"`, `\"`)+`"`)),
			try("plutil", "-replace", "CFBundleURLTypes", "-json", `[{"CFBundleURLName":"kith","CFBundleURLSchemes":["kith"]}]`,
				filepath.Join(app, "Contents", "Info.plist")),
			try("codesign", "--force", "--sign", "-", app),
			try(lsregister, "-f", app),
		},
		remove: []step{try("launchctl", "bootout", domain+"/kith.daemon"), try(lsregister, "-u", app)},
		active: try("launchctl", "print", domain+"/kith.daemon"),
	}
}
