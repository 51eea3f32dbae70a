package busevent

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// The inputs of a front end that the hints of an inbox refer to.
const (
	FieldOpen         gitbus.Field = "open"
	FieldCarryHistory gitbus.Field = "carry_history"
)

// openListHintThreshold is the length of the open list above which a listing of
// only the new entries explains how to see the others.
const openListHintThreshold = 50

// A CutoffHinter returns the front end's command that sets the cutoff of reader to the current time.
type CutoffHinter func(reader string) string

// An InboxEmitter renders one request of Bus.Inbox, Bus.Advance or Bus.Wait. Its
// methods are the callbacks of those operations.
type InboxEmitter struct {
	Emitter
	FormatCutoffCommand CutoffHinter
	// Options are those of the request. Options.Max must equal Emitter.Max.
	Options gitbus.InboxOptions
	// IsAdvance is true if the request moves the cursor.
	IsAdvance bool
	// IsBrief omits every event and field that a reader does not need to answer the notes.
	IsBrief bool

	hasNewEntries, hasFinishedOutput bool
	emittedNoticeCount               int
}

var listedSections = [...]struct {
	section gitbus.Section
	kind    string
}{{gitbus.Notes, "note"}, {gitbus.Heard, "heard"}, {gitbus.Receipts, "receipt"}}

// EmitInbox emits a listing and flushes the sink, so that the cursor moves only after delivery.
func (e *InboxEmitter) EmitInbox(inbox *gitbus.Inbox) error {
	if e.hasNewEntries = inbox.New() > 0; e.IsBrief {
		e.emitBriefInbox(inbox)
		return e.Sink.Flush()
	}
	openCount, heardCount := inbox.CountOpen(), inbox.CountSection(gitbus.Heard).Open
	e.Sink.Emit(newScopeEvent("INBOX", inbox.Scope).Int("carrying", openCount).Int("parsed", inbox.Parsed).JSONOnly())
	if !inbox.SwitchDay.IsZero() {
		e.Sink.Emit(event.New("INBOX LEGACY").Str("before", inbox.SwitchDay.String()).Int("notes", inbox.LegacyNotes).Int("unreadable", inbox.LegacyUnreadable))
	}
	e.emitCutoffWarning(inbox.SwitchDay, inbox.Reader, e.FormatCutoffCommand)
	e.Sink.Emit(event.New("INBOX OPEN").Int("carrying", openCount).Int("heard", heardCount))
	if e.Options.NewOnly && !inbox.Full && openCount > openListHintThreshold {
		e.emitHintf("%s lists all %d open notes; they are also in %s/OPEN", e.Hinter.FormatField(FieldOpen), openCount, inbox.Lane)
	}
	if omittedCount := e.emitEntries(inbox); e.IsAdvance && omittedCount > 0 {
		e.emitHintf("the notes omitted by %s stay open, and the next listing announces the new ones", e.Hinter.FormatField(gitbus.FieldMax))
	}
	noteCount, receiptCount := inbox.CountSection(gitbus.Notes).Open, inbox.CountSection(gitbus.Receipts).Open
	e.Sink.Emit(event.New("INBOX OK").Str("as", inbox.Reader).Int("carrying", openCount).Int("open", noteCount+receiptCount).
		Int("notes", noteCount).Int("receipts", receiptCount).Int("heard", heardCount).
		Int("unaddressed", len(inbox.Unaddressed)).Int("unreadable", inbox.CountSection(gitbus.UnreadableFiles).Open))
	return e.Sink.Flush()
}

// emitBriefInbox emits the entries alone or, if there are none, the length of the open list.
func (e *InboxEmitter) emitBriefInbox(inbox *gitbus.Inbox) {
	e.emitCutoffWarning(inbox.SwitchDay, inbox.Reader, e.FormatCutoffCommand)
	if e.emitEntries(inbox); len(inbox.Entries) == 0 {
		e.Sink.Emit(event.New("INBOX OK").Int("carrying", inbox.CountOpen()))
	}
}

func (e *InboxEmitter) emitHintf(template string, args ...any) {
	e.Sink.Emit(event.New("INBOX HINT").Arg("text", fmt.Sprintf(template, args...)))
}

func (e *InboxEmitter) emitEntries(inbox *gitbus.Inbox) (omittedCount int) {
	listing := e.newListing("INBOX")
	defer listing.Close()
	for _, problem := range inbox.Unreadable {
		listing.Emit("unreadable", event.New("INBOX UNREADABLE").Str("path", problem.Place).Message("reason", problem.Reason).Truncated())
	}
	for _, problem := range inbox.Unaddressed {
		listing.Emit("unaddressed", event.New("INBOX UNADDRESSED").Str("path", problem.Place).Message("reason", problem.Reason).Truncated())
	}
	for _, sender := range inbox.Senders {
		listing.Emit("sender", event.New("INBOX SUMMARY").Str("from", sender.From).Int("open", sender.Open).Int("new", sender.New).
			Int("urgent", sender.Urgent).Str("oldest", formatOptionalTime(sender.Oldest)))
	}
	for _, listed := range listedSections {
		token := "INBOX " + strings.ToUpper(listed.kind)
		for i := range inbox.Entries {
			if entry := &inbox.Entries[i]; entry.Section == listed.section {
				listing.Emit(listed.kind, e.newEntryEvent(token, entry))
			}
		}
		count := inbox.CountSection(listed.section).Omitted
		listing.AddOmitted(listed.kind, count)
		omittedCount += count
	}
	return omittedCount
}

