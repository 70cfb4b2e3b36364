package dream

import "testing"

func TestOnlyTheSameClaimHasTheSameGist(t *testing.T) {
	for _, pair := range [][2]string{
		{"The limit is 100", "The limit is 1000"}, {"Use version 1.5", "Use version 15"}, {"The offset is -5", "The offset is 5"},
		{"Dana owns billing", "Dan owns billing"}, {"Dana reports to Lee", "Lee reports to Dana"},
		{"Retries are safe", "Retries are not safe"}, {"You can retry", "You can't retry"}, {"x == y", "x != y"},
		{"Pass -r", "Pass -R"}, {"It takes 5 Mb", "It takes 5 MB"}, {"Use C", "Use C++"}, {"It works", "It works?"},
		{"Choose plan A", "Choose plan"}, {"可以重试", "不可以重试"}, {"Edit Makefile.am", "Edit makefile.am"},
		{"The link carries 40 Mbps", "The link carries 40 MBps"},
	} {
		if Gist(pair[0], 0) == Gist(pair[1], 0) {
			t.Errorf("%q would be merged with %q", pair[0], pair[1])
		}
	}
	const week = 7 * 24 * 3600 * 1000
	if Gist("I am on call this week", 0) == Gist("I am on call this week", week) {
		t.Error("two weeks would be merged")
	}
	if Gist("The cache  lives in Redis.", 0) != Gist("cache lives in redis", week) {
		t.Error("one claim has two gists")
	}
}

func TestLikelyConflicts(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Sessions expire after 30 minutes", "Sessions expire after 45 minutes"}: true,
		{"Retries are safe here", "Retries are not safe here"}:                   true,
		{"We deploy on Tuesday", "We deploy on Thursday"}:                        true,
		{"Dana owns billing", "Dana owns search"}:                                false,
		{"Dana is on call in March", "Dana is on call in June"}:                  false,
		{"The backup failed on 2030-01-02", "The backup failed on 2030-02-03"}:   false,
		{"Shard 1 has 4 nodes", "Shard 2 has 6 nodes"}:                           false,
	} {
		if Conflict(pair[0], pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestAQuotationIsFoundInAnyScript(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"The customer lives on the hill road", "Note: customer lives on the Hill"}: true,
		{"我们下周迁移数据库到新集群", "摘要：迁移数据库…"}:                                              true,
		{"The customer lives on the hill road", "The customer needs a van"}:         false,
	} {
		if NewText(pair[0]).QuotedBy(pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}
