package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
	"gitnova/internal/safefile"
)

// getPublishTimeout returns how long a writer waits for the publish lock, whose
// holder may need several connections and may have to obey a Retry-After header.
func (s *SharedStore) getPublishTimeout() time.Duration { return 5*s.ConnectionTimeout + 5*time.Minute }

// A groupWriter is one call of Publish on a SharedStore. It commits locally, and
// then waits until this process or another has pushed that commit.
type groupWriter struct {
	*Publisher
	Result
	ctx   context.Context
	store *SharedStore
	job   Job

	startTime time.Time
	// publishedBase is the newest published ancestor of the branch at the time of the commit.
	publishedBase git.ID
	// jobKey identifies the job's commit, if it has one. awaitedKeys identifies that
	// commit, or otherwise all that were unpublished.
	jobKey      string
	awaitedKeys []string
}

func (w *groupWriter) publishJob() (Result, error) {
	w.startTime = time.Now()
	err := w.commitJob()
	if err != nil || w.Remote == nil || w.job.IsDeferred || w.job.IsConditional {
		return w.Result, err
	}
	if err = w.waitUntilPublished(); errors.Is(err, errSigningFailed) {
		err = w.retryWithOwnSigner(err)
	}
	return w.Result, err
}

// commitJob adds the job's commit to the branch, and pulls only if the job needs it.
func (w *groupWriter) commitJob() (err error) {
	if w.Head, err = w.store.LoadBranch(w.Branch); err != nil {
		return err
	}
	switch {
	case w.Remote == nil:
		return w.commitLocally()
	case w.job.IsConditional:
		return w.publishConditionally()
	case w.job.IsDeferred || w.Head.IsZero():
		if err := w.pullBranch(); err != nil && (w.Head.IsZero() || !isUnreachable(err)) {
			return err
		} else if err != nil {
			w.store.AddNotice("the remote is unavailable, so only local commits were read: " + err.Error())
		}
		return w.commitLocally()
	}
	// The job may refer to something that only the remote has so far.
	build, hasBuildFailed := w.job.Build, false
	if build != nil {
		w.job.Build = func(base Base) (*git.Commit, error) {
			commit, err := build(base)
			hasBuildFailed = err != nil
			return commit, err
		}
	}
	err = w.commitLocally()
	if oldHead := w.Head; hasBuildFailed && w.pullBranch() == nil && w.Head != oldHead {
		return w.commitLocally()
	}
	return err
}

// isUnreachable reports whether err is a failure to reach the remote in time.
func isUnreachable(err error) bool {
	_, isTransportError := errors.AsType[*transport.Error](err)
	return isTransportError || errors.Is(err, safefile.ErrLockHeld)
}

func (w *groupWriter) pullBranch() error {
	result, _, err := w.pullShared(w.ctx, w.store, w.job.Reason)
	w.addResult(result)
	return err
}

func (w *groupWriter) addResult(result Result) {
	if !result.Head.IsZero() {
		w.Head = result.Head
	}
	w.Attempts += result.Attempts
	w.Fetched += result.Fetched
	w.Published += result.Published
	w.Rejected = append(w.Rejected, result.Rejected...)
}

// commitLocally builds the job's commit and appends it to the branch.
func (w *groupWriter) commitLocally() error {
	if w.job.Check != nil {
		if err := w.job.Check(); err != nil {
			return err
		}
	}
	if !w.job.IsDeferred && w.job.Build != nil {
		if err := w.store.AcquireLock(commitLockTimeout); err != nil {
			return err
		}
		defer w.store.ReleaseLock()
	}
	o, err := w.startOperation(w.ctx, w.job)
	if err != nil {
		return err
	}
	var unpublished git.Divergence
	if !o.trackedTip.IsZero() || w.Remote != nil { // a local bus must not walk its whole history
		if unpublished, err = w.Repo.FindDivergence(o.Head, o.trackedTip); err != nil {
			return err
		}
	}
	w.Head, w.publishedBase, o.remoteTip = o.Head, unpublished.Base, o.Head
	var commit *git.Commit
	if w.job.Build != nil {
		if commit, err = o.runJobBuild(unpublished.Base); err != nil {
			return err
		}
	}
	if commit != nil {
		if err := o.appendToSharedBranch(commit); err != nil {
			return err
		}
	}
	if o.jobCommit != nil {
		w.Head, w.Commit, w.jobKey = o.Head, o.jobCommit.ID, getCommitKey(commit)
		if len(o.pending) > 0 {
			unpublished.Left = o.pending
		}
	}
	w.awaitedKeys = nil
	for _, commit := range unpublished.Left {
		w.awaitedKeys = append(w.awaitedKeys, getCommitKey(commit))
	}
	w.Pushed = w.Remote != nil && len(w.awaitedKeys) == 0
	return nil
}

// appendToSharedBranch runs the commit hooks without the commit lock, and appends
// commit to the branch, which may have moved since it was built.
func (o *operation) appendToSharedBranch(commit *git.Commit) error {
	builtMessage := commit.Message
	if o.hasCommitHooks() {
		o.shared.ReleaseLock()
	}
	if err := o.appendVerifiedCommit(commit); err != nil {
		return err
	}
	o.jobCommit = commit
	return o.shared.WithCommitLock(func() error {
		head, err := o.shared.LoadBranch(o.Branch)
		if err == nil && head != o.Head {
			o.Head, o.remoteTip, o.pending = head, head, nil
			if o.job.IsConditional {
				err = o.rebuildVerifiedCommit(builtMessage)
			} else {
				err = o.appendRebasedCommit(commit)
			}
		}
		if err != nil {
			return err
		}
		return o.applyBranchUpdate()
	})
}

