//go:build linux || darwin

package confine

import (
	"fmt"
	"strings"
)

// seatbeltBase denies all but what command-line programs need. It leaves out
// the services that start programs, script other apps, or reach the screen and
// the clipboard.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read-metadata user-preference-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
 (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership")
 (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.system.logger") (global-name "com.apple.logd")
 (global-name "com.apple.system.notification_center") (global-name "com.apple.FSEvents"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl
 (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (subpath "/dev/fd")
 (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup
 (global-name "com.apple.trustd.agent") (global-name "com.apple.SecurityServer") (global-name "com.apple.networkd")
 (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbelt returns the arguments of macOS's sandbox-exec for a plan. Later
// rules on one operation win, as deeper views must. Paths travel as parameters, never as part
// of the profile's text. It builds on Linux too, so that tests run there.
func seatbelt(pl *plan, terminal string) []string {
	var args []string
	var profile strings.Builder
	rule := func(format, path string) {
		name := fmt.Sprintf("P%d", len(args)/2)
		args = append(args, "-D", name+"="+path)
		profile.WriteString(strings.ReplaceAll(format, "PATH", `(param "`+name+`")`) + "\n")
	}
	profile.WriteString(seatbeltBase)
	if !pl.NoNetwork {
		profile.WriteString(seatbeltNetwork)
	}
	if terminal != "" {
		rule("(allow file-read* file-write* file-ioctl (literal PATH))", terminal)
	}
	for _, v := range pl.Views {
		switch v.Access {
		case readable, frozen:
			rule("(allow file-read-data file-read-xattr file-map-executable (subpath PATH)) (deny file-write* file-link (subpath PATH))", v.Path)
		case writable:
			rule("(allow file-read-data file-read-xattr file-map-executable file-write* file-link (subpath PATH)) (deny file-write-unlink (literal PATH))", v.Path)
		case scratch, hidden:
			rule("(deny file-read-data file-read-xattr file-write* file-link (subpath PATH))", v.Path)
		}
	}
	for _, path := range pl.Pins {
		rule("(deny file-write-unlink (literal PATH))", path)
	}
	if pl.Socket != "" {
		rule("(allow system-socket (socket-domain AF_UNIX)) (allow network-outbound (literal PATH))", pl.Socket)
	}
	return append(args, "-p", profile.String())
}
