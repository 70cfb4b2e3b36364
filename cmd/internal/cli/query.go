package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() {
	register(queryCommand)
	register(rulesCommand)
}

func queryCommand(a *app) *cobra.Command {
	var req node.QueryRequest
	cmd := &cobra.Command{
		Use: "query DATALOG", GroupID: groupMemory, Args: cobra.MinimumNArgs(1),
		Short: "Ask the knowledge graph a question in Datalog",
		Long:  "Ask the knowledge graph a question in Datalog. Rules of your own may come before it, each with a full stop.\n\n" + node.Predicates,
		Example: `  kith query 'relation(X, "depends_on", "billing service")'
  kith query 'cites(Id, Gone), state(Gone, "retracted"), text(Id, Text)' --explain`,
		RunE: func(_ *cobra.Command, args []string) error {
			req.Query = strings.Join(args, " ")
			return run(a, api.Query, req, a.showAnswer)
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Pack, "pack", "", "only this pack's items and rules")
	f.IntVar(&req.Limit, "limit", node.DefaultRows, "the most rows")
	f.BoolVar(&req.Explain, "explain", false, "show the rules and premises behind the first rows")
	return cmd
}

func (a *app) showAnswer(answer node.Answer) {
	switch {
	case len(answer.Rows) == 0:
		a.say("Nothing matches.")
	case len(answer.Columns) == 0:
		a.say("That holds.")
	default:
		rows := make([][]any, len(answer.Rows))
		for i, row := range answer.Rows {
			for _, column := range answer.Columns {
				rows[i] = append(rows[i], row[column])
			}
		}
		a.showRows(answer.Columns, rows, answer.More)
	}
	a.showDerivations(answer.Derivations)
}

// showRows prints a table whose values cannot pass for further cells or lines.
func (a *app) showRows(columns []string, rows [][]any, more bool) {
	const widest = 40
	cells, widths := [][]string{nil}, make([]int, len(columns))
	for _, column := range columns {
		cells[0] = append(cells[0], cell(column))
	}
	for _, row := range rows {
		line := make([]string, len(row))
		for i, v := range row {
			line[i] = cell(v)
		}
		cells = append(cells, line)
	}
	for _, line := range cells {
		for i, text := range line[:len(line)-1] {
			widths[i] = min(max(widths[i], len([]rune(text))), widest)
		}
	}
	for n, line := range cells {
		for i := range line {
			line[i] = fmt.Sprintf("%-*s", widths[i], line[i])
		}
		if text := strings.Join(line, " │ "); n == 0 {
			a.say("%s", a.bold("%s", text))
		} else {
			a.say("%s", text)
		}
	}
	if more {
		a.say("%s", a.dim("There are more rows. Narrow the question, or raise --limit."))
	}
}

func cell(v any) string {
	switch v := v.(type) {
	case nil:
		return "NULL"
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strings.ReplaceAll(oneLine(fmt.Sprint(v)), "│", "|")
}

func (a *app) showDerivations(derivations []node.Derivation) {
	for _, d := range derivations {
		a.say("")
		for _, step := range d {
			indent := strings.Repeat("  ", step.Depth)
			switch {
			case step.Absent:
				a.say("%snot %s", indent, step.Fact)
			case step.StatedBy != nil:
				a.say("%s%s  %s", indent, step.Fact, a.dim("stated by %s", strings.Join(step.StatedBy, ", ")))
			default:
				a.say("%s%s", indent, step.Fact)
			}
			if step.Rule != "" {
				a.say("%s  %s", indent, a.dim("by %s: %s", strings.TrimSpace("rule "+step.RuleID), strings.Join(strings.Fields(step.Rule), " ")))
			}
		}
	}
}

func rulesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "rules", GroupID: groupMemory, Args: cobra.NoArgs,
		Short: "List the rules that tag, infer and restrict",
		Example: `  kith remember --kind rule 'tag(Id, "financial") :- from_folder(Id, "finance").'
  kith promote ID --wisdom`,
		RunE: func(*cobra.Command, []string) error {
			return run(a, api.Rules, struct{}{}, func(list node.RuleList) {
				if a.cards(list.Items); len(list.Items) == 0 {
					a.say("No rule is in force. `kith rules --help` shows how to make one.")
				}
				for _, problem := range list.Problems {
					a.say("\n%s", a.warn("! %s", oneLine(problem)))
				}
			})
		},
	}
}