// waitUntilPublished returns when the awaited commits are published or rejected. It
// pushes if it acquires the publish lock before then.
func (w *groupWriter) waitUntilPublished() error {
	isResolved, err := w.acquirePublishLock(w.ctx, w.store, w.store.getPublishTimeout(), w.loadOutcome)
	if err == nil && !isResolved {
		defer w.store.publishWriter.ReleaseLock()
		if err = w.store.findTimeoutSince(w.RemoteName, w.startTime); err == nil {
			_, err = w.pushBranch(Job{Reason: w.job.Reason, RejectedRef: w.job.RejectedRef})
		}
		var outcomeErr error
		if isResolved, outcomeErr = w.loadOutcome(); err == nil && !isResolved {
			// The remote has the commits, although the local refs could not be updated.
			w.Pushed, isResolved = outcomeErr == nil, outcomeErr == nil
			err = outcomeErr
		}
	}
	if _, isUnpushed := errors.AsType[*UnpushedError](err); !isResolved && (isUnpushed || len(w.awaitedKeys) == 0) {
		return err
	} else if !isResolved {
		return &UnpushedError{Err: err}
	}
	for index, rejection := range w.Rejected {
		if getCommitKey(rejection.Commit) == w.jobKey {
			w.Commit = rejection.Commit.ID
			return &w.Rejected[index]
		}
	}
	return nil
}

// pushBranch publishes every unpushed commit, and job's. The caller holds the publish lock.
func (w *groupWriter) pushBranch(job Job) (*operation, error) {
	o, err := w.startOperation(w.ctx, job)
	if err != nil {
		return o, err
	}
	defer o.releaseTrackingUpdate()
	startTime := time.Now()
	o.jobKey = w.jobKey
	err = o.commitAndPush()
	w.store.recordContact(w.RemoteName, startTime, err)
	w.addResult(o.Result)
	return o, err
}

// publishConditionally builds and pushes the job's commit under the publish lock.
func (w *groupWriter) publishConditionally() error {
	neverResolved := func() (bool, error) { return false, nil }
	if _, err := w.acquirePublishLock(w.ctx, w.store, w.store.getPublishTimeout(), neverResolved); err != nil {
		return err
	}
	defer w.store.publishWriter.ReleaseLock()
	o, err := w.pushBranch(w.job)
	return o.finishConditionalJob(&w.Result, err)
}

// loadOutcome updates the Result from the refs, and reports whether none of the
// awaited commits is still unpushed. It needs no lock, because the branch is updated
// after a rejection is recorded and before the tracking ref.
func (w *groupWriter) loadOutcome() (isResolved bool, err error) {
	trackedTip, err := w.ReadTrackedTip()
	if err != nil {
		return false, err
	}
	if w.Head, err = w.store.LoadBranch(w.Branch); err != nil {
		return false, err
	}
	added, err := w.Repo.FindDivergence(w.Head, w.publishedBase)
	if err != nil {
		return false, err
	}
	unpushed, err := w.Repo.FindDivergence(w.Head, trackedTip)
	if err != nil {
		return false, err
	}
	addedIDs, unpushedIDs := indexByKey(added.Left), indexByKey(unpushed.Left)
	if id, isOnBranch := addedIDs[w.jobKey]; isOnBranch {
		w.Commit = id
	} else if w.jobKey != "" {
		w.Commit = trackedTip // unless it was rejected, the remote already had its change
	}
	if slices.ContainsFunc(w.awaitedKeys, func(key string) bool { return !unpushedIDs[key].IsZero() }) {
		return false, nil
	}
	for _, key := range w.awaitedKeys {
		if !addedIDs[key].IsZero() || slices.ContainsFunc(w.Rejected, func(rejection RejectedError) bool { return getCommitKey(rejection.Commit) == key }) {
			continue
		}
		if rejection, err := w.store.findRejection(key); err != nil {
			return false, err
		} else if rejection != nil {
			w.Rejected = append(w.Rejected, *rejection)
		}
	}
	w.Pushed = true
	return true, nil
}

func indexByKey(commits []*git.Commit) map[string]git.ID {
	ids := map[string]git.ID{}
	for _, commit := range commits {
		ids[getCommitKey(commit)] = commit.ID
	}
	return ids
}

// retryWithOwnSigner publishes the job's commit after another process failed to sign
// it, for example because the key is in this process's agent. It returns the
// original error err if that fails too.
func (w *groupWriter) retryWithOwnSigner(err error) error {
	rejection, isRejected := errors.AsType[*RejectedError](err)
	if !isRejected {
		return err
	}
	commit, ref := rejection.Commit, rejection.Ref
	w.job = Job{Reason: w.job.Reason, Build: func(base Base) (*git.Commit, error) {
		rebased, err := w.Rules.RebaseCommit(commit, base.Head)
		if err != nil || rebased.Tree == base.Tree {
			return nil, err
		}
		return rebased, nil
	}}
	if w.publishConditionally() != nil {
		return &RejectedError{Commit: commit, Ref: ref, Cause: rejection.Cause}
	}
	w.Rejected = slices.DeleteFunc(w.Rejected, func(other RejectedError) bool { return other.Ref == ref })
	return w.store.DeleteRef(ref)
}
