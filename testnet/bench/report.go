package main

import (
	"fmt"
	"math"
	"runtime"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// bytesPerToken is the usual estimate for English.
const bytesPerToken = 4

func report(results []result) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	table(&b, "Quality", qualityRows(results), "system", "notes, recall@10", "LoCoMo, recall@10", "tokens an answer (notes)", "unrelated questions with no result")
	table(&b, "Speed", speedRows(results), "system", "items", "search ms, median / p95", "write ms, median / p95",
		"load, items/s", "with embedding, items/s", "cold start, ms", "memory MB, serving / peak")
	table(&b, "Targets", targetRows(results), "figure", "target", "measured", "")
	b.WriteString("\n")
	for _, r := range results {
		for _, note := range r.notes {
			fmt.Fprintf(&b, "- %s\n", note)
		}
	}
	return b.String()
}

func table(b *strings.Builder, title string, rows [][]string, heads ...string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(b, "\n### %s\n\n| %s |\n|%s\n", title, strings.Join(heads, " | "), strings.Repeat("---|", len(heads)))
	for _, row := range rows {
		fmt.Fprintf(b, "| %s |\n", strings.Join(row, " | "))
	}
}

// number shows three digits or the whole part, and a dash for what was not measured.
func number(v float64) string {
	if math.IsNaN(v) {
		return "-"
	}
	digits := 0
	for limit := 100.0; math.Abs(v) < limit && digits < 3 && v != math.Trunc(v); limit /= 10 {
		digits++
	}
	return message.NewPrinter(language.English).Sprintf("%.*f", digits, v)
}

func qualityRows(results []result) (rows [][]string) {
	for _, r := range results {
		row := func(name string, notes, chat score) {
			if notes.questions+chat.questions > 0 {
				rows = append(rows, []string{name, number(notes.recall()), number(chat.recall()),
					number(math.Round(float64(notes.bytes) / bytesPerToken / float64(notes.questions))), fmt.Sprintf("%d of %d", notes.silent, notes.unrelated)})
			}
		}
		notes, chat := r.quality["notes"], r.quality["LoCoMo"]
		row(r.name, notes.ten, chat.ten)
		row(r.name+", with its cut-off", notes.cutOff, chat.cutOff)
	}
	return rows
}

func speedRows(results []result) (rows [][]string) {
	pair := func(a, b float64) string { return number(a) + " / " + number(b) }
	for _, r := range results {
		for _, s := range r.steps {
			loaded, embedded := number(s.loaded), "-"
			if r.meaning {
				embedded = number(s.settled)
			}
			rows = append(rows, []string{r.name, number(float64(s.size)), pair(s.search.at(50), s.search.at(95)), pair(s.write.at(50), s.write.at(95)),
				loaded, embedded, number(float64(s.coldStart.Milliseconds())), pair(s.memory.resident, s.memory.peak)})
		}
	}
	return rows
}
