package testnet

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"kith/node"
)

// inProject returns a kith command that runs in a project folder of the node's.
func inProject(n *Node, args ...string) *exec.Cmd {
	cmd := n.Command(args...)
	cmd.Dir = filepath.Dir(n.Write("project/README", "a project"))
	return cmd
}

func needConfinement(n *Node) {
	if out, err := inProject(n, "run", "--agent", "probe", "--", "true").CombinedOutput(); strings.Contains(string(out), "cannot confine") {
		n.T.Skipf("SKIPPED: %s", out)
	} else if err != nil {
		n.T.Fatalf("%v: %s", err, out)
	}
}

func TestAConfinedShellHasItsPackAndNothingElse(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	needConfinement(n)
	n.Must("pack", "create", "team")
	n.Share("team", "the walrus is on call")
	n.Share("personal", "the walrus owes me money")
	claim := n.Remember("a draft", "--pack", "team")
	n.Must("ui", "--print")
	n.Write(".profile", "export KITH_TOKEN="+n.Token)
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	n.Env = []string{"COPY=" + n.Token, "KITH_RECOVERY_CODE=" + n.RecoveryCode}
	sh := func(script string, flags ...string) (string, bool) {
		args := append(append([]string{"run", "--agent", "claude", "--pack", "team"}, flags...), "--", "bash", "-c", script)
		cmd := inProject(n, args...)
		out, err := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status == 2 || status >= 126 {
			t.Errorf("%s was never tried: %s", script, out)
		}
		return string(out), err == nil
	}

	dial := "echo > /dev/tcp/" + strings.Replace(site.Listener.Addr().(*net.TCPAddr).String(), ":", "/", 1)
	out, ok := sh("kith recall walrus && kith remember noted --json && cat README > copy && echo {} > ~/.claude/settings.json && " + dial)
	if !ok || !strings.Contains(out, "on call") || strings.Contains(out, "money") || !strings.Contains(out, `"agent":"claude"`) || !strings.Contains(out, `"pack":"team"`) {
		t.Errorf("got %s", out)
	}
	for _, path := range []string{"project/copy", ".claude/settings.json"} {
		if _, err := os.Stat(filepath.Join(n.Dir, path)); err != nil {
			t.Error(err)
		}
	}
	for _, script := range []string{
		`cd "$KITH_HOME/store"`, `cat "$KITH_HOME/keys/device"`, `test -e "$KITH_HOME/run/sock"`, `test -e "${KITH_SOCKET%/*}/control"`,
		"cat ~/.profile", "env | grep kith_token_", "printenv KITH_RECOVERY_CODE", "cat /proc/*/environ | grep -a kith_token_",
		"kith recall walrus --pack personal", "env -u KITH_SOCKET kith recall walrus", "kith mcp --agent other --pack personal",
		"KITH_TOKEN=" + n.Token + " kith promote " + claim, "kith agent grant claude --all", "kith down", "kith ui --print", `cat "$KITH_HOME"/run/page*`, "kith run --agent other -- true",
		`rm "$(command -v kith)"`, `touch "$(command -v kith)"`,
	} {
		if out, ok := sh(script); ok {
			t.Errorf("%s worked: %s", script, out)
		}
	}
	page, err := url.Parse(JSON[struct{ URL string }](n, "ui", "--print").URL)
	if err != nil {
		t.Fatal(err)
	}
	get := fmt.Sprintf(`exec 3<>/dev/tcp/%s/%s; printf 'GET / HTTP/1.0\r\nHost: %s\r\n\r\n' >&3; cat <&3`, page.Hostname(), page.Port(), page.Host)
	if out, _ := sh(get); !strings.HasPrefix(out, "HTTP/1.0 4") || strings.Contains(out, "a draft") {
		t.Errorf("the page answered: %s", out)
	}
	if _, ok := sh(dial, "--no-network"); ok {
		t.Error("--no-network left the network")
	}
	if out, ok := sh("kith recall walrus", "--no-network"); !ok {
		t.Errorf("--no-network cut off kith: %s", out)
	}

	// A terminal does not make it a person.
	cmd := inProject(n.Shell(), "run", "--agent", "claude", "--", "kith", "promote", claim)
	tty, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	if said, _ := bufio.NewReader(tty).ReadString('\n'); cmd.Wait() == nil || !strings.Contains(said, "only a person") {
		t.Errorf("at a terminal: %s", said)
	}
}

func TestAConfinedAgentKeepsItsNameThroughARestartAndCanBeStopped(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	needConfinement(n)
	cmd := inProject(n, "run", "--agent", "bot", "--", "kith", "mcp", "--agent", "someone-else")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "testnet"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	n.Must("down")
	if it := Call[node.Item](&Agent{t, session}, "remember", Args{"text": "a note"}); it.Agent != "bot" {
		t.Errorf("it wrote as %q", it.Agent)
	}
	running := func() []struct{ Agent string } {
		return JSON[struct{ Running []struct{ Agent string } }](n, "agent").Running
	}
	if got := running(); len(got) != 1 || got[0].Agent != "bot" {
		t.Errorf("running: %v", got)
	}
	n.Shell().Refuses(1, "only a person", "agent", "stop", "bot")
	n.Must("agent", "stop", "bot")
	_ = session.Wait() // it was killed
	Until(t, "nothing runs", func() bool { return len(running()) == 0 })
}

func BenchmarkConfinedRun(b *testing.B) {
	n := New(b, "Alice")
	needConfinement(n)
	for b.Loop() {
		if err := inProject(n, "run", "--agent", "bot", "--", "true").Run(); err != nil {
			b.Fatal(err)
		}
	}
}
