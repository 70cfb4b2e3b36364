package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"kith/node/embed"
)

const kithWords, kithHybrid = "kith, words alone", "kith"

// kith is the built program, driven as a person and an agent would drive it.
type kith struct {
	home
	program string
	meaning bool

	server *server
	pid    int     // the daemon's
	peak   float64 // of the daemons that have been stopped
}

func kithSystem(program string, meaning bool) system {
	s := system{name: kithWords, meaning: meaning}
	if meaning {
		s.name = kithHybrid
	}
	s.create = func(ctx context.Context, dir string) (store, error) {
		model := embed.Off
		if meaning {
			card, _ := embed.Spec{Model: embed.DefaultModel}.Card()
			if err := card.Pull(ctx, func(int64) {}); err != nil {
				return nil, err
			}
			model, _ = card.Folder()
		}
		k := &kith{home: home{dir: dir}, program: program, meaning: meaning}
		k.env = []string{"KITH_HOME=" + k.path("kith"), "KITH_NETWORK=loopback", "KITH_MODEL=" + model}
		var made struct{ Token string }
		if err := k.cli(ctx, &made, "init", "--name", "bench", "--token"); err != nil {
			return nil, err
		}
		k.env = append(k.env, "KITH_TOKEN="+made.Token)
		return k, nil
	}
	return s
}

func (k *kith) cli(ctx context.Context, into any, arguments ...string) error {
	out, err := k.run(ctx, append([]string{k.program, "--json"}, arguments...)...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

func (k *kith) load(ctx context.Context, items []item) error {
	file := k.path(items[0].Ref + ".jsonl")
	if err := writeLines(file, items); err != nil {
		return err
	}
	var imported struct{ Added, Unchanged int }
	if err := k.cli(ctx, &imported, "import", file); err != nil {
		return err
	}
	if imported.Added+imported.Unchanged != len(items) {
		return fmt.Errorf("import took %+v of %d items", imported, len(items))
	}
	return nil
}

func (k *kith) settle(ctx context.Context) error {
	for pause := 10 * time.Millisecond; ; pause = min(pause*5/4, time.Second) {
		var status struct {
			PID, Indexing int
			Semantic      bool
		}
		if err := k.cli(ctx, &status, "status"); err != nil {
			return err
		}
		if k.pid = status.PID; status.Indexing == 0 && status.Semantic == k.meaning {
			return nil
		}
		time.Sleep(pause)
	}
}

func (k *kith) connect(ctx context.Context) (*server, error) {
	return k.serve(ctx, k.program, "mcp", "--agent", "bench")
}

func (k *kith) start(ctx context.Context) (err error) {
	if k.server == nil {
		k.server, err = k.connect(ctx)
	}
	return err
}

func (k *kith) stop() {
	k.server.hangUp()
	k.server, k.peak = nil, k.memory().peak
	if _, err := k.run(context.Background(), k.program, "down"); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func (k *kith) search(ctx context.Context, question string) (reply, error) {
	return k.server.call(ctx, "recall", map[string]any{"query": question, "limit": 10, "all_ranks": true})
}

// recall is a search with the default cut-off and token budget.
func (k *kith) recall(ctx context.Context, question string) (reply, error) {
	return k.server.call(ctx, "recall", map[string]any{"query": question})
}

func (k *kith) write(ctx context.Context, it item) (reply, error) {
	return k.server.call(ctx, "remember", map[string]any{"text": it.Text})
}

func (k *kith) memory() footprint {
	f := footprintOf(k.pid)
	return footprint{f.resident, max(f.peak, k.peak)}
}

// extras are the figures for which peers have no counterpart.
type extras struct {
	fsync, cliRecall, cliRemember, cliStatus times
	writesTogether                           float64 // a second, from 16 agents
	toolBytes                                int
	plantedRank                              int // 0 when not found
}

func (k *kith) extras(ctx context.Context, w workload, next func() item) (*extras, error) {
	x := new(extras)
	tools, err := k.server.ListTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	listing, _ := json.Marshal(tools)
	x.toolBytes = len(listing)

	answer, err := k.recall(ctx, plantedQuestion)
	if err != nil {
		return nil, err
	}
	for i, found := range answer.found {
		if found == ref(planted) {
			x.plantedRank = i + 1
		}
	}

	command := func(arguments func(i int) []string) times {
		t, failed := sample(30, func(i int) (reply, error) {
			start := time.Now()
			_, err := k.run(ctx, append([]string{k.program}, arguments(i)...)...)
			return reply{took: time.Since(start)}, err
		})
		err = errors.Join(err, failed)
		return t
	}
	x.cliStatus = command(func(int) []string { return []string{"status"} })
	x.cliRecall = command(func(i int) []string { return []string{"recall", w.questions[i]} })
	x.cliRemember = command(func(int) []string { return []string{"remember", next().Text} })
	if err != nil {
		return nil, err
	}
	if x.fsync, err = timeFsync(k.path("fsync")); err != nil {
		return nil, err
	}
	x.writesTogether, err = k.writeTogether(ctx, next)
	return x, err
}

func (k *kith) writeTogether(ctx context.Context, next func() item) (perSecond float64, err error) {
	const agents, each = 16, 20
	var work []func() error
	for range agents {
		agent, err := k.connect(ctx)
		if err != nil {
			return 0, err
		}
		defer agent.hangUp()
		var texts [each]string
		for i := range texts {
			texts[i] = next().Text
		}
		work = append(work, func() error {
			for _, text := range texts {
				if _, err := agent.call(ctx, "remember", map[string]any{"text": text}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	var group errgroup.Group
	start := time.Now()
	for _, w := range work {
		group.Go(w)
	}
	err = group.Wait()
	return agents * each / time.Since(start).Seconds(), err
}

func timeFsync(path string) (times, error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return sample(100, func(int) (reply, error) {
		start := time.Now()
		_, err := f.Write(make([]byte, 512))
		err = errors.Join(err, f.Sync())
		return reply{took: time.Since(start)}, err
	})
}
