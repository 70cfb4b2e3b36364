package secrets

import (
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// A rule has the fields of a gitleaks rule.
type rule struct {
	ID, Regex, Path string
	Keywords        []string
	Entropy         float64
	SecretGroup     int
	Allowlists      []*allowlist

	once    sync.Once
	matcher matcher
}

type matcher struct {
	re         *regexp.Regexp
	minWord    int  // a match holds at least this many bytes in a row with no space
	spansWords bool // a match may run over any number of words
}

const (
	// namePrefix only widens a match to the whole variable name, at ten times the cost.
	namePrefix = `[\w.-]{0,50}?`
	// codeEnd is what follows a secret in source code. In prose, any punctuation may.
	codeEnd = `(?:[\x60'"\s;]|\\[nr]|$)`
)

func (r *rule) compiled() *matcher {
	r.once.Do(func() {
		proseEnd := `(?:\W|$)`
		if r.ID == "generic-api-key" {
			proseEnd = `(?:[\x60'"\s;,)\]}&]|\\[nr]|$)` // but no call, and no path
		}
		expr := strings.NewReplacer(namePrefix, "", codeEnd, proseEnd).Replace(r.Regex)
		r.matcher.re = regexp.MustCompile(expr)
		tree, _ := syntax.Parse(expr, syntax.Perl) // it has just compiled
		r.matcher.minWord, _ = minWord(tree)
		r.matcher.spansWords = spansWords(tree)
	})
	return &r.matcher
}

// find returns the rule's secrets within w.
func (r *rule) find(text string, w span, global *allowlist) (found []Found) {
	m := r.compiled()
	if longestWord(text[w.start:w.end]) < m.minWord {
		return nil
	}
	part := text[w.start:w.end]
	for _, at := range m.re.FindAllStringSubmatchIndex(part, -1) {
		start, end := at[0], at[1]
		for g := max(r.SecretGroup, 1); 2*g < len(at); g++ {
			if at[2*g+1] > at[2*g] {
				start, end = at[2*g], at[2*g+1]
				break
			}
		}
		secret := strings.TrimRight(part[start:end], ".")
		name := strings.LastIndexAny(part[:at[0]], " \t\n\"'") + 1
		match := part[max(name, at[0]-50):at[1]]
		allows := func(a *allowlist) bool { return a.allows(secret, match) }
		if entropy(secret) > r.Entropy && !allows(global) && !slices.ContainsFunc(r.Allowlists, allows) {
			if !r.secretIsGroup() {
				start, secret = at[0], part[at[0]:at[1]]
			}
			found = append(found, Found{r.ID, w.start + start, w.start + start + len(secret)})
		}
	}
	return found
}

// secretIsGroup is false for rules whose groups are only parts of the secret:
// enough to report a leak, and not to remove it.
func (r *rule) secretIsGroup() bool {
	return r.ID != "jwt-base64" && r.ID != "microsoft-teams-webhook"
}

// An allowlist names matches that are not secrets.
type allowlist struct {
	RegexTarget               string
	Regexes, Stopwords, Paths []string

	once sync.Once
	res  []*regexp.Regexp
}

func (a *allowlist) allows(secret, match string) bool {
	if a.RegexTarget == "line" {
		return false // these describe build files
	}
	a.once.Do(func() {
		for _, expr := range a.Regexes {
			a.res = append(a.res, regexp.MustCompile(expr))
		}
	})
	target, lower := secret, strings.ToLower(secret)
	if a.RegexTarget == "match" {
		target = match
	}
	return slices.ContainsFunc(a.res, func(re *regexp.Regexp) bool { return re.MatchString(target) }) ||
		slices.ContainsFunc(a.Stopwords, func(w string) bool { return strings.Contains(lower, w) })
}

// entropy is Shannon's, in bits a byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, n := range counts {
		if n > 0 {
			p := float64(n) / float64(len(s))
			bits -= p * math.Log2(p)
		}
	}
	return bits
}

func longestWord(s string) (longest int) {
	n := 0
	for i := range len(s) {
		if n++; s[i] == ' ' {
			n = 0
		}
		longest = max(longest, n)
	}
	return longest
}

// minWord is a lower bound on the longest spaceless run in any match of re.
// solid reports that no match holds a space.
func minWord(re *syntax.Regexp) (n int, solid bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return longestWord(string(re.Rune)), !slices.Contains(re.Rune, ' ')
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i] <= ' ' && ' ' <= re.Rune[i+1] {
				return 0, false
			}
		}
		return 1, true
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 0, false
	case syntax.OpCapture, syntax.OpPlus:
		return minWord(re.Sub[0])
	case syntax.OpStar, syntax.OpQuest, syntax.OpRepeat:
		if n, solid = minWord(re.Sub[0]); solid {
			return n * re.Min, true
		}
		return n * min(re.Min, 1), false
	case syntax.OpAlternate:
		n, solid = math.MaxInt, true
		for _, sub := range re.Sub {
			m, s := minWord(sub)
			n, solid = min(n, m), solid && s
		}
		return n, solid
	}
	run, solid := 0, true
	for _, sub := range re.Sub {
		m, s := minWord(sub)
		if run += m; !s {
			run, solid = 0, false
		}
		n = max(n, m, run)
	}
	return n, solid
}

func spansWords(re *syntax.Regexp) bool {
	if re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0 {
		_, solid := minWord(re.Sub[0])
		return !solid
	}
	return slices.ContainsFunc(re.Sub, spansWords)
}
