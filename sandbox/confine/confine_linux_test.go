package confine

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// The test program doubles as the probe that runs inside.
func TestMain(m *testing.M) {
	var err error
	switch os.Args[min(1, len(os.Args)-1)] {
	case "dial":
		_, err = net.Dial(os.Args[2], os.Args[3])
	case "unmount":
		err = unix.Unmount(os.Args[2], unix.MNT_DETACH)
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// A scene is a scratch home with a project, and things to protect in both.
type scene struct {
	testing.TB
	Policy
	env []string
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newScene(t testing.TB) *scene {
	home := must(os.MkdirTemp("", "c")) // short enough for sockets
	t.Cleanup(func() { os.RemoveAll(home) })
	project := home + "/project"
	for path, text := range map[string]string{
		"/diary": "private", "/.claude/settings.json": "{}", "/.codex/auth.json": "private", "/shelf/book": "open",
		"/project/data/kith/keys": "private", "/project/tools/bin/kith": "#!/bin/sh\necho genuine\n",
	} {
		must(0, os.MkdirAll(filepath.Dir(home+path), 0o700))
		must(0, os.WriteFile(home+path, []byte(text), 0o700))
	}
	must(0, os.Symlink("tools/bin/kith", project+"/kith"))
	probe := must(os.Executable())
	s := &scene{t, Policy{
		Project: project, UserHome: home, Read: []string{probe, home + "/shelf"}, Write: must(Settings(home, "sh", "claude-review")),
		Hide: []string{project + "/data/kith"}, Program: project + "/kith", Socket: project + "/data/kith/agent.sock",
	}, []string{"HOME=" + home, "PATH=/usr/bin:/bin", "probe=" + probe, "SSH_AUTH_SOCK=/x"}}
	s.listen("unix", s.Socket)
	return s
}

func (s *scene) listen(network, address string) string {
	l := must(net.Listen(network, address))
	s.Cleanup(func() { l.Close() })
	return l.Addr().String()
}

func (s *scene) run(ctx context.Context, script string, in, out *os.File) int {
	status, err := Run(ctx, s.Policy, Command{[]string{"sh", "-c", script}, s.env, in, out, out})
	if errors.Is(err, ErrUnavailable) && os.Getenv("CI") == "" {
		s.Skip(err)
	} else if err != nil {
		s.Fatal(err)
	}
	return status
}

func (s *scene) sh(script string) (int, string) {
	in, out := must(os.Open(os.DevNull)), must(os.CreateTemp(s.TempDir(), ""))
	defer in.Close()
	defer out.Close()
	return s.run(s.Context(), script, in, out), string(must(os.ReadFile(out.Name())))
}

func (s *scene) expect(works bool, scripts ...string) {
	s.Helper()
	for _, script := range scripts {
		// 126 and 127 would mean that the attempt was never made.
		if status, out := s.sh(script); (status == 0) != works || status == 126 || status == 127 {
			s.Errorf("%s: status %d: %s", script, status, out)
		}
	}
}

func TestWhatACommandNeedsWorks(t *testing.T) {
	s := newScene(t)
	s.expect(true,
		"echo a > new && echo b > tools/bin/other && echo c > data/more",
		"echo '[]' > ~/.claude/settings.json && echo '[]' > ~/.claude.json",
		"cat ~/shelf/book", "mktemp && mkdir ~/.cache && echo > /dev/null", "./kith",
		"$probe dial unix "+s.Socket, "$probe dial tcp "+s.listen("tcp", "127.0.0.1:0"),
	)
	for path, want := range map[string]string{"/project/new": "a\n", "/.claude.json": "[]\n"} {
		if got, _ := os.ReadFile(s.UserHome + path); string(got) != want {
			t.Errorf("%s holds %q afterwards", path, got)
		}
	}
	for script, want := range map[string]int{"exit 7": 7, "kill -9 $$": 137} {
		if got, _ := s.sh(script); got != want {
			t.Errorf("%s: status %d, want %d", script, got, want)
		}
	}
}

func TestTheRestIsOutOfReach(t *testing.T) {
	s := newScene(t)
	inherited := must(unix.Open(s.UserHome+"/diary", unix.O_RDONLY, 0))
	defer unix.Close(inherited)
	s.expect(false,
		"cat ~/diary", "cat ~/.codex/auth.json", "echo > ~/shelf/book", "printenv SSH_AUTH_SOCK",
		"cat data/kith/keys", "ls data/kith", "touch data/kith/x", "mv data/kith x", "mv data x", "$probe unmount data/kith",
		"echo > kith", "rm kith", "rm tools/bin/kith", "mv tools/bin x", "mv tools x", "ln tools/bin/kith x", "chmod 0 kith",
		"$probe dial unix "+s.listen("unix", s.Hide[0]+"/person.sock"),
		"$probe dial unix "+s.listen("unix", s.UserHome+"/shelf/other.sock"),
		fmt.Sprintf("cat /proc/self/fd/%d", inherited), fmt.Sprintf("kill -0 %d", os.Getpid()),
		"cat /proc/1/environ", "grep '^Cap.*[1-9a-f]$' /proc/self/status", "test -w /usr", "test -w /proc/sys/kernel/core_pattern",
	)
	s.expect(true, "echo planted > ~/.profile")
	if _, err := os.Stat(s.UserHome + "/.profile"); err == nil {
		t.Error("a start-up file reached the real home")
	}
	if canScope() {
		s.expect(false, "$probe dial unix "+s.listen("unix", "@"+s.UserHome))
	}
}

func TestNoNetworkLeavesOnlyTheSocket(t *testing.T) {
	s := newScene(t)
	s.NoNetwork = true
	s.expect(true, "$probe dial unix "+s.Socket)
	s.expect(false, "$probe dial tcp "+s.listen("tcp", "127.0.0.1:0"))
}

func TestAProjectAboveTheHomeDoesNotOpenIt(t *testing.T) {
	s := newScene(t)
	s.Project, s.UserHome = s.UserHome, s.Project+"/data"
	s.expect(true, "cat diary")
	s.expect(false, "cat project/data/kith/keys", "mv project x")
}

func TestRefusesAProjectThatUndoesTheSandbox(t *testing.T) {
	s := newScene(t)
	for _, s.Project = range []string{s.UserHome, "/", s.Hide[0]} {
		if _, err := newPlan(s.Policy, "/bin/sh"); err == nil || !strings.Contains(err.Error(), "project folder") {
			t.Errorf("%s: %v", s.Project, err)
		}
	}
}

func TestTheCommandGetsItsOwnTerminal(t *testing.T) {
	s := newScene(t)
	screen, person, err := pty.Open()
	must(0, err)
	defer screen.Close()
	var actual unix.Stat_t
	must(0, unix.Fstat(int(person.Fd()), &actual))
	shown := make(chan string)
	go func() {
		r := bufio.NewReader(screen)
		first, _ := r.ReadString('?')
		must(screen.WriteString("yes\r"))
		rest, _ := io.ReadAll(r)
		shown <- first + string(rest)
	}()
	s.run(t.Context(), "test -t 0 && test ! -e "+person.Name()+" && stat -L -c device=%t:%T. /dev/stdin; echo ready?; read a; echo got $a", person, person)
	person.Close()
	out := <-shown
	same := fmt.Sprintf("device=%x:%x.", unix.Major(actual.Rdev), unix.Minor(actual.Rdev))
	if !strings.Contains(out, "got yes") || !strings.Contains(out, "device=") || strings.Contains(out, same) {
		t.Errorf("the person's terminal is %s, and showed %q", same, out)
	}
}

func TestATerminalThatIsOnlyOneStreamBecomesAPipe(t *testing.T) {
	s := newScene(t)
	screen, person, err := pty.Open()
	must(0, err)
	defer screen.Close()
	defer person.Close()
	null := must(os.OpenFile(os.DevNull, os.O_RDWR, 0))
	defer null.Close()
	must(screen.WriteString("yes\n"))
	if s.run(t.Context(), `test -p /dev/stdin && read a && test $a = yes`, person, null) != 0 ||
		s.run(t.Context(), "test -p /dev/stdout && test -p /dev/stderr && ! (: </dev/tty)", null, person) != 0 {
		t.Error("the command held the person's terminal")
	}
}

func TestStoppingEndsEveryProcess(t *testing.T) {
	s := newScene(t)
	r, w, err := os.Pipe()
	must(0, err)
	defer r.Close()
	ctx, stop := context.WithCancel(t.Context())
	go func() { _, _ = r.Read(make([]byte, 3)); stop() }()
	if status := s.run(ctx, "setsid sh -c 'echo up; sleep 1000' & sleep 1000", r, w); status != 137 {
		t.Errorf("status %d", status)
	}
	w.Close()
	must(io.ReadAll(r)) // ends only once the detached child is gone too
}

func TestOldKernelsRefuseBesideADesktop(t *testing.T) {
	if desktopSocket([]string{"/tmp/.X11-unix/X0", "@other"}) != "" || desktopSocket([]string{"@/tmp/.X11-unix/X0"}) == "" {
		t.Error("only an abstract display socket is beyond the reach of mounts")
	}
}

func TestSeatbeltProfileKeepsPathsOutOfItsText(t *testing.T) {
	odd := `/p") (allow default) ("`
	args := seatbelt(&plan{Views: []view{{odd, writable}, {odd + "/kith", hidden}}, NoNetwork: true}, "")
	profile := args[len(args)-1]
	allow, deny := strings.Index(profile, `(subpath (param "P0"))`), strings.Index(profile, `(subpath (param "P1"))`)
	if !slices.Contains(args, "P0="+odd) || strings.Contains(profile, "allow default") || strings.Contains(profile, "remote ip") ||
		allow < 0 || deny < allow || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Error(args)
	}
}

func BenchmarkRun(b *testing.B) {
	s := newScene(b)
	for b.Loop() {
		s.sh(":")
	}
}
