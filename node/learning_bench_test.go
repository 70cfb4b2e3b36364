package node

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"kith/node/embed"
	"kith/node/recall"
)

// These workloads are synthetic. Run them with -benchtime 1x.
var (
	learningSeed = flag.Uint64("learning.seed", 3, "the seed of the learning benchmarks; utility was tuned on seed 1")
	// By words alone the cut-off leaves many paraphrases with no result, and so no ranking to judge.
	learningModel = flag.String("learning.model", "", "an embedding model for BenchmarkUtility, which may be downloaded; without one it lifts the cut-off")
)

func (r *rig) embedAll() {
	model, err := embed.Open(r.t.Context(), embed.Spec{Model: *learningModel})
	r.must(err)
	r.must(r.index.SetEmbedder(model))
	for poll := time.Tick(10 * time.Millisecond); r.index.Progress().Pending > 0; <-poll {
		r.must(r.index.Progress().Err)
	}
}

var (
	components = strings.Fields("billing search checkout inventory mailer gateway scheduler importer renderer ledger notifier uploader")
	// Each fault has several wordings, of which a memory uses the first.
	faults = [][]string{
		{"times out", "is timing out", "hits a timeout and hangs", "takes too long and times out"},
		{"leaks memory", "keeps growing in memory", "runs out of memory", "has a leak"},
		{"drops connections", "loses its connection", "has connections reset", "keeps dropping clients"},
		{"fails to start", "will not start", "crashes on starting", "is failing at boot"},
		{"returns stale data", "serves old data", "gives stale answers", "has data that is out of date"},
	}
	remedies = []string{
		"restart the pods", "roll back the last release", "clear the shared cache", "raise the pool size", "rotate the credentials",
		"rebuild the image from scratch", "fail over to the replica", "turn off the feature flag and wait",
	}
	askings = []string{"the %s service %s, what should I do?", "%s %s", "how do we fix it when %s %s?", "help: %s %s again in production", "alert says %s %s"}
)

