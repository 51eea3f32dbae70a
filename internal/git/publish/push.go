package publish

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

const (
	// maxStalls limits the consecutive failed pushes during which the remote tip did
	// not move, as when another push holds the ref lock or the connection drops.
	maxStalls = 4
	// maxBackoff bounds the time for which the remote is idle while a writer sleeps.
	maxBackoff = 3 * time.Second
	// maxBusyBackoff applies while other writers keep the remote busy. With a lower
	// value, the failing pushes of several dozen writers delay those that would succeed.
	maxBusyBackoff = 20 * time.Second
	// largePackBytes is the size from which a push that keeps failing is assumed to
	// exceed a limit, since a server or proxy may close the connection with no reason.
	largePackBytes = 64 << 10
)

// ErrContended means that other writers won the race for the remote in every attempt.
var ErrContended = errors.New("changed during each")

// pushPending pushes until no commit is pending or retrying cannot help.
func (o *operation) pushPending() error {
	waitForLocalUpdate, err := o.startLocalUpdate()
	if err != nil {
		return err
	}
	// batchLimit is halved by a rejection, to identify the rejected commit.
	batchLimit, failureCount, stallCount := math.MaxInt, 0, 0
	lastFetchedCount := 0
	for {
		batch, startTime := o.selectBatch(batchLimit), time.Now()
		o.Attempts++
		pushErr := o.connection.Push(o.ctx, batch[0].Parent(), batch)
		if pushErr == nil && len(batch) == len(o.pending) {
			o.connection.Close() // the next writer need not wait for this one's disk
		}
		waitForLocalUpdate()
		failure, _ := errors.AsType[*transport.Error](pushErr)
		// An oversized commit must not block the smaller ones behind it forever.
		isAssumedOversized := failure != nil && failure.PackBytes >= largePackBytes && stallCount == maxStalls-1 && len(o.pending) > 1
		isRejected := isDeclined(pushErr) || isAssumedOversized
		switch {
		case pushErr == nil:
			o.remoteTip, o.pending = batch[len(batch)-1].ID, o.pending[len(batch):]
			o.Published += len(batch)
			batchLimit = max(batchLimit, 2*len(batch))
		case isPermanentFailure(pushErr) || o.ctx.Err() != nil:
			return pushErr
		case isRejected && len(batch) > 1:
			batchLimit = len(batch) / 2
		case isRejected && o.remoteTip.IsZero() && o.job.Build == nil:
			return pushErr // the whole local history depends on its first commit
		case isRejected:
			if err := o.moveToRejected(0, failure); err != nil {
				return err
			}
		default:
			if failureCount++; failureCount < o.MaxAttempts {
				o.sleepBeforeRetry(time.Since(startTime), failureCount, stallCount, lastFetchedCount)
			}
		}
		if len(o.pending) == 0 {
			return nil
		}

		// The remote may have applied a push whose reply was lost, so its tip is read
		// even after the last attempt.
		fetchedBefore := o.Fetched
		hasMoved, err := o.refreshTip()
		lastFetchedCount = o.Fetched - fetchedBefore
		if stallCount++; hasMoved || pushErr == nil || isRejected {
			stallCount = 0
		}
		switch {
		case err != nil || len(o.pending) == 0:
			return err
		case stallCount >= maxStalls || stallCount > 0 && failureCount >= o.MaxAttempts:
			return pushErr
		case failureCount >= o.MaxAttempts:
			return fmt.Errorf("%s %w of %d push attempts", o.endpoint.Name, ErrContended, failureCount)
		}
	}
}

// selectBatch returns the commits of the next push, at most limit.
func (o *operation) selectBatch(limit int) []*git.Commit {
	batch := o.pending[:min(len(o.pending), limit)]
	if rules, hasPolicy := o.Rules.(PolicyRules); hasPolicy && !o.remoteTip.IsZero() {
		if index := slices.IndexFunc(batch[:len(batch)-1], rules.ChangesPolicy); index >= 0 {
			return batch[:index+1]
		}
	}
	return batch
}

// startLocalUpdate updates the local branch and syncs it to disk during the first
// push. The commits of a SharedStore are already durable.
func (o *operation) startLocalUpdate() (wait func(), err error) {
	if o.shared != nil {
		return func() {}, nil
	}
	apply, err := o.planBranchUpdate()
	if err != nil {
		return nil, err
	}
	applied := make(chan error, 1)
	go func() { applied <- apply() }()
	return sync.OnceFunc(func() { <-applied }), nil //nolint:errcheck // updateLocalRefs retries the update and reports a failure
}

// isPermanentFailure reports whether retrying cannot fix the push error err.
func isPermanentFailure(err error) bool {
	failure, isTransportError := errors.AsType[*transport.Error](err)
	if !isTransportError || errors.Is(err, transport.ErrTimeout) || errors.Is(err, transport.ErrDenied) {
		return true
	}
	// The transport has already retried these. A proxy may answer a large pack with a 5xx.
	return errors.Is(err, transport.ErrOverloaded) || errors.Is(err, transport.ErrUnavailable) && failure.PackBytes < largePackBytes
}

// isDeclined reports whether the remote rejected the content of a push.
func isDeclined(err error) bool {
	failure, isTransportError := errors.AsType[*transport.Error](err)
	return isTransportError && failure.Declined
}

// refreshTip fetches the remote tip and, if it has moved, rebases the pending
// commits onto it and validates them again.
func (o *operation) refreshTip() (hasMoved bool, err error) {
	oldRemoteTip, oldPendingTip := o.remoteTip, o.getPendingTip()
	if err := o.fetchTip(); err != nil || o.remoteTip == oldRemoteTip {
		return false, err
	}
	if err := o.rebasePending(oldPendingTip); err != nil {
		return true, err
	}
	if o.shared == nil || len(o.pending) == 0 {
		return true, o.rejectInvalidCommits()
	}
	// The commits that were added during the failed push join the next one.
	if err := o.appendNewCommits(); err != nil {
		return true, err
	}
	if err := o.rejectInvalidCommits(); err != nil {
		return true, err
	}
	return true, o.runPrePushHooks()
}

// sleepBeforeRetry implements exponential backoff with full jitter. Its unit is
// pushDuration, so it adapts to the latency of the remote. lastFetchedCount, the
// number of commits that arrived during the previous retry, measures how busy it is.
func (o *operation) sleepBeforeRetry(pushDuration time.Duration, failureCount, stallCount, lastFetchedCount int) {
	unit, exponent, limit := max(pushDuration, 10*time.Millisecond), min(failureCount, 6), maxBackoff
	if o.shared == nil && lastFetchedCount > 1 {
		limit = min(max(limit, 4*unit*time.Duration(lastFetchedCount)), maxBusyBackoff)
	}
	if o.shared != nil && stallCount == 0 { // it races only other machines, and all its writers wait
		exponent = min(failureCount/2-1, 6)
	}
	if exponent >= 0 {
		transport.SleepWithJitter(o.ctx, min(unit<<exponent, limit))
	}
}
