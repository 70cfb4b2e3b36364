package dream

import (
	"cmp"
	"slices"
	"strings"

	"kith/node/recall"
	"kith/ontology"
)

// SkillKey begins the key of a skill that a dream proposes.
const SkillKey = "skill: "

const (
	maxLessons = 8    // in one skill
	maxLesson  = 2000 // bytes of each
)

// Subjects groups lessons, given oldest first. One joins a group if it is in the
// thread of the group's first, or shares much of its words and occasion.
func Subjects(lessons []Note) (groups [][]Note) {
	var topics [][]string
	for _, l := range lessons {
		terms, joined := recall.Terms(l.Text+"\n"+Occasion(l.Item)), false
		for i := 0; i < len(groups) && !joined; i++ {
			shared := len(slices.DeleteFunc(slices.Clone(terms), func(t string) bool { return !slices.Contains(topics[i], t) }))
			alike := shared >= 2 && 3*shared >= min(len(terms), len(topics[i])) || l.Thread != "" && l.Thread == groups[i][0].Thread
			if joined = alike && len(groups[i]) < maxLessons; joined {
				groups[i] = append(groups[i], l)
			}
		}
		if !joined {
			groups, topics = append(groups, []Note{l}), append(topics, terms)
		}
	}
	return groups
}

// Occasion is the task or query that taught a lesson, if it says.
func Occasion(l *ontology.Item) string {
	for _, result := range []string{"Passed: ", "Failed: "} {
		if task, ok := strings.CutPrefix(l.Why, result); ok {
			return task
		}
	}
	return ""
}

// Skill sets out the lessons of one subject as a procedure. Its key comes from
// the first, so a later version supersedes this one.
func Skill(lessons []Note) ontology.Item {
	subject := func(l Note) string { return cmp.Or(Occasion(l.Item), l.Thread, l.Text) }
	it := ontology.Item{Kind: ontology.Procedure, Key: SkillKey + strings.TrimSuffix(clip(subject(lessons[0]), 60), "…")}
	var lines, subjects []string
	for _, l := range lessons {
		it.Evidence, it.At = append(it.Evidence, l.ID), max(it.At, l.At)
		lines = append(lines, "- "+clip(l.Text, maxLesson))
		if s := clip(subject(l), 120); !slices.Contains(subjects, s) {
			subjects = append(subjects, s)
		}
	}
	it.Text, it.Why = strings.Join(lines, "\n"), "Use it for work such as: "+strings.Join(subjects, "; ")
	return it
}
