package publish

import (
	"errors"
	"slices"

	"gitnova/internal/git"
)

// getUnconditionalTip returns the pending tip, without a conditional commit that the
// remote does not have yet. Such a commit is never on the local branch, so a process
// that is killed leaves nothing for a later push.
func (o *operation) getUnconditionalTip() git.ID {
	if o.job.IsConditional && o.Remote != nil && slices.Contains(o.pending, o.jobCommit) {
		return o.jobCommit.Parent()
	}
	return o.getPendingTip()
}

// finishConditionalJob makes result and the returned error describe only the job's commit.
func (o *operation) finishConditionalJob(result *Result, err error) error {
	if err != nil && o.jobCommit != nil {
		// The failure may concern only the commits that followed the job's.
		if isPublished, ancestryErr := o.Repo.IsAncestor(o.jobCommit.ID, o.remoteTip); isPublished && ancestryErr == nil {
			err = nil
		}
	}
	if unpushed, isUnpushed := errors.AsType[*UnpushedError](err); isUnpushed {
		err = unpushed.Err
	}
	if result.Commit, result.Pushed = (git.ID{}), err == nil; result.Pushed && o.jobCommit != nil {
		result.Commit = o.jobCommit.ID
	}
	// err may point into the slice.
	result.Rejected = slices.DeleteFunc(slices.Clone(result.Rejected), func(rejection RejectedError) bool { return rejection.Ref == "" })
	return err
}

// rebuildVerifiedCommit builds the job's commit again, after the local branch moved while
// the commit hooks ran. Like a rebase, it does not repeat them. builtMessage is the
// message that they were given.
func (o *operation) rebuildVerifiedCommit(builtMessage string) (err error) {
	verifiedMessage := o.jobCommit.Message
	if o.jobCommit, err = o.runJobBuild(git.ID{}); err != nil || o.jobCommit == nil {
		return err
	} else if o.jobCommit.Message == builtMessage {
		o.jobCommit.Message = verifiedMessage
	}
	return o.appendCommit(o.jobCommit)
}
