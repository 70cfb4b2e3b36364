package cli

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/xhit/go-str2duration/v2"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/node/backup"
)

func init() { register(backupCommand, restoreCommand) }

const passphraseVariable = "KITH_PASSPHRASE"

// place reads a file's name or a bucket's address.
func place(typed string) (backup.Place, error) {
	if backup.IsBucket(typed) {
		return backup.Place{Where: typed, KeyID: os.Getenv("AWS_ACCESS_KEY_ID"), SecretKey: os.Getenv("AWS_SECRET_ACCESS_KEY")}, nil
	}
	path, err := filepath.Abs(typed)
	return backup.Place{Where: path}, err
}

// backupTo has the person agree to a place, and choose a passphrase.
func (a *app) backupTo(typed string) (req node.BackupRequest, err error) {
	if _, err = a.connect(); err != nil {
		return req, err
	}
	if !a.terminal && a.token == "" {
		return req, node.PersonNeeded("make a backup")
	}
	if req.To, err = place(typed); err != nil {
		return req, err
	}
	if os.Getenv(passphraseVariable) != "" {
		err = a.confirm("Write all that this device holds to %s, encrypted?", req.To.Where)
	}
	if err == nil {
		req.Passphrase, err = a.secret("passphrase for this backup", passphraseVariable)
	}
	if err != nil || os.Getenv(passphraseVariable) != "" {
		return req, err
	}
	again, err := a.askHidden("Type it again: ")
	if err == nil && again != req.Passphrase {
		err = errors.New("the two passphrases differ, so nothing was written; try again")
	}
	return req, err
}

func backupCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup FILE", GroupID: groupNode, Args: cobra.ExactArgs(1),
		Short: "Write an encrypted backup, to a file or a bucket",
		Long: `Write an encrypted backup of all that this device holds.

The passphrase is asked for, or read from KITH_PASSPHRASE. FILE may be https://HOST/BUCKET/NAME
in an S3-compatible store, with keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
		RunE: func(_ *cobra.Command, args []string) error {
			req, err := a.backupTo(args[0])
			if err != nil {
				return err
			}
			return run(a, api.Backup, req, a.showBackup)
		},
	}
	cmd.AddCommand(scheduleCommand(a))
	return cmd
}

func (a *app) showBackup(b node.BackedUp) {
	a.say("Wrote %s (%.1f MB). Without the passphrase nobody can open it, not even you.", a.bold("%s", b.Where), float64(b.Bytes)/1e6)
	if b.Main {
		a.say("It is from your main device, so whoever does open it can act as you.")
	} else {
		a.say("Restoring it also takes a link from your main device, or your recovery code.")
	}
}

func scheduleCommand(a *app) *cobra.Command {
	var req node.ScheduleRequest
	var every string
	cmd := &cobra.Command{
		Use: "schedule [FOLDER]", Args: cobra.MaximumNArgs(1),
		Short: "Have the daemon make backups by itself, or show the schedule",
		RunE: func(_ *cobra.Command, args []string) (err error) {
			switch req.Every, err = str2duration.ParseDuration(every); {
			case err != nil:
				return node.Usage.Errorf("--every is a duration such as 12h or 7d, not %q", every)
			case req.Off && len(args) > 0:
				return node.Usage.Errorf("give a folder or --off, not both")
			case req.Off:
				err = a.confirm("Stop making backups?")
			case len(args) > 0:
				req.BackupRequest, err = a.backupTo(args[0])
			}
			if err != nil {
				return err
			}
			return run(a, api.ScheduleBackups, req, func(s node.Schedule) {
				if s.Every == 0 {
					a.say("No backups are scheduled. `kith backup schedule FOLDER` starts them.")
					return
				}
				a.say("While the daemon runs, it writes a backup to %s every %s, and keeps %d.", a.bold("%s", s.Where), str2duration.String(s.Every), s.Keep)
				a.say("The last is from %s: %s", moment(s.Last.At), s.Last.Where)
				if s.Fault != "" {
					a.say("%s", a.warn("The last try failed: %s", s.Fault))
				}
			})
		},
	}
	cmd.Flags().StringVar(&every, "every", "1d", "how often")
	cmd.Flags().IntVar(&req.Keep, "keep", 7, "how many to keep")
	cmd.Flags().BoolVar(&req.Off, "off", false, "stop, and forget the passphrase; the backups stay")
	return cmd
}

func restoreCommand(a *app) *cobra.Command {
	req := node.RestoreRequest{Code: a.recoveryCode}
	cmd := &cobra.Command{
		Use: "restore FILE", GroupID: groupNode, Args: cobra.ExactArgs(1),
		Short: "Make a new home from a backup",
		RunE: func(_ *cobra.Command, args []string) error {
			home, err := node.FindHome()
			if err == nil {
				err = home.Vacant()
			}
			if err == nil {
				req.From, err = place(args[0])
			}
			if err == nil {
				req.Passphrase, err = a.secret("backup's passphrase", passphraseVariable)
			}
			if err != nil {
				return err
			}
			r, err := node.Restore(a.ctx, home, req)
			if r.Home == "" {
				return err
			}
			return errors.Join(err, a.openHome(home, r, func() {
				a.welcome(r.Created)
				a.say("\nThis is your memory as of %s. What came since arrives from your packs' members and your other devices.", moment(r.Made))
				a.say("This device has a new key. Device %s, which made the backup, is still yours: if it is lost, see `kith device revoke --help`.", short(r.Replaces))
			}))
		},
	}
	cmd.Flags().BoolVar(&req.WithToken, "token", false, "also make a token that stands in for you, for scripts")
	cmd.Flags().StringVar(&req.Link, "link", "", "a link from your main device, if the backup is another's")
	return cmd
}
