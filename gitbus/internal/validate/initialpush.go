package validate

import (
	"cmp"
	"fmt"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/receive"
)

// validateInitialPush validates a push to a branch that has no roster yet. Its commits
// predate any policy, so only its tip is validated. It fails only for what would break
// a checkout or invalidate the policy; all other problems become one warning.
func (r *rangeValidator) validateInitialPush(update receive.Update) error {
	r.commitCount = 1
	if !update.Old.IsZero() {
		if isFastForward, err := r.repo.IsAncestor(update.Old, update.New); err != nil {
			return err
		} else if !isFastForward {
			r.failf(update.New, update.Ref, forcedUpdateProblem)
			return nil
		}
	}
	oldTree, oldErr := r.repo.ReadTreeID(update.Old)
	newTree, newErr := r.repo.ReadTreeID(update.New)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return err
	}
	t, err := diffTrees(r.trees, git.ID{}, newTree)
	if err != nil {
		return err
	}
	findings, err := r.validateInitialTree(t, oldTree)
	if r.report(update.New, findings...); err != nil || len(findings) > 0 || !r.policy.HasRoster {
		return err
	}

	v := NewValidator(t.after.View, format.LegacyCutoff{})
	if err := v.ValidateAll(); err != nil {
		return err
	}
	if count := format.CountFailures(v.findings); count > 0 {
		reason := fmt.Sprintf("this bus has %d existing problems, which block only a push that touches them; a full check lists them", count)
		r.report(update.New, format.Finding{Location: update.Ref, Reason: reason, Warning: true})
	}
	return nil
}

// validateInitialTree returns the blocking findings of t, which starts at the empty tree.
// Paths that oldTree already has need not be portable.
func (r *rangeValidator) validateInitialTree(t *transition, oldTree git.ID) ([]format.Finding, error) {
	v := NewValidator(t.after.View, format.LegacyCutoff{})
	for _, change := range t.changes {
		if change.New.Mode == git.Executable {
			change.Old.Mode = git.Executable // Some file systems mark every file as executable.
		}
		isValidEntry, entryErr := v.validateWrittenEntry(change)
		oldFile, oldErr := r.repo.FindFile(oldTree, change.Path)
		if err := cmp.Or(entryErr, oldErr); err != nil {
			return nil, err
		} else if isValidEntry && !oldFile.Exists() {
			v.checkPortability(change.Path)
		}
	}
	lanes, err := t.after.ListLanes()
	if t.after.RosterProblem != "" && (r.policy.HasRoster || lanes != nil) {
		v.failf(format.RosterFile, "%s", t.after.RosterProblem)
	}
	v.findings = append(v.findings, r.policy.Findings...)
	return v.SortFindings(), err
}
