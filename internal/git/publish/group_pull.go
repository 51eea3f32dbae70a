package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/transport"
	"gitnova/internal/safefile"
)

// publishLockInterval is the time between two attempts to acquire the publish lock.
const publishLockInterval = 5 * time.Millisecond

// The events whose latest time is recorded for each remote.
const (
	// fetchEvent is the start of a successful read of the remote tip.
	fetchEvent = "fetched"
	// timeoutEvent is the end of a connection that timed out.
	timeoutEvent = "timed-out"
)

// acquirePublishLock waits until it holds the publish lock, or until the work of
// another holder makes isResolved true. In that case the lock is not held.
func (p *Publisher) acquirePublishLock(ctx context.Context, store *SharedStore, timeout time.Duration, isResolved func() (bool, error)) (bool, error) {
	var checkedTip git.ID
	for deadline := time.Now().Add(timeout); ; {
		lockErr := store.publishWriter.AcquireLock(0)
		if lockErr != nil && !errors.Is(lockErr, safefile.ErrLockHeld) {
			return false, lockErr
		}
		// The next holder must not delay a writer whose commit the last one published.
		if trackedTip, err := p.ReadTrackedTip(); err != nil || lockErr == nil || trackedTip != checkedTip {
			checkedTip = trackedTip
			if resolved, err := isResolved(); resolved || err != nil {
				store.publishWriter.ReleaseLock()
				return resolved, err
			}
		}
		if lockErr == nil {
			return false, nil
		} else if time.Now().After(deadline) {
			return false, fmt.Errorf("another process has used %s for %v: %w", transport.DescribeRemote(p.Repo, p.RemoteName), timeout, lockErr)
		}
		select {
		case <-time.After(publishLockInterval):
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}

// pullShared is Pull for a SharedStore. It shares any fetch that starts after it was called.
func (p *Publisher) pullShared(ctx context.Context, store *SharedStore, reason string) (result Result, remoteTip git.ID, err error) {
	startTime := time.Now()
	isFetched, err := p.acquirePublishLock(ctx, store, store.ConnectionTimeout, func() (bool, error) {
		return !p.AcceptRewrite && hasEventSince(store.Writer, fetchEvent, p.RemoteName, startTime), nil
	})
	if err != nil {
		return result, remoteTip, err
	} else if isFetched {
		o, err := p.startOperation(ctx, Job{})
		return o.Result, o.remoteTip, err
	}
	defer store.publishWriter.ReleaseLock()
	if err := store.findTimeoutSince(p.RemoteName, startTime); err != nil {
		return result, remoteTip, err
	}
	startTime = time.Now()
	result, remoteTip, err = p.pullLocked(ctx, reason)
	if _, isReplayed := p.Remote.(*prefetchedRemote); !isReplayed { // its fetch began earlier
		store.recordContact(p.RemoteName, startTime, err)
	}
	return result, remoteTip, err
}

// recordContact tells the waiting processes the result err of the fetch or push that
// began at startTime.
func (s *SharedStore) recordContact(remoteName string, startTime time.Time, err error) {
	if err == nil {
		recordEvent(s.Writer, fetchEvent, remoteName, startTime)
	} else if errors.Is(err, transport.ErrTimeout) {
		recordEvent(s.Writer, timeoutEvent, remoteName, time.Now())
	}
}

// findTimeoutSince returns an error if a connection timed out after startTime.
// Otherwise each waiting process would wait for an unresponsive remote in turn.
func (s *SharedStore) findTimeoutSince(remoteName string, startTime time.Time) error {
	if !hasEventSince(s.Writer, timeoutEvent, remoteName, startTime) {
		return nil
	}
	return &transport.Error{Remote: transport.Redact(remoteName), Service: transport.ReceivePack, Err: transport.ErrTimeout}
}

func getEventPath(writer *gitdir.Writer, event, remoteName string) string {
	return writer.GetStatePath(event + "-" + git.HashBlob([]byte(remoteName)).String()[:12])
}

// recordEvent neither syncs nor reports an error: a lost record costs one connection.
func recordEvent(writer *gitdir.Writer, event, remoteName string, eventTime time.Time) {
	_ = writer.CreateWithParents(getEventPath(writer, event, remoteName), func(path string) error {
		return os.WriteFile(path, []byte(eventTime.UTC().Format(time.RFC3339Nano)), 0o666)
	})
}

// hasEventSince ignores a time in the future, which a clock adjustment can leave.
func hasEventSince(writer *gitdir.Writer, event, remoteName string, startTime time.Time) bool {
	text, _ := os.ReadFile(getEventPath(writer, event, remoteName))
	eventTime, err := time.Parse(time.RFC3339Nano, string(text))
	return err == nil && eventTime.After(startTime) && !eventTime.After(time.Now())
}
