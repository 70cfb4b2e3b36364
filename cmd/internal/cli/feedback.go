package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(feedbackCommand, outcomeCommand, learningCommand) }

func feedbackCommand(a *app) *cobra.Command {
	var req node.FeedbackRequest
	cmd := &cobra.Command{
		Use: "feedback helpful|unhelpful|wrong [ID]", GroupID: groupAgents, Args: cobra.RangeArgs(1, 2),
		Short:     "Say whether an item or a recall helped",
		ValidArgs: []string{"helpful", "unhelpful", "wrong"},
		RunE: func(_ *cobra.Command, args []string) error {
			if req.Verdict = args[0]; len(args) == 2 {
				req.ID = args[1]
			}
			return run(a, api.Feedback, req, a.showCredited)
		},
	}
	cmd.Flags().StringVar(&req.RecallID, "recall", "", "the `ID` of the recall (default: your latest that gave the item)")
	cmd.Flags().StringVar(&req.Reason, "reason", "", "what is wrong")
	return cmd
}

func outcomeCommand(a *app) *cobra.Command {
	var req node.OutcomeRequest
	cmd := &cobra.Command{
		Use: "outcome pass|fail", GroupID: groupAgents, Args: cobra.ExactArgs(1),
		Short:     "Credit a task's result to the recalls that it used, with a lesson",
		Example:   `  kith outcome fail --task "find the retry setting" --lesson "Settings are generated: search the schema, not the source"`,
		ValidArgs: []string{"pass", "fail"},
		RunE: func(_ *cobra.Command, args []string) error {
			req.Result = args[0]
			return run(a, api.Outcome, req, a.showCredited)
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Task, "task", "", "what the task was")
	f.StringVar(&req.Lesson, "lesson", "", "what it taught")
	f.StringSliceVar(&req.Recalls, "recall", nil, "the `ID` of a recall that it used (default: yours since your last outcome)")
	f.StringSliceVar(&req.Used, "used", nil, "the `ID` of an item that it acted on")
	f.StringVar(&req.Thread, "thread", "", "the piece of work that the lesson is part of")
	f.StringVar(&req.Pack, "pack", "", "the lesson's pack (default personal)")
	return cmd
}

func (a *app) showCredited(c node.Credited) {
	a.say("Recorded %s.", count(c.Credited, "vote"))
	if c.Doubted != "" {
		a.say("%s waits for review in `kith inbox`.", a.bold("%s", short(c.Doubted)))
	}
	if c.Lesson != nil {
		a.say("The lesson is %s.", a.bold("%s", short(c.Lesson.ID)))
	}
}

func learningCommand(a *app) *cobra.Command {
	var set node.Learning
	cmd := &cobra.Command{
		Use: "learning", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Show or change how memory learns from use",
		RunE: func(cmd *cobra.Command, _ []string) error {
			var req node.LearningRequest
			if cmd.Flags().Changed("lambda") {
				req.Lambda = &set.Lambda
			}
			if cmd.Flags().Changed("promote-helpful") {
				req.PromoteHelpful = &set.PromoteHelpful
			}
			if cmd.Flags().Changed("dream-when-idle") {
				req.DreamWhenIdle = &set.DreamWhenIdle
			}
			question := "Change these settings on all of your devices?"
			if set.PromoteHelpful {
				question = "Claims in personal that keep helping will reach all of your agents with no review. " + question
			}
			if req != (node.LearningRequest{}) {
				if err := a.confirm("%s", question); err != nil {
					return err
				}
			}
			return run(a, api.SetLearning, req, func(l node.Learning) {
				a.say("lambda           %.2f\npromote-helpful  %s\ndream-when-idle  %s", l.Lambda, l.PromoteHelpful, l.DreamWhenIdle)
			})
		},
	}
	f := cmd.Flags()
	f.Float32Var(&set.Lambda, "lambda", node.DefaultLambda, "how far feedback may scale a score, from 0 to 1")
	f.BoolVar(&set.PromoteHelpful, "promote-helpful", false, "promote the claims in personal that keep helping, by rule")
	f.BoolVar(&set.DreamWhenIdle, "dream-when-idle", true, "dream when the node is idle")
	return cmd
}
