package gitbus

import (
	"context"
	"fmt"
	"os"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/refwatch"
)

// minNetworkTime is the time that a watch allows its first poll, and a wait its
// advance, even if the timeout is shorter. A very short timeout thus polls once.
const minNetworkTime = 2 * time.Second

// WatchOptions configure Watch. All callbacks run on the goroutine that called it.
type WatchOptions struct {
	Route Route
	// Timeout, if positive, is the maximum duration of the watch, polls included.
	Timeout time.Duration
	// Interval is the time between polls, at least MinInterval. Zero selects an interval
	// that is short after activity on the bus, and grows to DefaultInterval.
	Interval time.Duration
	// NoPoll watches only the local branch, and ignores Route.
	NoPoll bool
	// PollFailed, if set, receives the error of each failed poll, except the first
	// poll of a checkout, whose error ends the watch.
	PollFailed func(error)
	// PollSucceeded, if set, is called after each other poll.
	PollSucceeded func()
}

// Watched is the state of a Watch, and its result.
type Watched struct {
	// Commit is the tip of the local branch, or "" if it has no commit.
	Commit string
	// TimedOut is true if the timeout ended the watch.
	TimedOut bool
	// Polls counts the polls that this watch started.
	Polls int
	// Notices describe the repairs that the polls made.
	Notices []string
}

// Watch calls onChange once at the start, and again whenever the local branch or the
// fuse box has changed, until onChange returns true or an error, the timeout passes, or ctx ends.
// Changes that occur during a call are combined into one further call.
//
// Meanwhile it polls the remote, if there is one, and holds no lock during network
// I/O. The watchers of a shared store share their polls. In a checkout, the first
// call follows the first poll unless that poll stalls. A timeout is not an error.
func (b *Bus) Watch(ctx context.Context, options WatchOptions, onChange func(Watched) (isDone bool, err error)) (Watched, error) {
	if options.Interval != 0 {
		if err := validateInterval(options.Interval); err != nil {
			return Watched{}, err
		}
	}
	return b.run(func(op *operation) (Watched, error) {
		if op.repo == nil {
			return Watched{}, op.noRepoErr
		}
		w := &watchOperation{bus: b.detachSession(), boxPath: op.getSetting("box"), repo: op.repo, options: options, onChange: onChange}
		if options.Timeout > 0 {
			w.deadline = time.Now().Add(options.Timeout)
		}
		if !options.NoPoll {
			route, err := op.resolveRoute(options.Route)
			if err != nil {
				return Watched{}, err
			} else if route.Remote != "" {
				w.poller = newPoller(op, b.detachSession(), route, options.Interval, w.deadline)
			}
		}
		err := w.run(ctx)
		return w.result, err
	})
}

// A watchOperation is the state of one Watch.
type watchOperation struct {
	bus      *Bus
	repo     *git.Repo
	options  WatchOptions
	onChange func(Watched) (bool, error)
	// deadline is zero if there is no timeout.
	deadline time.Time
	// poller is nil if there is no remote to poll.
	poller *poller
	result Watched
	// boxVersion is the version of the fuse box at boxPath before the last call of onChange.
	boxPath, boxVersion string

	hasNotified, hasPolled bool
	// pollStartedAt is zero unless a poll is running.
	pollStartedAt time.Time
}

func (w *watchOperation) run(ctx context.Context) error {
	// A shared store is usable offline, so its notes do not wait for the remote.
	isFirstPollRequired := w.poller != nil && !w.poller.isShared
	if !isFirstPollRequired {
		if isDone, err := w.notifyIfChanged(); isDone || err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	polls := make(chan pollEvent)
	// firstPollTimeout is nil once the first poll has finished or stalled.
	var firstPollTimeout, timeout <-chan time.Time
	if w.poller != nil {
		firstPollTimeout = time.After(minNetworkTime)
		go w.poller.run(ctx, polls)
		defer func() {
			// The poll that moved the branch may still be running.
			cancel()
			for poll := range polls {
				w.result.Notices = append(w.result.Notices, poll.notices...)
			}
		}()
	}
	if !w.deadline.IsZero() {
		timeout = time.After(time.Until(w.deadline))
	}
	refName, _, err := w.repo.FollowRef("HEAD")
	if err != nil {
		return err
	}
	refSignals := refwatch.Start(ctx, w.repo.RefFile(refName))

	for isExpired := false; ; {
		select {
		case <-refSignals:
		case <-timeout:
			isExpired = true
		case <-firstPollTimeout:
			firstPollTimeout = nil
		case poll, isOpen := <-polls:
			if !isOpen || ctx.Err() != nil {
				return ctx.Err()
			} else if err := w.recordPoll(poll); err != nil {
				return err
			} else if w.hasPolled {
				firstPollTimeout = nil
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		if isFirstPollRequired && firstPollTimeout != nil {
			continue
		}
		if isDone, err := w.notifyIfChanged(); isDone || err != nil {
			return err
		} else if isExpired && firstPollTimeout == nil {
			w.result.TimedOut = true
			w.reportStalledPoll()
			return nil
		}
	}
}

func (w *watchOperation) notifyIfChanged() (isDone bool, err error) {
	head, err := w.repo.ReadRef("HEAD")
	if err != nil {
		return false, err
	}
	commit := ""
	if !head.IsZero() {
		commit = head.String()
	}
	if w.hasNotified {
		if commit == w.result.Commit && readFileVersion(w.boxPath) == w.boxVersion {
			return false, nil
		} else if w.poller != nil {
			w.poller.recordActivity()
		}
		settings, _ := w.bus.Settings() // a later Join may have recorded a box; a read reports invalid settings
		w.boxPath = settings.Box
	}
	w.hasNotified, w.result.Commit, w.boxVersion = true, commit, readFileVersion(w.boxPath)
	return w.onChange(w.result)
}

// readFileVersion returns the size and modification time of path, or "" if they are unavailable.
func readFileVersion(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// recordPoll returns an error only if the poll's failure ends the watch.
func (w *watchOperation) recordPoll(poll pollEvent) error {
	if poll.isStart {
		w.result.Polls++
		w.pollStartedAt = time.Now()
		return nil
	}
	w.result.Notices = append(w.result.Notices, poll.notices...)
	if poll.err != nil && !w.hasPolled && !w.poller.isShared {
		return poll.err
	}
	w.hasPolled, w.pollStartedAt = true, time.Time{}
	if w.reportPollError(poll.err); poll.err == nil && w.options.PollSucceeded != nil {
		w.options.PollSucceeded()
	}
	return nil
}

// reportStalledPoll distinguishes an unresponsive remote from a bus without news.
func (w *watchOperation) reportStalledPoll() {
	if elapsed := time.Since(w.pollStartedAt); !w.pollStartedAt.IsZero() && (!w.hasPolled || elapsed >= minNetworkTime) {
		w.reportPollError(fmt.Errorf("the poll of %s did not finish in %v: %w", w.poller.route.Remote, elapsed.Round(time.Second), context.DeadlineExceeded))
	}
}

func (w *watchOperation) reportPollError(err error) {
	if err != nil && w.options.PollFailed != nil {
		w.options.PollFailed(err)
	}
}

// ReadHead returns the commit at the tip of the local branch. It reads no object, so
// a caller can compare it with an earlier result before a more expensive read.
func (b *Bus) ReadHead() (string, error) {
	return b.run(func(op *operation) (string, error) {
		if op.repo == nil {
			return "", op.noRepoErr
		}
		head, err := op.repo.ReadRef("HEAD")
		return head.String(), err
	})
}
