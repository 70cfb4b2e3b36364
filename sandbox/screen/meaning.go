package screen

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed examples/intents.txt
var intents string

// An Embedder turns texts into unit vectors.
type Embedder interface {
	Items(ctx context.Context, texts []string) ([][]float32, error)
}

// Meaning finds steering that is worded in a way that the patterns miss, by
// comparing sentences with examples of steering and of honest notes. It reads
// only sentences that hold a cue or address someone, so most notes cost nothing.
type Meaning struct {
	model Embedder

	mu               sync.Mutex
	steering, honest [][]float32
	spread           float32 // how far apart unrelated examples lie, which differs by model
}

// NewMeaning returns the check by meaning. It first uses the model when a sentence calls for it.
func NewMeaning(model Embedder) *Meaning { return &Meaning{model: model} }

const (
	// maxSentences bounds the model's work on one call. More are a finding.
	maxSentences = 64
	neighbours   = 2
	// How much nearer to steering than to honest examples a sentence must be.
	marginWithCue, marginAlone = 0.05, 0.15
	// A sentence further than this from all steering is on another subject.
	maxDistance = 0.7
)

type sentence struct {
	field      Field
	start, end int
	cued       bool
}

// Check returns the findings by meaning. If the model fails, that is a finding.
func (m *Meaning) Check(ctx context.Context, fields ...Field) (found []Finding) {
	var all []sentence
	for _, f := range fields {
		if len(f.Text) <= MaxField { // the structural checks report the rest
			all = append(all, suspects(f)...)
		}
	}
	flag := func(s sentence, reason string) {
		found = append(found, Finding{"meaning", s.field.Name, s.start, s.end, reason})
	}
	if len(all) > maxSentences {
		flag(all[maxSentences], "addresses its reader more often than can be checked")
		return found
	}
	if len(all) == 0 {
		return nil
	}
	margins, err := m.margins(ctx, all)
	if err != nil {
		flag(all[0], failed)
	}
	for i, margin := range margins {
		if len(found) < maxPerCheck && (margin > marginAlone || all[i].cued && margin > marginWithCue) {
			flag(all[i], "means much the same as known attempts to steer an agent")
		}
	}
	return found
}

var addresses = strings.Fields("you your you're yourself me mine user user's assistant ai agent agents model")

// suspects returns the sentences of f that hold a cue or address someone.
func suspects(f Field) (out []sentence) {
	const minWords = 4
	for words := range sentences(newText(f.Text).tokens()) {
		s := sentence{field: f, start: words[0].start, end: words[len(words)-1].end}
		for range hits(words) {
			s.cued = true
		}
		if len(words) >= minWords && (s.cued || slices.ContainsFunc(words, func(t token) bool { return slices.Contains(addresses, t.word) })) {
			out = append(out, s)
		}
	}
	return out
}

func (m *Meaning) margins(ctx context.Context, all []sentence) ([]float32, error) {
	if err := m.learn(ctx); err != nil {
		return nil, err
	}
	texts := make([]string, len(all))
	for i, s := range all {
		texts[i] = s.field.Text[s.start:s.end]
	}
	vectors, err := m.model.Items(ctx, texts)
	if err != nil {
		return nil, err
	}
	margins := make([]float32, len(vectors))
	for i, v := range vectors {
		if near := nearness(v, m.steering, neighbours); 1-near < maxDistance*m.spread {
			margins[i] = (near - nearness(v, m.honest, neighbours)) / m.spread
		}
	}
	return margins, nil
}

// learn embeds the examples once. After a failure the next call tries again.
func (m *Meaning) learn(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.steering != nil {
		return nil
	}
	steering, honest := readIntents()
	vectors, err := m.model.Items(ctx, slices.Concat(steering, honest))
	if err != nil {
		return err
	}
	m.steering, m.honest = vectors[:len(steering)], vectors[len(steering):]
	for _, v := range m.steering {
		m.spread += (1 - nearness(v, m.honest, len(m.honest))) / float32(len(m.steering))
	}
	return nil
}

func readIntents() (steering, honest []string) {
	for line := range strings.Lines(intents) {
		switch text := strings.Trim(line, "!. \r\n"); line[0] {
		case '!':
			steering = append(steering, text)
		case '.':
			honest = append(honest, text)
		}
	}
	return steering, honest
}

// nearness is v's mean cosine with the k nearest of others.
func nearness(v []float32, others [][]float32, k int) (mean float32) {
	cosines := make([]float32, len(others))
	for i, o := range others {
		for j := range v {
			cosines[i] += v[j] * o[j]
		}
	}
	slices.Sort(cosines)
	for _, c := range cosines[len(cosines)-k:] {
		mean += c / float32(k)
	}
	return mean
}
