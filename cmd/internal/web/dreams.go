package web

import (
	"errors"
	"fmt"

	"kith/cmd/internal/words"
	"kith/node"
)

func init() {
	page("/dreams", func(v *visit) (view, error) {
		log, logErr := call(v, node.DreamLog, node.ListRequest{Limit: pageSize})
		settings, err := call(v, node.SetLearning, node.LearningRequest{})
		return view{"Dreams", "dreams", "dreams", pair(log, settings)}, errors.Join(logErr, err)
	})
	act("/dream", func(v *visit) (outcome, error) {
		dreamt, err := call(v, node.Dream, node.DreamRequest{})
		changes := 0
		for _, n := range dreamt.Counts {
			changes += n
		}
		return outcome{Say: fmt.Sprintf("It looked at %s, and made %s.", words.Count(dreamt.Looked, "item"), words.Count(changes, "change"))}, err
	})
	act("/dream/undo", does(node.UndoDream, "Undone. No later dream does the same again.", func(v *visit) node.UndoRequest {
		return node.UndoRequest{IDs: []string{v.field("id")}}
	}))
	act("/dream/idle", does(node.SetLearning, "The setting has changed.", func(v *visit) node.LearningRequest {
		return node.LearningRequest{DreamWhenIdle: new(v.field("idle") == "on")}
	}))
}
