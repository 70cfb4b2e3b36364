package node

import "context"

// maxProblems bounds the list in a report.
const maxProblems = 100

// Verified says what was checked, and what is wrong.
type Verified struct {
	OK       bool     `json:"ok"`
	Entries  int      `json:"entries"`
	Items    int      `json:"items"`
	Problems []string `json:"problems"`
	// Warnings tell of copied homes. Their logs are sound, so OK stays set.
	Warnings []Warning `json:"warnings"`
}

// Verify checks every chain, signature and text that this device holds.
func Verify(ctx context.Context, s *Session, _ struct{}) (Verified, error) {
	out := Verified{Problems: []string{}}
	audit, err := s.view.Verify(ctx, func(problem error) {
		if len(out.Problems) < maxProblems {
			out.Problems = append(out.Problems, problem.Error())
		}
	})
	out.OK, out.Entries, out.Items = len(out.Problems) == 0, audit.Entries, audit.Bodies
	if out.Warnings = []Warning{}; err == nil && out.OK {
		out.Warnings, err = s.forkWarnings()
	}
	return out, err
}
