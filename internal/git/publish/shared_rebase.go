package publish

import (
	"errors"
	"slices"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
)

// appendNewCommits appends to pending the commits that other processes have added
// to the branch of a SharedStore since Head was read.
func (o *operation) appendNewCommits() error {
	if o.shared == nil {
		return nil
	}
	head, err := o.shared.LoadBranch(o.Branch)
	if err != nil || head == o.Head {
		return err
	}
	divergence, err := o.Repo.FindDivergence(head, o.Head)
	if err != nil {
		return err
	} else if len(divergence.Right) > 0 { // only another program can rewrite the branch now
		return gitdir.ErrRefChanged
	}
	if err := o.requireToolCommits(divergence.Left); err != nil {
		return err
	}
	if err := o.rebaseCommits(slices.Concat(o.pending, divergence.Left)); err != nil {
		return err
	}
	o.Head = head
	return nil
}

// appendSharedCommit is appendRebasedCommit for a SharedStore. A commit that cannot
// be rebased is rejected, so that it does not block the other writers.
func (o *operation) appendSharedCommit(commit *git.Commit) error {
	for _, rejection := range o.Rejected {
		if o.Rules.DependsOn(commit, rejection.Commit) {
			return o.rejectCommit(commit, newDependentCause(rejection.Cause, rejection.Commit))
		}
	}
	err := o.appendRebasedCommit(commit)
	if errors.Is(err, ErrConflict) || errors.Is(err, errSigningFailed) {
		return o.rejectCommit(commit, o.newLocalRejection(err, ""))
	}
	return err
}

// updateSharedBranch moves the branch to the pending tip, followed by the commits
// that were added meanwhile.
func (o *operation) updateSharedBranch() error {
	if index := slices.Index(o.pending, o.jobCommit); index >= 0 && o.job.IsConditional {
		if err := o.rebaseCommits(slices.Delete(slices.Clone(o.pending), index, index+1)); err != nil {
			return err
		}
	}
	// Most of the writing happens before the lock is acquired.
	if err := o.Repo.Objects.Flush(); err != nil || o.getPendingTip() == o.Head {
		return err
	}
	return o.shared.WithCommitLock(func() error {
		if err := o.appendNewCommits(); err != nil {
			return err
		}
		return o.applyBranchUpdate()
	})
}
