package recall

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTokensCountDenseTextHigher(t *testing.T) {
	perByte := func(s string) float64 { return float64(Tokens(s)) / float64(len(s)) }
	prose := perByte("the release went out on Friday without trouble")
	for _, dense := range []string{"9fceb02d0ae598e95dc970b74767f19372d61af8", "我们下周迁移数据库到新集群", "if(a[i]!=b[j]){i++;}", "🚀🚀"} {
		if got := perByte(dense); got <= prose || prose < 0.25 {
			t.Errorf("%q costs %.2f a byte, and prose %.2f", dense, got, prose)
		}
	}
}

func TestExcerptKeepsTheMatch(t *testing.T) {
	for _, c := range []struct{ padding, needle, query string }{
		{"Nothing of note happened here. ", "The vault opens with the brass key. ", "how do I open the vault"},
		{"这里没有什么特别的事情", "数据库在新集群", "数据库"},
		{"word ", "E4521 ", "E4521"},
	} {
		for _, before := range []int{0, 3, 100, 200} {
			text := strings.Repeat(c.padding, before) + c.needle + strings.Repeat(c.padding, 200-before)
			got := Excerpt(text, c.query, 200)
			if !strings.Contains(got, strings.TrimSpace(c.needle)) || len(got) > 200+2*len("…") || !utf8.ValidString(got) || !strings.Contains(got, "…") {
				t.Errorf("%q after %d: %q", c.query, before, got)
			}
		}
	}
}
