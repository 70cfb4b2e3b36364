package service

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const unit = `[Unit]
Description=kith, a shared memory for AI agents
StartLimitIntervalSec=300
StartLimitBurst=10

[Service]
ExecStart="%s" up --service
Environment=%s
Restart=on-failure
RestartSec=5
UMask=0077

[Install]
WantedBy=default.target
`

const desktopEntry = `[Desktop Entry]
Type=Application
Name=kith
Comment=Join a pack that you were invited to
Exec=env %s "%s" open -- %%u
Terminal=true
NoDisplay=true
MimeType=x-scheme-handler/kith;
`

func systemd(k Kith, home string) Setup {
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	var quoted []string
	for _, pair := range k.pairs() {
		quoted = append(quoted, `"`+pair+`"`)
	}
	env := strings.Join(quoted, " ")
	return Setup{
		Manager: "systemd",
		Note:    "To keep it running while you are logged out: `loginctl enable-linger`.",
		files: []file{
			{filepath.Join(config, "systemd", "user", "kith.service"), fmt.Sprintf(unit, k.Program, env)},
			{filepath.Join(data, "applications", "kith.desktop"), fmt.Sprintf(desktopEntry, env, k.Program)},
		},
		install: []step{
			must("systemctl", "--user", "daemon-reload"),
			must("systemctl", "--user", "enable", "kith.service"),
			must("systemctl", "--user", "restart", "kith.service"),
			try("xdg-mime", "default", "kith.desktop", "x-scheme-handler/kith"),
		},
		remove: []step{try("systemctl", "--user", "disable", "--now", "kith.service")},
		active: try("systemctl", "--user", "is-active", "kith.service"),
	}
}
