package publish

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
)

func (p *Publisher) hasCommitHooks() bool {
	return !p.SkipsHooks && p.Hooks.Has(clienthook.PreCommit, clienthook.CommitMsg)
}

// appendVerifiedCommit is appendCommit for a new commit. It runs the commit hooks
// and applies their edits to the message.
func (o *operation) appendVerifiedCommit(commit *git.Commit) error {
	if !o.hasCommitHooks() {
		return o.appendCommit(commit)
	}
	// The hooks compare the index with HEAD, so HEAD must be the commit's parent.
	if o.Remote != nil && o.shared == nil {
		if err := o.updateRefsForHooks(); err != nil {
			return err
		}
	}
	if err := o.appendCommit(commit); err != nil {
		return err
	}
	var message string
	err := o.Storage.WithStaged(o.Branch, commit.Parent(), commit.ID, func() (err error) {
		message, err = o.Hooks.VerifyCommit(o.ctx, commit)
		return err
	})
	if err == nil && message == commit.Message {
		return nil
	}
	if o.pending = o.pending[:len(o.pending)-1]; err != nil {
		return err
	}
	_, trailers, _ := strings.CutLast(commit.Message, "\n\n")
	for trailer := range strings.Lines(trailers) {
		if !strings.Contains(message+"\n", "\n"+trailer) {
			return &clienthook.RejectedError{Event: clienthook.CommitMsg, Reason: fmt.Sprintf("removed the required trailer %q", strings.TrimSpace(trailer))}
		}
	}
	commit.Message = message
	return o.appendCommit(commit)
}

// updateRefsForHooks sets HEAD and the tracking ref to the values that they would
// have if git ran the hooks.
func (o *operation) updateRefsForHooks() error {
	defer o.releaseTrackingUpdate()
	if err := o.updateLocalRefs(); err != nil {
		return err
	}
	o.trackedTip = o.remoteTip
	return nil
}

// runPrePushHooks removes from pending the commits that the pre-push hooks reject.
// It is not repeated after a lost race, because a rebase adds no new content.
func (o *operation) runPrePushHooks() error {
	if len(o.pending) == 0 || !o.Hooks.Has(clienthook.PrePush) {
		return nil
	} else if o.shared != nil {
		return o.runSharedPrePushHooks()
	}
	if err := o.updateRefsForHooks(); err != nil {
		return err
	}
	// If the whole push is rejected, each prefix is tried to find the cause.
	for index, isSearching := len(o.pending)-1, len(o.pending) == 1; index < len(o.pending); {
		err := o.verifyPush(o.endpoint.URL, o.remoteTip, o.pending[index].ID)
		rejection, isRejected := errors.AsType[*clienthook.RejectedError](err)
		switch {
		case err == nil:
			index++
		case !isRejected:
			return &UnpushedError{Err: err}
		case !isSearching:
			index, isSearching = 0, true
		default:
			if err := o.moveToRejected(index, o.newLocalRejection(rejection, rejection.Output)); err != nil {
				return err
			}
			if err := o.updateBranch(); err != nil {
				return err
			}
		}
	}
	return nil
}

// runSharedPrePushHooks is runPrePushHooks for the commits of several writers. It
// skips those that passed earlier, and those whose writer set SkipsHooks.
func (o *operation) runSharedPrePushHooks() error {
	needsVerification := func(commit *git.Commit) bool {
		return !o.verifiedKeys[getCommitKey(commit)] && !o.shared.isExemptFromHooks(commit)
	}
	for maxCount := len(o.pending); ; {
		start := slices.IndexFunc(o.pending, needsVerification)
		if start < 0 {
			return nil
		}
		end := start + 1
		for end < min(len(o.pending), start+maxCount) && needsVerification(o.pending[end]) {
			end++
		}
		err := o.verifyPush(o.endpoint.URL, o.pending[start].Parent(), o.pending[end-1].ID)
		rejection, isRejected := errors.AsType[*clienthook.RejectedError](err)
		switch {
		case err == nil:
			for _, commit := range o.pending[start:end] {
				o.verifiedKeys[getCommitKey(commit)] = true
			}
		case !isRejected:
			return err
		case end-start > 1:
			maxCount = 1 // to identify the rejected commit
		default:
			if err := o.moveToRejected(start, o.newLocalRejection(rejection, rejection.Output)); err != nil {
				return err
			}
		}
	}
}

func (o *operation) verifyPush(url string, remoteID, localID git.ID) error {
	ref := git.BranchRef(o.Branch)
	push := clienthook.Push{RemoteName: o.RemoteName, URL: url, LocalRef: ref, LocalID: localID, RemoteRef: ref, RemoteID: remoteID}
	if localID != o.Head {
		push.LocalRef = localID.String()
	}
	return o.Hooks.VerifyPush(o.ctx, push)
}
