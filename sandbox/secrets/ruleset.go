package secrets

import (
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// proseRules cover what people and agents write in notes, and source code rarely holds.
func proseRules() []*rule {
	notPlaceholder := []*allowlist{{Regexes: []string{`^[$<{%*\[(]`, `^(?i:pass(?:word|wd)?|pwd?|secret|x+|\.+)$`}}}
	return []*rule{
		{ID: "url-password", Keywords: []string{"://"}, Allowlists: notPlaceholder,
			Regex: `://[^\s:/@]{0,64}:([^\s/]{3,128})@[\w\[]`},
		{ID: "generic-password", Keywords: []string{"passw", "passphrase"},
			Regex: `(?i)pass(?:word|wd|phrase)["']?(?: ?[=:] ?| is:? )["'\x60]?([^\s"'\x60]{5,127}[^\s"'\x60.,;)])`,
			// A value without both a letter and a digit is more likely a word or a number.
			Allowlists: append(notPlaceholder, &allowlist{Regexes: []string{`^\D+$`, `^[^\pL]+$`, `^(?i:argon2|sha-?\d|pbkdf2|base64|utf-?8|md5|\d+-)`, `^[\w.]+[(\[]`}})},
		{ID: "generic-bearer-token", Keywords: []string{"bearer "}, Entropy: 3.5,
			Regex: `(?i)\bbearer ([\w.~+/-]{19,}[\w=]=*)`, Allowlists: []*allowlist{{Regexes: []string{`^\D+$`}}}},
		{ID: "generic-model-api-key", Keywords: []string{"sk-"}, Entropy: 4,
			Regex: `\b(sk-[\w-]{32,})`, Allowlists: []*allowlist{{Regexes: []string{`^[^A-Z]+-[^A-Z]+-[^A-Z]+-[^A-Z]+-`}}}},
		{ID: "aws-secret-key", Keywords: []string{"secret"}, Entropy: 4.2,
			Regex: `(?i:secret(?:[ _-]?access)?[ _-]?key)["']?(?: is|:| ?=)? ?["']?([A-Za-z0-9/+]{40})(?:[^\w/+]|$)`},
		{ID: "age-secret-key", Keywords: []string{"age-secret-key-pq-1"}, Regex: `AGE-SECRET-KEY-PQ-1[A-Z0-9]{50,}`},
		{ID: "kith-token", Keywords: []string{"kith_token_"}, Regex: `kith_token_[A-Z2-7]{26,}`},
		{ID: "kith-invite", Keywords: []string{"kith://join/"}, Regex: `kith://join/[a-z2-7]{40,}`},
		{ID: "kith-recovery-code", Keywords: []string{"recovery", "kith"}, Entropy: 3, Regex: `\b(?:[0-9A-Z]{4}-){7}[0-9A-Z]{4}\b`},
		// A key that was pasted without its last line is still a key.
		{ID: "private-key", Keywords: []string{"-----begin"},
			Regex: `-----BEGIN[ A-Z0-9]{0,40} PRIVATE KEY-----(?:(?:\s|\\n)+[A-Za-z0-9+/=]{40,})+`},
	}
}

type keyword struct {
	text string
	rule *rule
}

type ruleSet struct {
	allow *allowlist
	// Keywords by their first two bytes: slot holds an index into buckets.
	slot    [1 << 16]uint16
	buckets [][]keyword
}

var loadRules = sync.OnceValue(func() *ruleSet {
	var file struct {
		Allowlist *allowlist
		Rules     []*rule
	}
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &file); err != nil {
		panic("secrets: the built-in rules do not parse: " + err.Error())
	}
	set := &ruleSet{allow: file.Allowlist, buckets: make([][]keyword, 1)}
	for _, r := range append(file.Rules, proseRules()...) {
		if r.Path != "" {
			continue // it is about a kind of file
		}
		for _, k := range r.Keywords {
			slot := &set.slot[pair(k, 0)]
			if *slot == 0 {
				*slot, set.buckets = uint16(len(set.buckets)), append(set.buckets, nil)
			}
			set.buckets[*slot] = append(set.buckets[*slot], keyword{k, r})
		}
	}
	return set
})

// pair is the two bytes at i, in one case.
func pair(s string, i int) uint16 { return uint16(s[i]|0x20)<<8 | uint16(s[i+1]|0x20) }

// A candidate is a rule whose keyword is in the text, and where to try it.
type candidate struct {
	rule    *rule
	windows []span
}

func (set *ruleSet) candidates(text string) []candidate {
	var out []candidate
	for i := 0; i+1 < len(text); i++ {
		for _, k := range set.buckets[set.slot[pair(text, i)]] {
			if end := i + len(k.text); end > len(text) || !strings.EqualFold(text[i:end], k.text) {
				continue
			}
			n := slices.IndexFunc(out, func(c candidate) bool { return c.rule == k.rule })
			if n < 0 {
				n, out = len(out), append(out, candidate{rule: k.rule})
			}
			out[n].cover(text, i)
		}
	}
	return out
}

// cover adds the whole words within reach of a keyword at i.
func (c *candidate) cover(text string, i int) {
	start, end := max(i-reach, 0), min(i+reach, len(text))
	floor := 0
	if n := len(c.windows); n > 0 {
		if floor = c.windows[n-1].end; end <= floor {
			return
		}
	}
	if c.rule.compiled().spansWords {
		end = len(text)
	}
	for start > floor && text[start-1] > ' ' {
		start--
	}
	for end < len(text) && text[end] > ' ' {
		end++
	}
	if len(c.windows) > 0 && start <= floor {
		c.windows[len(c.windows)-1].end = end
	} else {
		c.windows = append(c.windows, span{start, end})
	}
}
