package publish

import (
	"errors"
	"fmt"
	"slices"

	"gitnova/internal/git"
)

// ErrConflict matches an error of Rules.RebaseCommit that repeating it cannot resolve.
var ErrConflict = errors.New("the commit conflicts with the remote")

// A ForeignCommitError names an unpushed commit that the tool did not create, and
// therefore must neither publish nor rebase.
type ForeignCommitError struct {
	Commit         *git.Commit
	Remote, Branch string
}

func (e *ForeignCommitError) Error() string {
	return fmt.Sprintf("commit %.12s (%.80s) is not on %s and was not created by this tool, or was amended; publish it with git pull --rebase %[3]s %[4]s and git push %[3]s %[4]s, or move it to another branch",
		e.Commit.ID, e.Commit.Subject(), e.Remote, e.Branch)
}

// loadPending sets pending to the unpushed commits of the local branch, rebased
// onto remoteTip.
func (o *operation) loadPending() error {
	divergence, err := o.Repo.FindDivergence(o.Head, o.remoteTip)
	if err != nil {
		return err
	}
	unpushed := divergence.Left
	if o.job.IsRepublish {
		return o.loadRemovedCommits(unpushed)
	} else if o.AcceptRewrite && !o.remoteTip.IsZero() {
		if unpushed, err = o.dropRemovedCommits(unpushed); err != nil {
			return err
		}
	}
	var pastRemoteTips []git.ID
	if len(unpushed) > 0 {
		pastRemoteTips = o.Repo.ReadReflog(o.getTrackingRef())
	}
	for _, commit := range unpushed {
		// Pushing this commit would undo its removal from the remote.
		if slices.Contains(pastRemoteTips, commit.ID) {
			return o.newRewrittenError(commit.ID)
		}
	}
	if err := o.requireToolCommits(unpushed); err != nil {
		return err
	}
	return o.rebaseCommits(unpushed)
}

func (o *operation) requireToolCommits(commits []*git.Commit) error {
	for _, commit := range commits {
		if len(commit.Parents) > 1 || !o.Rules.IsToolCommit(commit) {
			return &ForeignCommitError{Commit: commit, Remote: o.RemoteName, Branch: o.Branch}
		}
	}
	return nil
}

// rebaseCommits sets pending to commits, rebased onto remoteTip. A commit that
// becomes empty is dropped, which makes publishing idempotent. After an error,
// pending and jobCommit are unchanged.
func (o *operation) rebaseCommits(commits []*git.Commit) (err error) {
	oldPending, oldJobCommit := o.pending, o.jobCommit
	defer func() {
		if err != nil {
			o.pending, o.jobCommit = oldPending, oldJobCommit
		}
	}()
	o.pending = nil
	for _, commit := range commits {
		parent := o.getPendingTip()
		if commit.Parent() == parent {
			o.pending = append(o.pending, commit)
			continue
		}
		switch {
		case commit == o.jobCommit && o.job.IsConditional:
			o.jobCommit = nil
			err = o.buildJobCommit(o.remoteTip)
		case o.shared != nil:
			err = o.appendSharedCommit(commit)
		default:
			err = o.appendRebasedCommit(commit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendRebasedCommit rebases commit onto the pending tip, and appends it to pending
// unless it becomes empty.
func (o *operation) appendRebasedCommit(commit *git.Commit) error {
	parent := o.getPendingTip()
	parentTree, err := o.Repo.ReadTreeID(parent)
	if err != nil {
		return err
	}
	rebased, err := o.Rules.RebaseCommit(commit, parent)
	if err != nil {
		return err
	}
	if rebased.Tree == parentTree {
		rebased.ID = parent
	} else if err := o.appendCommit(rebased); err != nil {
		return err
	}
	if commit == o.jobCommit {
		o.jobCommit = rebased
	}
	return nil
}

// rebasePending rebases pending, which ends at pendingTip, after remoteTip has
// moved. Commits that the remote now contains are counted as published.
func (o *operation) rebasePending(pendingTip git.ID) error {
	divergence, err := o.Repo.FindDivergence(pendingTip, o.remoteTip)
	if err != nil {
		return err
	}
	publishedCount := max(len(o.pending)-len(divergence.Left), 0)
	o.Published += publishedCount
	o.pending = o.pending[publishedCount:]
	return o.rebaseCommits(o.pending)
}
