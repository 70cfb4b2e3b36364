package syncthing

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kith/testnet"
)

// config turns off all that leaves the machine, and all that slows Syncthing
// down, its fsyncs too. kith keeps its own.
const config = `<configuration version="36">
<folder id="team" path="{folder}" type="sendreceive" rescanIntervalS="0" fsWatcherEnabled="false" ignorePerms="true">
  <device id="{a}"/><device id="{b}"/>
  <disableFsync>true</disableFsync><caseSensitiveFS>true</caseSensitiveFS><disableTempIndexes>true</disableTempIndexes>
  <scanProgressIntervalS>-1</scanProgressIntervalS><weakHashThresholdPct>101</weakHashThresholdPct>
  <copiers>8</copiers><maxConcurrentWrites>16</maxConcurrentWrites><minDiskFree unit="%">0</minDiskFree>
</folder>
<device id="{a}" compression="never"><address>dynamic</address></device>
<device id="{b}" compression="never"><address>dynamic</address></device>
<gui enabled="true" tls="false"><address>{gui}</address><apikey>bench</apikey></gui>
<options>
  <listenAddress>tcp://{listen}</listenAddress>
  <globalAnnounceEnabled>false</globalAnnounceEnabled><localAnnounceEnabled>false</localAnnounceEnabled>
  <relaysEnabled>false</relaysEnabled><natEnabled>false</natEnabled><stunKeepaliveStartS>0</stunKeepaliveStartS>
  <urAccepted>-1</urAccepted><crashReportingEnabled>false</crashReportingEnabled><autoUpgradeIntervalH>0</autoUpgradeIntervalH>
  <startBrowser>false</startBrowser><setLowPriority>false</setLowPriority>
  <progressUpdateIntervalS>-1</progressUpdateIntervalS><databaseTuning>large</databaseTuning>
</options>
</configuration>`

// An instance is one Syncthing with one folder.
type instance struct {
	b                             *testing.B
	home, folder, id, gui, listen string
	pid                           int
}

func freeAddress() string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return l.Addr().String()
}

// pair sets up two instances that share a folder. The second dials the first.
func pair(b *testing.B) (first, second *instance) {
	if _, err := exec.LookPath("syncthing"); err != nil {
		b.Skip("SKIPPED: syncthing is not installed")
	}
	var both [2]*instance
	for i := range both {
		s := &instance{b: b, home: b.TempDir(), folder: b.TempDir(), gui: freeAddress(), listen: freeAddress()}
		must(exec.Command("syncthing", "generate", "--home", s.home, "--no-default-folder", "--skip-port-probing").Output())
		s.id = strings.TrimSpace(string(must(exec.Command("syncthing", "serve", "--home", s.home, "--device-id").Output())))
		both[i] = s
	}
	for i, s := range both {
		text := strings.NewReplacer("{folder}", s.folder, "{a}", both[0].id, "{b}", both[1].id, "{gui}", s.gui, "{listen}", s.listen).Replace(config)
		if i == 1 {
			text = strings.Replace(text, "dynamic", "tcp://"+both[0].listen, 1)
		}
		check(os.WriteFile(filepath.Join(s.home, "config.xml"), []byte(text), 0o600))
	}
	return both[0], both[1]
}

func (s *instance) start() {
	cmd := exec.Command("syncthing", "serve", "--home", s.home, "--no-browser", "--no-restart", "--no-upgrade")
	cmd.Env = []string{"HOME=" + s.home, "STMONITORED=1"} // no monitor process between us and it
	check(cmd.Start())
	s.pid = cmd.Process.Pid
	s.b.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	testnet.Until(s.b, "Syncthing answers", func() bool { return s.call(http.MethodGet, "system/ping", nil) == nil })
}

func (s *instance) call(method, path string, answer any) error {
	req := must(http.NewRequest(method, "http://"+s.gui+"/rest/"+path, nil))
	req.Header.Set("X-API-Key", "bench")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, resp.Status)
	}
	if answer == nil {
		return nil
	}
	return json.NewDecoder(resp.Body).Decode(answer)
}

// holds reports whether the folder is at rest with n files.
func (s *instance) holds(n int) bool {
	var status struct {
		LocalFiles int
		State      string
	}
	return s.call(http.MethodGet, "db/status?folder=team", &status) == nil && status.LocalFiles == n && status.State == "idle"
}

func (s *instance) connected() bool {
	var all struct {
		Connections map[string]struct{ Connected bool }
	}
	check(s.call(http.MethodGet, "system/connections", &all))
	for _, c := range all.Connections {
		if c.Connected {
			return true
		}
	}
	return false
}

// write puts item i in a file, a thousand to a folder, and returns its name.
func (s *instance) write(i int) string {
	name := fmt.Sprintf("%d/%d.txt", i/1000, i)
	check(os.MkdirAll(filepath.Join(s.folder, filepath.Dir(name)), 0o700))
	check(os.WriteFile(filepath.Join(s.folder, name), []byte(text(i)), 0o600))
	return name
}
