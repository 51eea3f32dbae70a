package gitbus

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gitnova/gitbus/internal/inbox"
)

// The limits and the default of WaitOptions.
const (
	MaxWait         = time.Hour
	MinInterval     = 100 * time.Millisecond
	DefaultInterval = 10 * time.Second
)

// errNoNewEntry aborts an advance whose new entries another process announced first.
var errNoNewEntry = errors.New("the inbox has no new entry")

// WaitOptions specify whose inbox to wait on, and for how long.
type WaitOptions struct {
	InboxOptions
	Route
	// Deadline and Interval are the Timeout and Interval of [WatchOptions].
	Deadline, Interval time.Duration
	// Advance moves the cursor past the listing that ends the wait.
	Advance bool
	// ReplyTo, if set, names a note. The wait then ends only when a recipient has answered
	// or closed that note, and the listing has only the replies.
	ReplyTo string
	// OnStart, if set, is called before the first poll with the reader's name and
	// cursor. The cursor is empty if the checkout has no usable one. An error ends the wait.
	OnStart func(reader, cursor string) error
	// PollFailed is that of [WatchOptions].
	PollFailed func(error)
}

// Validate returns a *RequestError for each duration that is out of range.
func (o WaitOptions) Validate() error {
	var problems []error
	if o.Deadline <= 0 || o.Deadline > MaxWait {
		problems = append(problems, newRequestError(CodeInvalidValue, FieldWaitTimeout, "must be above zero and at most 60m, got %v; to wait longer, wait again", o.Deadline))
	}
	return errors.Join(append(problems, validateInterval(o.Interval))...)
}

func validateInterval(interval time.Duration) error {
	if interval < MinInterval {
		return newRequestError(CodeInvalidValue, FieldInterval, "must be at least %v, got %v", MinInterval, interval)
	}
	return nil
}

// Waited is the result of Wait.
type Waited struct {
	// Inbox is the latest read.
	Inbox *Inbox
	// Responses holds the answered and closed deliveries of WaitOptions.ReplyTo.
	Responses []Delivery
	// TimedOut is true if the deadline passed without a new entry.
	TimedOut bool
	// FutureCutoff is true if the wait ended at once because the inbox's SwitchDay
	// is in the future, and would exclude every note that arrives.
	FutureCutoff bool
	// After is the elapsed time.
	After time.Duration
	Polls int
	// Notices describe the repairs that the polls made to the checkout.
	Notices []string
	// Advanced is set if an advance was attempted.
	Advanced *Advanced
}

// Wait watches the bus, as [Bus.Watch] does, until the inbox has a new entry or a
// future cutoff, and then calls show. A timeout is not an error.
func (b *Bus) Wait(ctx context.Context, options WaitOptions, show func(Waited) error) (Waited, error) {
	withInterval := options
	withInterval.Interval = cmp.Or(options.Interval, DefaultInterval)
	if err := withInterval.Validate(); err != nil {
		return Waited{}, err
	}
	w := &waitOperation{bus: b.detachSession(), options: options, show: show, startedAt: time.Now()}
	if _, err := b.run(func(op *operation) (bool, error) { return true, w.start(ctx, op) }); err != nil {
		return Waited{}, err
	}
	watchOptions := WatchOptions{Route: w.options.Route, Timeout: options.Deadline, Interval: options.Interval, PollFailed: options.PollFailed}
	watched, err := b.Watch(ctx, watchOptions, func(watched Watched) (bool, error) {
		w.recordProgress(watched)
		return w.checkInbox(ctx)
	})
	w.recordProgress(watched)
	return w.result, err
}

// A waitOperation is the state of one Wait.
type waitOperation struct {
	bus       *Bus
	options   WaitOptions
	show      func(Waited) error
	startedAt time.Time
	isShared  bool
	result    Waited
}

// start resolves the options once, so that a later Join does not change the reader, and calls OnStart.
func (w *waitOperation) start(ctx context.Context, op *operation) error {
	w.isShared = op.isSharedStore()
	var inboxErr, routeErr error
	w.options.InboxOptions, inboxErr = op.resolveInboxOptions(w.options.InboxOptions)
	w.options.Route, routeErr = op.resolveRoute(w.options.Route)
	if err := errors.Join(inboxErr, routeErr); err != nil || w.options.OnStart == nil {
		return err
	}
	return w.options.OnStart(op.findCursor(ctx, w.options.As))
}

// findCursor returns the roster's name for as, and that participant's cursor. It
// ignores errors: the first pull may resolve them, and the first read reports the rest.
func (op *operation) findCursor(ctx context.Context, as string) (name, commit string) {
	revision, err := op.openHeadRevision(ctx)
	if err != nil {
		return as, ""
	}
	reader, err := revision.Roster.FindSender(as)
	if err != nil {
		return as, ""
	}
	if cursor, _ := inbox.ReadCursor(revision, reader); !cursor.Commit.IsZero() {
		commit = cursor.Commit.String()
	}
	return reader.Name, commit
}

func (w *waitOperation) recordProgress(watched Watched) {
	w.result.Polls, w.result.Notices, w.result.TimedOut = watched.Polls, watched.Notices, watched.TimedOut
	w.result.After = time.Since(w.startedAt)
}

// checkInbox reads the inbox, and delivers it if it ends the wait.
func (w *waitOperation) checkInbox(ctx context.Context) (isDone bool, err error) {
	if w.options.ReplyTo != "" {
		if err := w.checkResponses(ctx); err != nil {
			return false, err
		}
	}
	current, err := w.bus.Inbox(ctx, w.options.InboxOptions)
	if err != nil || !w.recordInbox(current) {
		return false, err
	} else if !w.options.Advance {
		return true, w.show(w.result)
	}
	route := w.options.Route
	// A shared store publishes the cursor with its next push, and the watch has pulled.
	route.NoPush = route.NoPush || w.isShared
	// The connection times out before ctx does, so that the listing is still delivered
	// and the error names the remote.
	remaining := max(w.options.Deadline-time.Since(w.startedAt), minNetworkTime)
	route.Timeout = min(route.Timeout, remaining)
	ctx, cancel := context.WithTimeout(ctx, remaining+minNetworkTime/4)
	defer cancel()
	// Advance reads the inbox again under its lock, so that no note is announced twice.
	advanced, err := w.bus.Advance(ctx, w.options.InboxOptions, route, func(locked *Inbox) error {
		if !w.recordInbox(locked) {
			return errNoNewEntry
		}
		return w.show(w.result)
	})
	if errors.Is(err, errNoNewEntry) {
		return false, nil
	}
	w.result.Advanced = &advanced
	return true, err
}

// recordInbox stores current in the result, and reports whether it ends the wait.
func (w *waitOperation) recordInbox(current *Inbox) bool {
	w.result.Inbox, w.result.After = current, time.Since(w.startedAt)
	w.result.FutureCutoff = current.SwitchDay.Time().After(time.Now())
	if w.options.ReplyTo != "" {
		return len(w.result.Responses) > 0
	}
	return current.New() > 0 || w.result.FutureCutoff
}
