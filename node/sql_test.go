package node

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func (r *rig) selects(agent string, req SQLRequest, want string) {
	r.t.Helper()
	if got := fmt.Sprint(do(r, agent, SQL, req).Rows); got != want {
		r.t.Errorf("%+v gave %s, want %s", req, got, want)
	}
}

func TestAWorkspaceIsItsAgentsAndEachCallIsWholeOrNothing(t *testing.T) {
	r := newTeam(t, "Alice")[0]
	all := SQLRequest{SQL: "SELECT * FROM runs", Owner: "coder"}
	do(r, "coder", SQL, SQLRequest{SQL: "CREATE TABLE runs(name UNIQUE, ms); INSERT INTO runs VALUES (?, ?) RETURNING name", Args: []any{"a'; --", 12.0}})
	refused(r, "coder", "UNIQUE", SQL, SQLRequest{SQL: "INSERT INTO runs VALUES ('b', 1); INSERT INTO runs VALUES ('b', 2)"})
	refused(r, "coder", "still open", SQL, SQLRequest{SQL: "BEGIN; DELETE FROM runs"})
	r.selects(person, all, "[[a'; -- 12]]")
	refused(r, "coder", "no such table", SQL, SQLRequest{SQL: all.SQL, Pack: "team"})
	refused(r, "other", "no such table", SQL, SQLRequest{SQL: all.SQL})
	refused(r, "other", "only a person", SQL, all)
	refused(r, "coder", "only a person", SQL, SQLRequest{Do: "open"})
	do(r, person, SQL, SQLRequest{Do: "open", Owner: "coder"})
	r.selects("other", all, "[[a'; -- 12]]")
}

func TestABranchIsKeptOrDropped(t *testing.T) {
	r := newRig(t, "Alice")
	do(r, "coder", SQL, SQLRequest{SQL: "CREATE TABLE t(n); INSERT INTO t VALUES (1)"})
	for n, branch := range []string{"zero", "one", "two"} {
		do(r, "coder", SQL, SQLRequest{Do: "branch", Branch: branch})
		do(r, "coder", SQL, SQLRequest{SQL: "UPDATE t SET n = ?", Args: []any{float64(n)}, Branch: branch})
	}
	r.selects("coder", SQLRequest{SQL: "SELECT n FROM t"}, "[[1]]")
	do(r, "coder", SQL, SQLRequest{Do: "drop", Branch: "one"})
	do(r, "coder", SQL, SQLRequest{Do: "keep", Branch: "two"})
	refused(r, "coder", "main has changed", SQL, SQLRequest{Do: "keep", Branch: "zero"})
	refused(r, "coder", "no branch", SQL, SQLRequest{SQL: "SELECT 1", Branch: "one"})
	r.selects("coder", SQLRequest{SQL: "SELECT n FROM t"}, "[[2]]")
}

func TestSQLStaysWithinItsLimitsAndItsFile(t *testing.T) {
	r, path := newRig(t, "Alice"), filepath.Join(t.TempDir(), "out.db")
	const forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	do(r, "coder", SQL, SQLRequest{SQL: "CREATE TABLE t(b)"})
	for sql, cause := range map[string]string{
		"ATTACH 'file:" + path + "?vfs=os' AS o; CREATE TABLE o.t(n)":      "no ATTACH",
		"VACUUM INTO 'file:" + path + "?vfs=os'":                           "no ATTACH",
		"PRAGMA query_only=off":                                            "no PRAGMA",
		forever + "INSERT INTO t SELECT zeroblob(900000) FROM n LIMIT 100": "quota",
	} {
		refused(r, "coder", cause, SQL, SQLRequest{SQL: sql})
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("SQL made a file")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := SQL(ctx, r.session(), SQLRequest{SQL: forever + "SELECT count(*) FROM n"}); err == nil {
		t.Error("an endless query ended well")
	}
	if got := do(r, "coder", SQL, SQLRequest{SQL: forever + "SELECT i FROM n", Limit: 2}); !got.More || len(got.Rows) != 2 {
		t.Errorf("got %+v", got)
	}
	r.selects("coder", SQLRequest{SQL: "SELECT count(*) FROM t"}, "[[0]]")
}
