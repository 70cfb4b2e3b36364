package phone

import (
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/wlynxg/anet"
)

func init() {
	// Termux and the app both keep this file.
	net.DefaultResolver.PreferGo = true
	net.DefaultResolver.Dial = dialNameServer(filepath.Join(os.Getenv("PREFIX"), "etc", "resolv.conf"), "53")
	// Since Android 11 no app may bind a netlink socket. This lists addresses without, on any version.
	anet.SetAndroidVersion(11)
	if zone, err := time.LoadLocation(os.Getenv("TZ")); err == nil { // Go takes UTC here, whatever TZ says
		time.Local = zone
	}
}
