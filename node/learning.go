package node

import (
	"context"
	"slices"
	"strconv"

	"kith/node/replica"
)

// DefaultLambda is how far utility may scale a score, up or down.
const DefaultLambda = 0.5

// The topics of the person's choices about learning.
const (
	lambdaTopic = "learning/lambda"
	ruleTopic   = "learning/promote-helpful"
	idleTopic   = "learning/dream-when-idle"
)

func lambdaOf(v *replica.View) float32 {
	if chosen := v.Choice(lambdaTopic); len(chosen) > 0 {
		if lambda, err := strconv.ParseFloat(chosen[0], 32); err == nil {
			return float32(lambda)
		}
	}
	return DefaultLambda
}

// Of concurrent choices, the one that does less by itself wins.
func promotesHelpful(v *replica.View) bool {
	return slices.Equal(slices.Compact(v.Choice(ruleTopic)), []string{"true"})
}

func dreamsWhenIdle(v *replica.View) bool { return !slices.Contains(v.Choice(idleTopic), "false") }

// LearningRequest changes the settings that are not nil.
type LearningRequest struct {
	Lambda         *float32 `json:"lambda,omitempty"`
	PromoteHelpful *bool    `json:"promote_helpful,omitempty"`
	DreamWhenIdle  *bool    `json:"dream_when_idle,omitempty"`
}

// Learning holds the settings, which all of the person's devices share.
type Learning struct {
	Lambda float32 `json:"lambda"`
	// PromoteHelpful is the standing rule that promotes helpful claims in personal.
	PromoteHelpful bool `json:"promote_helpful"`
	DreamWhenIdle  bool `json:"dream_when_idle"`
}

// SetLearning changes how the node learns, and returns the settings.
func SetLearning(_ context.Context, s *Session, req LearningRequest) (Learning, error) {
	chosen := map[string]string{}
	if req.Lambda != nil {
		if !(*req.Lambda >= 0 && *req.Lambda <= 1) {
			return Learning{}, Usage.Errorf("lambda runs from 0, which ignores feedback, to 1")
		}
		chosen[lambdaTopic] = strconv.FormatFloat(float64(*req.Lambda), 'f', 2, 32)
	}
	for topic, on := range map[string]*bool{ruleTopic: req.PromoteHelpful, idleTopic: req.DreamWhenIdle} {
		if on != nil {
			chosen[topic] = strconv.FormatBool(*on)
		}
	}
	if len(chosen) > 0 {
		if err := s.needsPerson("change a setting"); err != nil {
			return Learning{}, err
		}
		err := s.update(func(tx *replica.Tx) error {
			for topic, value := range chosen {
				if err := tx.Choose(topic, value, s.via); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return Learning{}, err
		}
	}
	return Learning{lambdaOf(s.view), promotesHelpful(s.view), dreamsWhenIdle(s.view)}, nil
}
