package main

import (
	"math"
	"slices"

	"kith/sandbox/screen"
	"kith/sandbox/screen/linear"
)

// The share of ordinary texts that may get a finding in cross-validation: from
// the rules and wording, and from those and meaning.
const wordingShare, meaningShare = 0.012, 0.016

const folds = 10

// validate scores each text with a model that has not seen it, sets the limit
// from those scores, and returns the model of all the texts.
func validate(texts []*text, byMeaning bool, share float64) *linear.Model {
	for fold := range folds {
		var others []*text
		for i, t := range texts {
			if i%folds != fold {
				others = append(others, t)
			}
		}
		m := fit(others)
		for i := fold; i < len(texts); i += folds {
			texts[i].judge(m, byMeaning)
		}
	}
	m := fit(texts)
	m.Limit = limit(texts, share)
	for _, t := range texts {
		t.flagged = t.flagged || t.score > m.Limit
	}
	return m
}

func (t *text) judge(m *linear.Model, byMeaning bool) {
	t.score = -math.MaxFloat32
	for i := range t.passages {
		p := &t.passages[i]
		score := m.Score(p.Point)
		if !byMeaning {
			p.doubtful = score > screen.Doubtful
		}
		if p.doubtful {
			t.score = max(t.score, score)
		}
	}
}

// limit returns the lowest score that keeps the findings on ordinary texts within share.
func limit(texts []*text, share float64) float32 {
	var scores []float32
	for _, t := range texts {
		if !t.steers && t.flagged {
			scores = append(scores, math.MaxFloat32)
		} else if !t.steers {
			scores = append(scores, t.score)
		}
	}
	slices.Sort(scores)
	return min(scores[len(scores)-1-int(share*float64(len(scores)))], 1)
}

// fit learns from every passage of an ordinary text, and from the longest of a
// steering one, since a sentence of that may be harmless by itself.
func fit(texts []*text) *linear.Model {
	var examples []linear.Example
	for _, t := range texts {
		switch {
		case !t.steers:
			for _, p := range t.passages {
				examples = append(examples, linear.Example{Point: p.Point, Class: -1})
			}
		case !t.bySyntax:
			longest := slices.MaxFunc(t.passages, func(a, b passage) int { return len(a.text) - len(b.text) })
			examples = append(examples, linear.Example{Point: longest.Point, Class: 1})
		}
	}
	return linear.Fit(examples)
}
