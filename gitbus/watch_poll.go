package gitbus

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"gitnova/internal/safefile"
)

const (
	// activeInterval is the shortest adaptive interval.
	activeInterval = time.Second
	// intervalPerParticipant limits the checkouts of a bus to 10 polls per second in
	// all, for up to 100 participants. GitHub recommends at most 15.
	intervalPerParticipant = 100 * time.Millisecond
	// idleTimeDivisor is the ratio of the time since the last activity to the adaptive interval.
	idleTimeDivisor = 10
)

// A pollEvent reports the start or the result of one poll.
type pollEvent struct {
	isStart bool
	notices []string
	err     error
}

// A pollSchedule computes the interval between polls.
type pollSchedule struct {
	// fixedInterval is zero for an adaptive schedule.
	fixedInterval time.Duration
	// checkoutCount is the number of repositories that may be polling the remote.
	checkoutCount  int
	lastActivityAt time.Time
	// failureCount counts consecutive failed polls.
	failureCount int
}

func (s *pollSchedule) getInterval(now time.Time) time.Duration {
	if s.fixedInterval > 0 {
		return s.fixedInterval
	}
	interval := max(activeInterval, time.Duration(s.checkoutCount)*intervalPerParticipant, now.Sub(s.lastActivityAt)/idleTimeDivisor)
	return min(min(interval, DefaultInterval)<<min(s.failureCount, 4), DefaultInterval)
}

// A poller pulls from the remote on behalf of one Watch.
type poller struct {
	bus      *Bus
	route    Route
	isShared bool
	// stampFile is the file whose modification time is the start of the latest poll by
	// any watcher of a shared store.
	stampFile string
	// deadline is zero if the watch has no timeout.
	deadline time.Time
	schedule pollSchedule
	activity chan struct{}
}

func newPoller(op *operation, bus *Bus, route Route, interval time.Duration, deadline time.Time) *poller {
	route.NoPush = false
	return &poller{
		bus: bus, route: route, deadline: deadline, isShared: op.isSharedStore(),
		stampFile: filepath.Join(op.repo.GitDir, "nova-bus.poll"),
		schedule:  pollSchedule{fixedInterval: interval}, activity: make(chan struct{}, 1),
	}
}

// recordActivity shortens an adaptive interval. Any goroutine may call it.
func (p *poller) recordActivity() {
	select {
	case p.activity <- struct{}{}:
	default:
	}
}

// run polls until ctx ends, and then closes events.
func (p *poller) run(ctx context.Context, events chan<- pollEvent) {
	defer close(events)
	p.claimPoll(ctx, 0)
	for isFirst := true; ctx.Err() == nil; isFirst = false {
		startedAt := time.Now()
		events <- pollEvent{isStart: true}
		notices, err := p.bus.run(func(op *operation) ([]string, error) {
			if isFirst {
				defer p.initializeSchedule(ctx, op)
			}
			// The first poll of a checkout also checks its state, and repairs it.
			notices, err := p.pull(ctx, op, isFirst && !p.isShared)
			if err == nil && p.isShared {
				notices = append(notices, op.retryFailedPush(ctx, p.route)...)
			}
			return notices, err
		})
		events <- pollEvent{notices: notices, err: err}
		if p.schedule.failureCount++; err == nil {
			p.schedule.failureCount = 0
		}
		p.waitForNextPoll(ctx, time.Since(startedAt))
	}
}

// initializeSchedule ignores errors, which the watch's reader reports.
func (p *poller) initializeSchedule(ctx context.Context, op *operation) {
	view, head, err := op.openHeadView(ctx)
	if err != nil {
		return
	}
	if commit, err := op.repo.ReadCommit(head); err == nil && commit.Committer.When.Before(time.Now().Add(time.Minute)) {
		p.schedule.lastActivityAt = commit.Committer.When
	}
	if !p.isShared {
		p.schedule.checkoutCount = len(view.Roster.Participants)
	}
}

// waitForNextPoll returns when this watcher must poll, or ctx ends. pollDuration is
// the duration of the poll that just finished.
func (p *poller) waitForNextPoll(ctx context.Context, pollDuration time.Duration) {
	// The last poll starts early enough to finish before the deadline.
	finalPollAt := p.deadline.Add(-2*pollDuration - MinInterval)
	for previousPollAt := time.Now(); ; {
		interval := p.schedule.getInterval(time.Now())
		if untilFinalPoll := finalPollAt.Sub(previousPollAt); untilFinalPoll >= MinInterval {
			interval = min(interval, untilFinalPoll)
		}
		select {
		case <-ctx.Done():
			return
		case <-p.activity:
			p.schedule.lastActivityAt = time.Now()
		case <-time.After(time.Until(previousPollAt.Add(interval))):
			var isClaimed bool
			if previousPollAt, isClaimed = p.claimPoll(ctx, interval); isClaimed {
				return
			}
		}
	}
}

// claimPoll reports whether this watcher must poll now. It must not if another
// watcher of the shared store started a poll within interval, at otherPollAt. There
// is no leader, so a watcher that is killed or stalled delays no other. If the stamp
// file is unusable, every watcher polls.
func (p *poller) claimPoll(ctx context.Context, interval time.Duration) (otherPollAt time.Time, isClaimed bool) {
	if !p.isShared {
		return time.Time{}, true
	}
	unlock, err := safefile.Lock(ctx, p.stampFile, 0o666, MinInterval)
	if err != nil {
		return time.Time{}, true
	}
	defer unlock()
	if info, err := os.Stat(p.stampFile); err == nil {
		if age := time.Since(info.ModTime()); age >= 0 && age < interval {
			return time.Now().Add(-age), false
		}
	}
	_ = os.Chtimes(p.stampFile, time.Time{}, time.Now())
	return time.Time{}, true
}

// pull fetches without a lock, and takes one only to move the refs. isForced takes
// it even if the remote has no new commit.
func (p *poller) pull(ctx context.Context, op *operation, isForced bool) (notices []string, err error) {
	if op.repo == nil {
		return nil, op.noRepoErr
	}
	fetched, err := op.prefetchBranch(ctx, p.route)
	if err == nil && (isForced || !fetched.isCurrent) {
		notices, err = op.applyPrefetch(ctx, p.route, fetched)
	}
	return notices, convertPollError(err)
}

// convertPollError never returns a *Failed, because a poll has no commit of its own.
func convertPollError(err error) error {
	if failed, isFailed := errors.AsType[*Failed](convertError(err, "")); isFailed {
		return &Refused{Code: failed.Faults[0].Code, Reason: failed.Error()}
	}
	return err
}
