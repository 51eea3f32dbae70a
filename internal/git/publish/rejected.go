package publish

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/transport"
)

// RejectedRefPrefix is the prefix of the refs that keep rejected commits.
const RejectedRefPrefix = "refs/nova/refused/"

// HeldRefPrefix is the prefix of the rejected refs that are never retried automatically:
// a local hook rejected the commit, or it depends on one that the remote removed.
const HeldRefPrefix = RejectedRefPrefix + "held-"

// GetHeldRef returns the ref under HeldRefPrefix for commit.
func GetHeldRef(commit git.ID) string { return HeldRefPrefix + commit.String()[:12] }

// A RejectedError describes a commit that was moved from the branch to Ref.
type RejectedError struct {
	Commit *git.Commit
	Ref    string
	// Cause is the error from the remote, a hook or the Rules. If Commit only
	// depends on a rejected commit, the transcript names that commit.
	Cause *transport.Error
}

func (e *RejectedError) Error() string { return e.Cause.Error() }
func (e *RejectedError) Unwrap() error { return e.Cause }

var errInvalidCommit = errors.New("the commit is invalid on the current remote tip")

// newLocalRejection gives a rejection that happened before the push the same form
// as one from the remote.
func (o *operation) newLocalRejection(err error, transcript string) *transport.Error {
	return &transport.Error{Remote: o.endpoint.Name, Service: transport.ReceivePack, Err: err, Transcript: transcript}
}

// rejectInvalidCommits rejects the pending commits that fail Rules.ValidateCommit.
func (o *operation) rejectInvalidCommits() error {
	for index := 0; index < len(o.pending); {
		reason, err := o.Rules.ValidateCommit(o.pending[index])
		if reason == "" {
			index++
		} else {
			err = o.moveToRejected(index, o.newLocalRejection(errInvalidCommit, reason))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// moveToRejected rejects pending[rejectedIndex] and the commits that depend on it,
// and rebases the remaining commits.
func (o *operation) moveToRejected(rejectedIndex int, cause *transport.Error) error {
	var rejected, remaining []*git.Commit
	for index, commit := range o.pending {
		if index != rejectedIndex && !o.dependsOnAny(commit, rejected) {
			remaining = append(remaining, commit)
			continue
		}
		commitCause := cause
		if index != rejectedIndex {
			commitCause = newDependentCause(cause, o.pending[rejectedIndex])
		}
		if err := o.rejectCommit(commit, commitCause); err != nil {
			return err
		}
		rejected = append(rejected, commit)
	}
	return o.rebaseCommits(remaining)
}

// newDependentCause returns the cause for a commit that depends on rejected.
func newDependentCause(cause *transport.Error, rejected *git.Commit) *transport.Error {
	cause = new(*cause)
	cause.Transcript = fmt.Sprintf("not pushed because it depends on the rejected commit %.12s", rejected.ID)
	return cause
}

// rejectCommit saves commit under a rejected ref. The caller removes it from pending.
func (o *operation) rejectCommit(commit *git.Commit, cause *transport.Error) error {
	if commit == o.jobCommit && o.job.IsConditional {
		o.Rejected = append(o.Rejected, RejectedError{Commit: commit, Cause: cause})
		return nil
	}
	rejection := RejectedError{Commit: commit, Ref: RejectedRefPrefix + commit.ID.String()[:12], Cause: cause}
	_, isHeld := errors.AsType[*clienthook.RejectedError](cause)
	if isHeld {
		rejection.Ref = GetHeldRef(commit.ID)
	}
	// A retried commit keeps its ref, unless that ref lacks a required HeldRefPrefix prefix.
	isJobCommit := commit == o.jobCommit || o.jobKey == getCommitKey(commit)
	if isJobCommit && o.job.RejectedRef != "" && (!isHeld || strings.HasPrefix(o.job.RejectedRef, HeldRefPrefix)) {
		rejection.Ref = o.job.RejectedRef
	} else if err := o.Storage.SaveRejected(rejection.Ref, commit.ID, "rejected by "+cause.Remote); err != nil {
		return err
	}
	return o.addRejection(rejection)
}

// addRejection reports rejection to the caller, and to the other users of a SharedStore.
func (o *operation) addRejection(rejection RejectedError) error {
	if o.Rejected = append(o.Rejected, rejection); o.shared == nil {
		return nil
	}
	return o.shared.recordRejection(rejection)
}

func (o *operation) dependsOnAny(commit *git.Commit, others []*git.Commit) bool {
	return slices.ContainsFunc(others, func(other *git.Commit) bool { return o.Rules.DependsOn(commit, other) })
}
