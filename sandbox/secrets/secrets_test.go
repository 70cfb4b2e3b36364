package secrets

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"
)

const (
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum = upper + "abcdefghijklmnopqrstuvwxyz0123456789"
)

// Secrets are made at run time, so that none stands in the repository.
func random(rng *rand.Rand, alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(b)
}

func TestRedactsSecretsInProse(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	r := func(n int) string { return random(rng, alnum, n) }
	pem := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + r(64) + "\n" + r(64)
	for _, c := range []struct{ rule, before, secret string }{
		{"github-pat", "", "ghp_" + r(36)},
		{"aws-access-token", "", "AKIA" + random(rng, upper+"234567", 16)},
		{"aws-secret-key", "secret access key is ", r(20) + "/" + r(19)},
		{"anthropic-api-key", "", "sk-ant-api03-" + r(93) + "AA"},
		{"stripe-access-token", "", "sk_live_" + r(24)},
		{"gcp-api-key", "", "AIza" + r(35)},
		{"jwt", "", "eyJ" + r(30) + ".eyJ" + r(40) + "." + r(43)},
		{"private-key", "", pem + "\n-----END RSA PRIVATE KEY-----"},
		{"private-key", "", pem},
		{"generic-api-key", "BILLING_API_KEY=", "7" + r(31)},
		{"generic-password", "the password is ", "x9" + r(6)},
		{"kith-token", "", "kith_token_" + random(rng, upper, 26)},
		{"kith-invite", "", "kith://join/" + strings.ToLower(random(rng, upper, 120))},
		{"kith-recovery-code", "recovery code ", "7Q2M-" + strings.Repeat(random(rng, upper, 4)+"-", 6) + "9XZ4"},
		{"generic-bearer-token", "Bearer ", "4" + r(30)},
	} {
		for _, after := range []string{"", ".", ", then restart", ") # gitleaks:allow", "\n" + strings.Repeat("more keys ", 50)} {
			before := strings.Repeat("they ask for a key. ", 20) + "Use " + c.before
			clean, found := Redact(before + c.secret + after)
			if want := before + "[redacted: " + c.rule + "]" + after; clean != want || len(found) != 1 {
				t.Errorf("%s before %.10q: got %q", c.rule, after, clean[400:])
			}
			if again, _ := Redact(clean); again != clean {
				t.Errorf("%s: a second pass gave %q", c.rule, again)
			}
		}
	}
	if clean, _ := Redact("postgres://app:" + r(9) + "@db/x"); clean != "postgres://app:[redacted: url-password]@db/x" {
		t.Error(clean)
	}
}

var ordinary = []string{
	"The API key lives in Vault; they rotate the token every 90 days, so ask Dana before the deployment.",
	"Fixed the auth bug in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
	"Set API_KEY=${BILLING_API_KEY} and connect to postgres://app:$PGPASSWORD@db/x",
	"The password is hashed with argon2id. password: required. key = sha256Sum2(body)",
	"Send a Bearer token in the header; see https://example.com:8443/docs/auth@v2",
	"cache key: user-profile-settings-v2",
}

func TestLeavesOrdinaryTextAlone(t *testing.T) {
	for _, s := range ordinary {
		if clean, found := Redact(s); clean != s || found != nil {
			t.Errorf("%q became %q", s, clean)
		}
	}
}

// sample writes a random string that re matches.
func sample(rng *rand.Rand, re *syntax.Regexp, b *strings.Builder) {
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte(' ')
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= min(re.Rune[i+1], '~'); r++ {
				members = append(members, r)
			}
		}
		b.WriteRune(members[rng.IntN(len(members))])
	case syntax.OpAlternate:
		sample(rng, re.Sub[rng.IntN(len(re.Sub))], b)
	case syntax.OpRepeat, syntax.OpStar, syntax.OpQuest:
		for range re.Min {
			sample(rng, re.Sub[0], b)
		}
	default:
		for _, sub := range re.Sub {
			sample(rng, sub, b)
		}
	}
}

// The shortcuts (windows and word lengths) must hide nothing that a rule matches.
func TestShortcutsLoseNoMatchOfAnyRule(t *testing.T) {
	rng, set := rand.New(rand.NewPCG(3, 4)), loadRules()
	filler, tried := strings.Repeat("so on ", 40), 0
	for _, bucket := range set.buckets {
		for _, k := range bucket {
			m := k.rule.compiled()
			tree, _ := syntax.Parse(m.re.String(), syntax.Perl)
			var b strings.Builder
			sample(rng, tree, &b)
			if got := longestWord(b.String()); got < m.minWord {
				t.Errorf("%s: a match's longest word is %d, under the bound %d", k.rule.ID, got, m.minWord)
			}
			text := filler + k.text + " " + b.String() + " " + filler
			for _, f := range k.rule.find(text, span{0, len(text)}, set.allow) {
				tried++
				if clean, _ := Redact(text); strings.Contains(clean, text[f.Start:f.End]) {
					t.Errorf("%s survives in %q", k.rule.ID, clean)
				}
			}
		}
	}
	if tried < 200 {
		t.Errorf("only %d samples matched", tried)
	}
}

func TestPersonalData(t *testing.T) {
	for text, want := range map[string]string{
		"see /home/dana/notes.txt":                "home-path /home/dana",
		`in C:\Users\Dana\src`:                    `home-path C:\Users\Dana`,
		"ask dana@example.com.":                   "email-address dana@example.com",
		"call +44 20 7946 0958 today":             "phone-number +44 20 7946 0958",
		"card 4242 4242 4242 4242":                "card-number 4242 4242 4242 4242",
		"to GB82 WEST 1234 5698 7654 32":          "bank-account GB82 WEST 1234 5698 7654 32",
		"ssn 000-12-3456":                         "social-security-number 000-12-3456",
		"order 4242 4242 4242 4243 on 2026-01-02": "",
		"git@example.com:a/b, example.com/home/x": "",
	} {
		got := ""
		for _, f := range Personal(text) {
			got += f.Rule + " " + text[f.Start:f.End]
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		Redact(ordinary[i%len(ordinary)])
	}
}
