package service

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// scratch gives the test a HOME of its own, and a systemctl that only notes its arguments.
func scratch(t *testing.T, exit string) (k Kith, calls func() string) {
	home := t.TempDir()
	k = Kith{Program: filepath.Join(home, "my tools", "kith"), Env: map[string]string{"KITH_HOME": home + "/R&D <it's>"}, Log: home + "/log"}
	if err := os.Mkdir(filepath.Dir(k.Program), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"kith", "systemctl"} {
		script := "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\nexit " + exit + "\n"
		if err := os.WriteFile(filepath.Join(home, "my tools", name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	t.Setenv("PATH", filepath.Dir(k.Program)+":"+os.Getenv("PATH"))
	return k, func() string { text, _ := os.ReadFile(filepath.Join(home, "calls")); return string(text) }
}

func installed(t *testing.T, k Kith) Setup {
	s, err := For("linux", k)
	if err == nil {
		_, err = s.Install(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// prints checks all that a system's own tool says.
func prints(t *testing.T, want, tool string, args ...string) {
	t.Run(tool, func(t *testing.T) {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("SKIPPED: this test needs", tool)
		}
		if said, err := exec.Command(tool, args...).CombinedOutput(); err != nil || string(said) != want {
			t.Errorf("%v: %s", err, said)
		}
	})
}

func TestTheLinuxFilesPassTheirValidators(t *testing.T) {
	k, _ := scratch(t, "0")
	s := installed(t, k)
	prints(t, "", "systemd-analyze", "--user", "--man=no", "verify", s.files[0].path)
	prints(t, "", "desktop-file-validate", s.files[1].path)
	prints(t, "kith.desktop\n", "xdg-mime", "query", "default", "x-scheme-handler/kith")
}

func TestThePropertyListSaysWhatWasMeant(t *testing.T) {
	k, _ := scratch(t, "0")
	s, err := For("darwin", k)
	if err != nil {
		t.Fatal(err)
	}
	read := `import plistlib,sys; p=plistlib.loads(sys.argv[1].encode()); print(p["ProgramArguments"][0], p["EnvironmentVariables"]["KITH_HOME"])`
	prints(t, k.Program+" "+k.Env["KITH_HOME"]+"\n", "python3", "-c", read, s.files[0].text)
}

func TestUninstallUndoesInstall(t *testing.T) {
	k, calls := scratch(t, "0")
	s := installed(t, k)
	if st := s.Status(t.Context()); st != (Status{"systemd", true, true, true}) || !strings.Contains(calls(), "--user enable kith.service") {
		t.Errorf("%+v after %s", st, calls())
	}
	k.Program += "2"
	if moved, _ := For("linux", k); moved.Status(t.Context()).Current {
		t.Error("a service that starts another program passes as current")
	}
	if err := s.Uninstall(t.Context()); err != nil || s.Status(t.Context()).Installed || !strings.Contains(calls(), "disable --now") {
		t.Errorf("%v after %s", err, calls())
	}
}

func TestAFailedInstallLeavesNothing(t *testing.T) {
	k, _ := scratch(t, "1")
	s, _ := For("linux", k)
	if _, err := s.Install(t.Context()); err == nil || !strings.Contains(err.Error(), "systemctl") || s.Status(t.Context()).Installed {
		t.Error(err)
	}
}

func TestAPathCannotAddToAServiceFile(t *testing.T) {
	for _, path := range []string{"/a\nExecStartPre=/bin/false", `/a" "b`, "/%h/kith", "/$HOME/kith"} {
		if _, err := For("linux", Kith{Program: "/kith", Env: map[string]string{"KITH_HOME": path}}); err == nil {
			t.Errorf("%q passed", path)
		}
	}
}