func oneOf[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

// A trouble has four memories that match it alike, of which one works.
type trouble struct {
	component string
	fault     []string
	memories  []string
	useful    int
}

func (tr *trouble) ask(random *rand.Rand) string {
	return fmt.Sprintf(oneOf(random, askings), tr.component, oneOf(random, tr.fault))
}

func newTroubles(r *rig, random *rand.Rand) (troubles []*trouble) {
	for _, component := range components {
		for _, fault := range faults {
			tr := &trouble{component: component, fault: fault, useful: random.IntN(4)}
			for _, n := range random.Perm(len(remedies))[:4] {
				tr.memories = append(tr.memories, r.claims("coder", fmt.Sprintf("When %s %s, %s", component, fault[0], remedies[n])))
			}
			troubles = append(troubles, tr)
		}
	}
	return troubles
}

// round meets each trouble once. The agent tries the first results until one works, and a fifth of its reports are wrong.
func round(r *rig, random *rand.Rand, troubles []*trouble, tries int) {
	for _, tr := range troubles {
		recalled := do(r, "coder", Recall, RecallRequest{Query: tr.ask(random), AllRanks: *learningModel == ""})
		for _, it := range recalled.Results[:min(len(recalled.Results), tries)] {
			works, verdict := it.ID == tr.memories[tr.useful], "unhelpful"
			if works == (random.IntN(5) > 0) {
				verdict = "helpful"
			}
			if do(r, "coder", Feedback, FeedbackRequest{Verdict: verdict, ID: it.ID, RecallID: recalled.RecallID}); works {
				break
			}
		}
	}
	r.wait(day)
}

// topError is the share of fresh wordings whose first result is not the one that works.
func topError(r *rig, random *rand.Rand, troubles []*trouble) float64 {
	const askings = 5
	missed := 0
	for _, tr := range troubles {
		for range askings {
			if got := do(r, "coder", Recall, RecallRequest{Query: tr.ask(random), AllRanks: *learningModel == "", Limit: 1}).Results; len(got) == 0 || got[0].ID != tr.memories[tr.useful] {
				missed++
			}
		}
	}
	return float64(missed) / float64(askings*len(troubles))
}

// BenchmarkUtility reports the top-1 error with no feedback, after five and ten
// rounds, just after every useful memory has changed, and five and ten rounds later.
func BenchmarkUtility(b *testing.B) {
	const seeds = 3
	for _, tries := range []int{1, 3} {
		b.Run(fmt.Sprint("tries=", tries), func(b *testing.B) {
			sums := map[string]float64{}
			for seed := range uint64(seeds) {
				r, random := newRig(b, "alice"), rand.New(rand.NewPCG(*learningSeed, seed))
				troubles := newTroubles(r, random)
				if *learningModel != "" {
					r.embedAll()
				}
				after := func(rounds int, name string) {
					for range rounds {
						round(r, random, troubles, tries)
					}
					sums[name] += topError(r, random, troubles) / seeds
				}
				after(0, "a-none")
				after(5, "b-round5")
				after(5, "c-round10")
				for _, tr := range troubles {
					tr.useful = (tr.useful + 1 + random.IntN(3)) % 4
				}
				after(0, "d-changed")
				after(5, "e-changed+5")
				after(5, "f-changed+10")
			}
			for name, sum := range sums {
				b.ReportMetric(sum, name)
			}
		})
	}
}

var (
	// Each aspect is worded one way in a decision, and another in the question about it.
	aspects = [][2]string{
		{"queue", "queues"}, {"retry policy", "retrying"}, {"storage format", "stored format"}, {"log level", "logging"}, {"cache", "caching"},
		{"deployment target", "deploying"}, {"test runner", "running tests"}, {"rate limit", "limiting rates"}, {"schema", "schemas"}, {"owner", "owners"},
	}
	options   = strings.Fields("alder birch cedar elm fir hazel juniper larch maple oak pine rowan")
	sightings = []string{
		"Read the %[2]s code of %[1]s; it mentions %[3]s", "The %[1]s %[2]s test passed with %[3]s", "Someone asked whether %[3]s suits the %[2]s of %[1]s",
	}
	questions = []string{"what did we decide about %[2]s for %[1]s?", "I am about to change %[2]s in %[1]s", "%[1]s %[2]s: which one did we choose, and why?"}
)

// longTask writes 500 steps, a fifth of them decisions, each on a subject of its
// own. It returns them, and a question about the decision at step 124.
func longTask(r *rig, random *rand.Rand) (steps []Item, question string) {
	subjects := random.Perm(len(components) * len(aspects))
	for step := 1; step <= 500; step++ {
		component, aspect := oneOf(random, components), oneOf(random, aspects)
		req := RememberRequest{Thread: "task", Text: fmt.Sprintf(oneOf(random, sightings), component, aspect[0], oneOf(random, options))}
		if step%5 == 4 {
			component, aspect = components[subjects[step/5]/len(aspects)], aspects[subjects[step/5]%len(aspects)]
			req.Kind, req.Text = "decision", fmt.Sprintf("Use %s as the %s of %s", oneOf(random, options), aspect[0], component)
			req.Why = oneOf(random, options) + " was slower"
		}
		if steps = append(steps, do(r, "coder", Remember, req)); step == 124 {
			question = fmt.Sprintf(oneOf(random, questions), component, aspect[1])
		}
	}
	return steps, question
}

// BenchmarkLongTask reports how often 1,000 tokens hold the decision of step 124, by each way to choose them.
func BenchmarkLongTask(b *testing.B) {
	const trials, budget = 100, 1000
	within := func(items []Item) []Item {
		room := budget
		for i := range items {
			if room -= recall.Tokens(items[i].Text + items[i].Why); room < 0 {
				return items[:i]
			}
		}
		return items
	}
	found := map[string]float64{}
	for trial := range uint64(trials) {
		r, random := newRig(b, "alice"), rand.New(rand.NewPCG(*learningSeed, trial))
		steps, question := longTask(r, random)
		wanted, shuffled := steps[123], slices.Clone(steps)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		slices.Reverse(steps)
		for name, items := range map[string][]Item{
			"a-no-recall":   within(steps), // the agent has only its latest steps
			"b-random":      within(shuffled),
			"c-brief":       do(r, "coder", Brief, BriefRequest{Thread: "task", Budget: budget}).Decisions,
			"d-brief+query": do(r, "coder", Brief, BriefRequest{Thread: "task", Budget: budget, Query: question}).Decisions,
			"e-recall":      do(r, "coder", Recall, RecallRequest{Query: question, Budget: budget}).Results,
			"f-oracle":      within([]Item{wanted}),
		} {
			if found[name] += 0; slices.ContainsFunc(items, func(it Item) bool { return it.ID == wanted.ID }) {
				found[name]++
			}
		}
	}
	for name, n := range found {
		b.ReportMetric(n/trials, name)
	}
}
