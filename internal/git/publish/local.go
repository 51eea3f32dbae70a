package publish

import (
	"errors"
	"sync"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
)

// getTrackingRef returns the ref that records the last known remote tip. A remote
// that is given as a URL has no ref under refs/remotes.
func (p *Publisher) getTrackingRef() string {
	return selectTrackingRef(p.Repo, p.RemoteName, p.Branch)
}

func selectTrackingRef(repo *git.Repo, remoteName, branch string) string {
	if repo.Config.Get("remote."+remoteName+".url") == "" {
		return "refs/nova/seen/" + git.HashBlob([]byte(remoteName)).String()[:12] + "/" + branch
	}
	return git.TrackingRef(remoteName, branch)
}

// ReadTrackedTip returns the last known tip of the remote branch, or the zero ID.
func (p *Publisher) ReadTrackedTip() (git.ID, error) { return p.Repo.ReadRef(p.getTrackingRef()) }

// updateLocalRefs moves the branch to the pending tip and the tracking ref to remoteTip.
func (o *operation) updateLocalRefs() error {
	if o.remoteTip == o.trackedTip || o.remoteTip.IsZero() {
		return o.updateBranch()
	}
	if o.trackingUpdate.newID != o.remoteTip {
		o.prepareTrackingUpdate(o.remoteTip)
	}
	// The branch goes first, so that a failure before any push changes nothing.
	branchErr := o.updateBranch()
	if branchErr != nil && o.Attempts == 0 {
		return branchErr
	}
	update, err := o.trackingUpdate.wait()
	if err == nil {
		err = update.Commit(o.job.Reason)
	}
	return errors.Join(branchErr, err)
}

// A preparedRefUpdate is the probable next value of the tracking ref, which is
// written and synced in the background.
type preparedRefUpdate struct {
	newID git.ID
	wait  func() (*gitdir.RefUpdate, error)
}

func (o *operation) prepareTrackingUpdate(newID git.ID) {
	o.releaseTrackingUpdate()
	ref := o.getTrackingRef()
	prepare := sync.OnceValues(func() (*gitdir.RefUpdate, error) { return o.Storage.PrepareRef(ref, newID) })
	o.trackingUpdate = preparedRefUpdate{newID: newID, wait: prepare}
	go prepare() //nolint:errcheck // wait returns the result
}

func (o *operation) releaseTrackingUpdate() {
	if o.trackingUpdate.wait != nil {
		if update, err := o.trackingUpdate.wait(); err == nil {
			update.Release()
		}
	}
	o.trackingUpdate = preparedRefUpdate{}
}

// updateBranch moves the local branch to the pending tip.
func (o *operation) updateBranch() error {
	if o.shared != nil {
		return o.updateSharedBranch()
	}
	return o.applyBranchUpdate()
}

func (o *operation) applyBranchUpdate() error {
	apply, err := o.planBranchUpdate()
	if err != nil {
		return err
	}
	return apply()
}

// planBranchUpdate returns the function that moves the local branch to the pending
// tip. The caller must call it.
func (o *operation) planBranchUpdate() (apply func() error, err error) {
	if o.needsRecovery {
		head, err := o.Storage.LoadBranch(o.Branch)
		if err != nil {
			return nil, err
		}
		o.Head, o.needsRecovery = head, false
	}
	newID := o.getUnconditionalTip()
	if newID == o.Head || newID.IsZero() {
		return o.Repo.Objects.Flush, nil
	}
	applyUpdate, err := o.Storage.PlanUpdate(o.Branch, o.Head, newID, o.job.Reason)
	if err != nil {
		return nil, err
	}
	return func() error {
		err := applyUpdate()
		if err == nil {
			o.Head = newID
		}
		// If another process moved the branch, reloading it would let the next update
		// overwrite that process's commits.
		o.needsRecovery = err != nil && !errors.Is(err, gitdir.ErrRefChanged)
		return err
	}, nil
}
