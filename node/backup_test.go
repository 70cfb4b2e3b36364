package node

import (
	"path/filepath"
	"testing"

	"kith/node/backup"
)

func TestARestoredHomeHasNoSignInsAndNoPowerProfile(t *testing.T) {
	r, on := newRig(t, "Alice"), true
	r.must(r.SignIn(do(r, person, SignInCode, struct{}{}), "browser"))
	do(r, person, SetPower, PowerRequest{Low: &on, Metered: &on})
	file, home := backup.Place{Where: filepath.Join(t.TempDir(), "kith.age")}, Home(t.TempDir())
	do(r, person, Backup, BackupRequest{To: file, Passphrase: "open sesame"})
	_, err := Restore(t.Context(), home, RestoreRequest{From: file, Passphrase: "open sesame"})
	r.must(err)
	r.must(withHome(home, func(s *Session) error {
		if s.SignedIn("browser") {
			t.Error("a browser of the old home is signed in")
		}
		if p, _, _ := s.power.state(); !p.maySync() {
			t.Error("the old home's metered network keeps it from syncing")
		}
		return nil
	}))
}
