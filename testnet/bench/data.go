package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed testdata/notes/*/*.jsonl
var notes embed.FS

// An item is a line of kith's import format.
type item struct {
	Ref     string    `json:"ref"`
	Text    string    `json:"text"`
	At      time.Time `json:"at,omitzero"`
	Thread  string    `json:"thread,omitempty"`
	Speaker string    `json:"speaker,omitempty"`
}

// flat gives a peer, which has no fields for them, the speaker and date that kith gets.
func (it item) flat() string {
	if it.Speaker == "" {
		return it.Text
	}
	return fmt.Sprintf("%s: %s (%s)", it.Speaker, it.Text, it.At.Format("2 January 2006"))
}

type question struct {
	Question string
	Evidence []string
}

// A collection is what goes into one store, and what is asked of it.
type collection struct {
	items                []item
	questions, unrelated []question
}

// Every item's ref has one shape, so that it can be found in any system's answer.
var refPattern = regexp.MustCompile(`\bk\d{8}\b`)

func ref(n int) string { return fmt.Sprintf("k%08d", n) }

// refs lists the items that an answer names, in its order.
func refs(answer string) (found []string) {
	for _, r := range refPattern.FindAllString(answer, -1) {
		if !slices.Contains(found, r) {
			found = append(found, r)
		}
	}
	return found
}

// readSet reads each NAME.turns.jsonl that matches dirs, with its questions.
func readSet(fsys fs.FS, dirs string) (set []collection, err error) {
	files, _ := fs.Glob(fsys, dirs+"*.turns.jsonl")
	if len(files) == 0 {
		return nil, fmt.Errorf("no NAME.turns.jsonl in %v", fsys)
	}
	for _, file := range files {
		var c collection
		name := strings.TrimSuffix(file, "turns.jsonl")
		if c.items, err = readLines[item](fsys, file); err != nil {
			return nil, err
		}
		if c.questions, err = readLines[question](fsys, name+"questions.jsonl"); err != nil {
			return nil, err
		}
		if c.unrelated, err = readLines[question](fsys, name+"unrelated.jsonl"); err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		renamed := map[string]string{}
		for i := range c.items {
			renamed[c.items[i].Ref], c.items[i].Ref = ref(i), ref(i)
		}
		for _, q := range c.questions {
			for i, old := range q.Evidence {
				if q.Evidence[i] = renamed[old]; q.Evidence[i] == "" {
					return nil, fmt.Errorf("%s has no item %q", file, old)
				}
			}
		}
		set = append(set, c)
	}
	return set, nil
}

func readLines[T any](fsys fs.FS, name string) (all []T, err error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(data)) {
		var v T
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, v)
	}
	return all, nil
}

func writeLines[T any](path string, values []T) error {
	var data []byte
	for _, v := range values {
		line, err := json.Marshal(v)
		if err != nil {
			return err
		}
		data = append(append(data, line...), '\n')
	}
	return os.WriteFile(path, data, 0o600)
}

// A workload is any number of made-up notes, and real questions to time on them.
type workload struct {
	words     []string // as often as the notes use them
	questions []string
}

// One note is planted among the made-up ones, to be found by a question that shares no word with it.
const (
	planted         = 7
	plantedText     = "Signup emails fail: SES is still in sandbox mode"
	plantedQuestion = "outgoing mail is being rejected"
)

func newWorkload(set []collection) (w workload) {
	word := regexp.MustCompile(`\b[a-z]+\b`)
	for _, c := range set {
		for _, it := range c.items {
			w.words = append(w.words, word.FindAllString(strings.ToLower(it.Text), -1)...)
		}
		for _, q := range c.questions {
			w.questions = append(w.questions, q.Question)
		}
	}
	return w
}

// item is the same for each n in every run: 8 to 16 words, and in one note of four a
// number, which gives the vocabulary its long tail.
func (w workload) item(n int) item {
	if n == planted {
		return item{Ref: ref(n), Text: plantedText}
	}
	rng := rand.New(rand.NewPCG(uint64(n), 0x6b697468))
	words := make([]string, 8+rng.IntN(9))
	for i := range words {
		words[i] = w.words[rng.IntN(len(w.words))]
	}
	if rng.IntN(4) == 0 {
		words[rng.IntN(len(words))] = fmt.Sprint(rng.IntN(1_000_000))
	}
	return item{Ref: ref(n), Text: strings.Join(words, " ")}
}

func (w workload) items(from, to int) (items []item) {
	for n := from; n < to; n++ {
		items = append(items, w.item(n))
	}
	return items
}