func (e *InboxEmitter) newEntryEvent(token string, entry *gitbus.Entry) *event.Event {
	result := event.New(token).Str("id", entry.ID)
	if !e.IsBrief {
		result.Str("from", entry.From).Str("addr", entry.Addr).Str("at", entry.Stamp()).Str("path", entry.Path).Bool("new", entry.New).JSONOnly()
	} else if result.Str("from", entry.From).JSONOnly(); entry.ID == "" { // an id starts with its sender's slug
		result.Str("path", entry.Path)
	}
	if !e.IsBrief || entry.Urgent {
		result.Bool("urgent", entry.Urgent).JSONOnly()
	}
	if !e.IsBrief || entry.FYI {
		result.Bool("fyi", entry.FYI).JSONOnly()
	}
	if e.Options.Headers {
		result.List("to", entry.To).JSONOnly().List("cc", entry.Cc).JSONOnly().List("re", entry.Re).JSONOnly()
	}
	addSignatureField(result, entry.Marks)
	if entry.Excerpt != nil {
		if !e.IsBrief || entry.Excerpt.OmittedBytes > 0 {
			result.Int("omitted", entry.Excerpt.OmittedBytes)
		}
		result.Block("body", entry.Excerpt.Text)
	}
	return addTamperFields(result, entry.Marks).Message("subject", entry.Subject).Truncated()
}

func addSignatureField(target *event.Event, marks gitbus.Marks) {
	if marks.Signature != "" {
		target.Str("signature", marks.Signature)
	}
}

func addTamperFields(target *event.Event, marks gitbus.Marks) *event.Event {
	if marks.Edited {
		target.Bool("edited", true)
	}
	if marks.WrongLane {
		target.Str("lane", "wrong")
	}
	if marks.Retracted {
		target.Bool("retracted", true)
	}
	if marks.Withheld {
		target.Bool("withheld", true)
	}
	return target
}

func newScopeEvent(token string, scope gitbus.Scope) *event.Event {
	mode := "since"
	if scope.Full {
		mode = "full"
	}
	return event.New(token+" SCOPE").Str("mode", mode).Str("cursor", scope.Cursor).Int("changed", scope.Changed)
}

// emitCutoffWarning emits the line that nova-bus defines for a cutoff that is a recent date.
func (e Emitter) emitCutoffWarning(cutoff gitbus.SwitchDay, reader string, formatCommand CutoffHinter) {
	if cutoff.IsRecentDate() {
		e.Sink.Emit(event.New("INBOX SWITCH").Word("your switch-day line is the date").Arg("date", cutoff.String()).Comma().
			Word("which hides every note dated").Arg("hides", cutoff.Time().AddDate(0, 0, -1).Format(time.DateOnly)).
			Word("or earlier; draw it at an instant, once").Message("command", formatCommand(reader)))
	}
}

// FinishOutput is gitbus.InboxOptions.FinishOutput. It emits the last events of an
// advance, and returns an error unless they and the listing were delivered.
func (e *InboxEmitter) FinishOutput(advanced gitbus.Advanced, advanceErr error) error {
	e.hasFinishedOutput = true
	// Confirm the listing separately: a consumer that exits within it never reads the last event.
	listingErr := e.confirmDelivery()
	e.EmitOutcome("INBOX", advanced.Outcome)
	if advanceErr == nil && !e.IsBrief {
		e.Sink.Emit(addPushFields(event.New("INBOX CURSOR").Str("commit", advanced.Cursor).Int("carrying", advanced.Carrying), advanced.Outcome))
	}
	if listingErr != nil {
		return listingErr
	}
	return e.confirmDelivery()
}

// confirmDelivery waits for the consumer if the sink supports that and a new entry could be lost.
func (e *InboxEmitter) confirmDelivery() error {
	if sink, canConfirm := e.Sink.(interface{ ConfirmDelivery() error }); canConfirm && e.hasNewEntries {
		return sink.ConfirmDelivery()
	}
	return e.Sink.Flush()
}

// EmitAdvance emits what FinishOutput has not, and returns EmitError's result under token.
func (e *InboxEmitter) EmitAdvance(token string, advanced gitbus.Advanced, err error) error {
	if !e.hasFinishedOutput {
		e.EmitOutcome("INBOX", advanced.Outcome)
	}
	if errors.Is(err, event.ErrUndelivered) {
		e.Sink.Emit(event.New("INBOX NOTICE").Arg("text", err.Error()+"; the next run lists the new notes again").Stderr())
		return nil
	}
	if history, ok := errors.AsType[*gitbus.HistoryError](err); ok {
		reason := fmt.Sprintf("%v; to open them add %s, and to start from now run: %s",
			history, e.Hinter.FormatField(FieldCarryHistory), e.FormatCutoffCommand(history.Reader))
		e.Sink.Emit(event.New(token+" REFUSED").Message("reason", reason).Int("notes", history.Notes).JSONOnly())
		return &ReportedError{Class: Failed, Err: err}
	}
	return e.EmitError(token, err)
}
