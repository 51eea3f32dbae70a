package publish

import (
	"errors"
	"slices"

	"gitnova/internal/git"
)

var errDependsOnRemoved = errors.New("the commit depends on one that was removed from the remote")

// dropRemovedCommits takes localCommits, the commits that remoteTip lacks, and
// returns those that were never on the remote. A commit that depends on a removed
// one may quote it, so it is moved to a held ref.
func (o *operation) dropRemovedCommits(localCommits []*git.Commit) ([]*git.Commit, error) {
	removedCount, err := o.countRemovedCommits(localCommits)
	if err != nil {
		return nil, err
	}
	removed := slices.Clone(localCommits[:removedCount])
	var unpushed []*git.Commit
	for _, commit := range localCommits[removedCount:] {
		if !o.Rules.IsToolCommit(commit) || !o.dependsOnAny(commit, removed) {
			unpushed = append(unpushed, commit)
			continue
		}
		rejection := RejectedError{Commit: commit, Ref: GetHeldRef(commit.ID), Cause: o.newLocalRejection(errDependsOnRemoved, errDependsOnRemoved.Error())}
		if err := o.Storage.SaveRejected(rejection.Ref, commit.ID, "held after a rewrite of "+o.endpoint.Name); err != nil {
			return nil, err
		}
		if err := o.addRejection(rejection); err != nil {
			return nil, err
		}
		removed = append(removed, commit)
	}
	return unpushed, nil
}

// countRemovedCommits returns the length of the prefix of localCommits that was once on the remote.
func (o *operation) countRemovedCommits(localCommits []*git.Commit) (int, error) {
	divergence, err := o.Repo.FindDivergence(o.Head, o.trackedTip)
	if err != nil {
		return 0, err
	}
	pastRemoteTips := append(o.Repo.ReadReflog(o.getTrackingRef()), divergence.Base)
	removedCount := 0
	for index, commit := range localCommits {
		if slices.Contains(pastRemoteTips, commit.ID) {
			removedCount = index + 1
		}
	}
	return removedCount, nil
}

// loadRemovedCommits is loadPending for Job.IsRepublish. A removed commit that the tool
// did not create is pushed only if that needs no rebase.
func (o *operation) loadRemovedCommits(localCommits []*git.Commit) error {
	isFastForward, parent := true, o.remoteTip
	for _, commit := range localCommits {
		// A new branch is created in one push, which may therefore contain merges.
		isFastForward = isFastForward && (o.remoteTip.IsZero() || len(commit.Parents) == 1 && commit.Parent() == parent)
		parent = commit.ID
	}
	if !isFastForward {
		if err := o.requireToolCommits(localCommits); err != nil {
			return err
		}
		return o.rebaseCommits(localCommits)
	}
	removedCount, err := o.countRemovedCommits(localCommits)
	if err != nil {
		return err
	}
	o.pending = localCommits
	return o.requireToolCommits(localCommits[removedCount:])
}
