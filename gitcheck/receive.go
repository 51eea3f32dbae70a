package gitcheck

import (
	"context"
	"io"

	"gitnova/internal/git/receive"
)

// A PushReport is the result for one update of the guarded branch.
type PushReport struct {
	GateReport
	Ref string
	// Deleted is true if the push deletes the branch. No check runs, and the update
	// fails: a recreated branch would have no base, so its own .novaconfig would apply.
	Deleted bool
}

// Passed reports whether the update is accepted.
func (r PushReport) Passed() bool { return !r.Deleted && r.GateReport.Passed() }

// PreReceive is [Gate] for the pre-receive hook of the repository in dir, whose
// config must set nova.guard.kind to "self" and nova.guard.branch. It reads the
// hook's input and checks the new tip of that branch against the old tip. Other
// refs are not checked.
func PreReceive(ctx context.Context, dir string, input io.Reader) ([]PushReport, error) {
	push, err := receive.Open(dir, "self", input)
	if err != nil {
		return nil, err
	}
	defer push.Repo.Close()
	server := newTree(ctx, push.Repo, newSummaryCache(push.Repo), push.Repo.GitDir)
	defer server.cache.save()
	var reports []PushReport
	for _, update := range push.Guarded {
		next, err := server.openCommit(update.New)
		if err != nil {
			return nil, err
		}
		base, err := server.openCommit(update.Old)
		if err != nil {
			return nil, err
		}
		report := PushReport{Ref: update.Ref, Deleted: next == nil}
		if !report.Deleted {
			if report.GateReport, err = runGate(next, base, true); err != nil {
				return nil, err
			}
		}
		reports = append(reports, report)
	}
	return reports, nil
}
