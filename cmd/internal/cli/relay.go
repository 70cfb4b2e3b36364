package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/sync/mesh"
	"kith/sync/relay"
)

func init() { register(relayCommand, packRelayCommand) }

const day24 = 24 * time.Hour

func relayCommand(a *app) *cobra.Command {
	var (
		cfg                       = relay.Config{Log: slog.Default()}
		bucket                    string
		totalMB, senderMB, inDays uint32
	)
	cmd := &cobra.Command{
		Use: "relay", GroupID: groupPeople, Args: cobra.NoArgs,
		Short: "Run a relay, for members who cannot reach each other",
		Long: `Run a relay on a small server that every member can reach. It carries
connections between members behind NAT, and keeps sealed mail for those who are
away. It can read none of it, and serves only those who hold its link.

Open its port for TCP and UDP. Then a pack's owner runs, once:

  kith pack relay PACK LINK`,
		RunE: func(*cobra.Command, []string) (err error) {
			if totalMB == 0 || senderMB == 0 || inDays == 0 || inDays > 3650 || cfg.Port < 0 || cfg.Port > 65535 {
				return node.Usage.Errorf("quotas must be above 0, --keep-days from 1 to 3650, and --port at most 65535")
			}
			cfg.Quota = relay.Quota{Total: int64(totalMB) << 20, Sender: int64(senderMB) << 20, Keep: time.Duration(inDays) * day24}
			if cfg.Mode, err = mesh.ParseMode(os.Getenv("KITH_NETWORK")); err != nil {
				return err
			}
			if cfg.Dir == "" {
				home, err := node.FindHome()
				if err != nil {
					return err
				}
				cfg.Dir = filepath.Join(string(home), "relay")
			}
			if bucket != "" {
				cfg.Store, err = relay.Bucket(bucket, os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"))
			} else {
				cfg.Store, err = relay.Folder(filepath.Join(cfg.Dir, "mail"))
			}
			if err != nil {
				return err
			}
			return a.serveRelay(cfg)
		},
	}
	quota, flags := relay.DefaultQuota, cmd.Flags()
	flags.StringVar(&cfg.Host, "host", "", "the name or address by which members reach this server (default: its interfaces')")
	flags.IntVar(&cfg.Port, "port", 7417, "the TCP and UDP port")
	flags.StringVar(&cfg.Dir, "dir", "", "the folder for its key and mail (default: relay, in KITH_HOME)")
	flags.StringVar(&bucket, "s3", "", "keep mail in https://HOST/BUCKET[/PREFIX], with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	flags.Uint32Var(&totalMB, "quota-mb", uint32(quota.Total>>20), "the most mail in all")
	flags.Uint32Var(&senderMB, "device-quota-mb", uint32(quota.Sender>>20), "the most mail from one device")
	flags.Uint32Var(&inDays, "keep-days", uint32(quota.Keep/day24), "how long mail is kept")
	return cmd
}

func (a *app) serveRelay(cfg relay.Config) error {
	server, err := relay.Start(a.ctx, cfg)
	if err != nil {
		return err
	}
	_ = a.print(map[string]string{"link": server.Link(), "where": server.Where()}, func() { // it goes on without its stdout
		a.say("The relay is up at %s. To use it, a pack's owner runs:\n", server.Where())
		a.say("kith pack relay PACK %s\n", server.Link())
		a.say("Whoever has the link can use the relay. If members reach this server by another address, start it with --host.")
	})
	a.out.Flush()
	<-a.ctx.Done()
	return server.Close()
}

func packRelayCommand(a *app) *cobra.Command {
	var none bool
	cmd := &cobra.Command{
		Use: "pack relay PACK LINK...", Args: cobra.MinimumNArgs(1),
		Short: "Set the relays that all of a pack's members use",
		RunE: func(_ *cobra.Command, args []string) error {
			if none == (len(args) > 1) {
				return node.Usage.Errorf("give the links that `kith relay` printed, or --none; `kith peers` shows the relays in use")
			}
			question := "The relay will see when members of %s connect, from where, and how much they send, but not what. Go ahead?"
			if none {
				question = "Members of %s will sync only when they can reach each other. Go ahead?"
			}
			if err := a.confirm(question, args[0]); err != nil {
				return err
			}
			return run(a, api.SetRelays, node.RelaysRequest{Pack: args[0], Links: args[1:]}, func(r node.Relays) {
				if none {
					a.say("%s has no relay.", r.Pack)
				} else {
					a.say("%s uses the relay at %s. New invites name it, and members learn of it when they next sync.", r.Pack, strings.Join(r.Relays, " and at "))
				}
			})
		},
	}
	cmd.Flags().BoolVar(&none, "none", false, "use no relay")
	return cmd
}
