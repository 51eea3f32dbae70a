package gitbus

import (
	"context"
	"io"

	"gitnova/gitbus/internal/validate"
)

// A PushReport is the result of validating one update of the guarded branch.
type PushReport struct {
	Ref string
	// Commits is the number of validated commits.
	Commits int
	// ByPusher and BySignature report how the authors were authenticated. If both
	// are false, the author of each commit is unverified.
	ByPusher, BySignature bool
	// Findings is in commit order.
	Findings []Finding
}

// Failures returns the number of findings that reject the push.
func (r *PushReport) Failures() int { return countFailures(r.Findings) }

// PreReceive implements the pre-receive hook of the repository in dir, whose config
// must set nova.guard.branch, and nova.guard.kind to "bus". It reads the hook's input
// and validates each commit that the push adds to that branch; other refs are accepted.
// The caller must reject the push if there is an error or a report with failures.
func PreReceive(ctx context.Context, dir string, input io.Reader) ([]PushReport, error) {
	results, err := validate.PreReceive(ctx, dir, input)
	var reports []PushReport
	for _, result := range results {
		reports = append(reports, PushReport{
			Ref: result.Ref, Commits: result.Commits, ByPusher: result.ByPusher, BySignature: result.BySignature,
			Findings: convertFindings(result.Findings),
		})
	}
	return reports, convertError(err, "")
}
