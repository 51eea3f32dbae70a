package busevent

import (
	"cmp"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// BindWaitCallbacks sets the callbacks of options that report the start of a wait and each failed poll.
func (e *InboxEmitter) BindWaitCallbacks(options *gitbus.WaitOptions) {
	options.OnStart = func(reader, cursor string) error {
		if e.IsBrief {
			return nil
		}
		e.Sink.Emit(event.New("WAIT").Str("as", reader).Duration("timeout", options.Deadline).Duration("interval", cmp.Or(options.Interval, gitbus.DefaultInterval)).Str("cursor", cursor))
		return e.Sink.Flush()
	}
	options.PollFailed = func(err error) {
		e.Sink.Emit(event.New("WAIT POLL").Word("fetch").Message("reason", err.Error()).Truncated().Stderr())
		_ = e.Sink.Flush() // a later Flush returns the same error
	}
}

// EmitWaitListing is the show callback of Bus.Wait.
func (e *InboxEmitter) EmitWaitListing(waited gitbus.Waited) error {
	// For a date, the listing's INBOX SWITCH event gives the reason.
	if cutoff := waited.Inbox.SwitchDay; waited.FutureCutoff && !cutoff.IsRecentDate() {
		e.Sink.Emit(event.New("WAIT NOTE").Arg("text", "not waiting: the legacy cutoff "+cutoff.String()+" is in the future and excludes every note until then"))
	}
	if !e.IsBrief {
		e.Sink.Emit(event.New("WAIT OK").Int("new", waited.Inbox.New()).Duration("after", waited.After.Round(time.Millisecond)).Int("polls", waited.Polls))
	}
	// A brief listing with a reply already shows that the note is answered.
	for i := range waited.Responses {
		if response := &waited.Responses[i]; !e.IsBrief || response.State == gitbus.StateClosed || len(waited.Inbox.Entries) == 0 {
			e.Sink.Emit(newDeliveryEvent(response))
		}
	}
	if err := e.EmitInbox(waited.Inbox); err != nil {
		return err
	}
	e.emitWaitNotices(waited.Notices)
	return nil
}

func (e *InboxEmitter) emitWaitNotices(notices []string) {
	e.EmitOutcome("WAIT", gitbus.Outcome{Notices: notices[e.emittedNoticeCount:]})
	e.emittedNoticeCount = len(notices)
}

// EmitWait emits the rest of the result of Bus.Wait, and returns EmitError's result.
func (e *InboxEmitter) EmitWait(waited gitbus.Waited, err error) error {
	e.emitWaitNotices(waited.Notices)
	if waited.Advanced != nil {
		return e.EmitAdvance("WAIT", *waited.Advanced, err)
	}
	if waited.TimedOut && e.IsBrief {
		e.Sink.Emit(event.New("WAIT TIMEOUT"))
	} else if waited.TimedOut {
		e.emitCutoffWarning(waited.Inbox.SwitchDay, waited.Inbox.Reader, e.FormatCutoffCommand)
		e.Sink.Emit(event.New("WAIT TIMEOUT").Duration("after", waited.After.Round(time.Millisecond)).Int("polls", waited.Polls).Str("cursor", waited.Inbox.Cursor))
	}
	return e.EmitError("WAIT", err)
}
