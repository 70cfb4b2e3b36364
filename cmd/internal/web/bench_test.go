package web

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kith/node"
)

// importMany imports sentences of words that are as unevenly common as real ones.
func (s *site) importMany(count int, pack, tier string) {
	words := rand.NewZipf(rand.New(rand.NewPCG(uint64(count), 0)), 1.1, 8, 20_000)
	var lines strings.Builder
	for range count {
		lines.WriteString(`{"text": "Note:`)
		for range 16 {
			fmt.Fprintf(&lines, " word%d", words.Uint64())
		}
		lines.WriteString("\"}\n")
	}
	path := filepath.Join(s.TempDir(), "notes.jsonl")
	s.must(os.WriteFile(path, []byte(lines.String()), 0o600))
	use(s, "", node.Import, node.ImportRequest{Paths: []string{path}, Pack: pack, Tier: tier})
}

// BenchmarkPages serves each page to someone with 100,000 items, a fifth of them
// knowledge, and 10,000 more that wait: a peer's 5,000, and 5,000 claims.
func BenchmarkPages(b *testing.B) {
	b.Setenv("KITH_MODEL", "off")
	s, peer := newSite(b, "Alice"), newSite(b, "Bob")
	s.must(errors.Join(s.node.Start(), peer.node.Start()))
	use(peer, "", node.CreatePack, "team")
	peer.importMany(5000, "team", "claim")
	use(peer, "", node.Promote, node.PromoteRequest{All: true, Pack: "team"})
	use(s, "", node.Join, node.JoinRequest{Link: use(peer, "", node.Invite, node.InviteRequest{Pack: "team"}).Link})
	s.importMany(80_000, "team", "information")
	s.importMany(20_000, personal, "claim")
	use(s, "", node.Promote, node.PromoteRequest{All: true, Pack: personal})
	use(s, "", node.CreatePack, "ops")
	s.importMany(5001, "ops", "claim")
	if waiting := use(s, "", node.Status, struct{}{}).Waiting; waiting < 10_000 {
		b.Fatalf("only %d items wait", waiting)
	}

	serve := func(name, path string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.get(path)
			}
			if strings.HasPrefix(path, "inbox") {
				b.ReportMetric(float64(s.firstLoad(path))/1000, "KB/first-load")
			}
		})
	}
	// A peer's items cost the most to show, since each is screened and compared.
	serve("inbox-of-a-peer", "inbox?pack=team")
	theirs := use(s, "", node.Inbox, node.InboxRequest{Pack: "team", Limit: 1}).Items[0].ID
	for _, path := range s.pages("word1 word20 word300", theirs) {
		serve(strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '?' })[0], path)
	}
}

// firstLoad returns the bytes of a page and of all that it loads.
func (s *site) firstLoad(path string) int {
	bodies, seen := []string{s.get(path)}, map[string]bool{}
	for i := 0; i < len(bodies); i++ {
		for _, name := range regexp.MustCompile(`/(\w+\.(?:css|js|svg))"`).FindAllStringSubmatch(bodies[i], -1) {
			if !seen[name[1]] {
				seen[name[1]], bodies = true, append(bodies, s.send(http.MethodGet, assetPath(name[1]), nil, nil).body)
			}
		}
	}
	return len(strings.Join(bodies, ""))
}
