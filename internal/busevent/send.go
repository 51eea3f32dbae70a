package busevent

import (
	"errors"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// AnnounceSent emits a sent note and flushes the sink. Use it as
// gitbus.SendOptions.Announce, so that a send is complete only once it is reported.
func (e Emitter) AnnounceSent(sent gitbus.Sent) error {
	e.EmitOutcome("SEND", sent.Outcome)
	e.Sink.Emit(addPushFields(event.New("SEND OK").Str("id", sent.ID).Str("path", sent.Path).Str("commit", sent.Commit), sent.Outcome))
	return e.Sink.Flush()
}

// EmitSendError is EmitError for a send. source names where the draft came from.
func (e Emitter) EmitSendError(source string, sent gitbus.Sent, err error) error {
	if err = e.emitError("SEND", source, err); err != nil {
		e.EmitOutcome("SEND", sent.Outcome)
	}
	return err
}

// EmitDraft emits a draft template, or the draft of a rejected commit.
func (e Emitter) EmitDraft(text []byte) { e.Sink.Emit(event.New("DRAFT").Block("text", string(text))) }

// EmitDraftError is EmitError for a draft template. An invalid header is an invalid
// request, so its class is CouldNotRun.
func (e Emitter) EmitDraftError(err error) error {
	failed, ok := errors.AsType[*gitbus.Failed](err)
	if !ok {
		return e.EmitError("DRAFT", err)
	}
	for _, problem := range failed.Faults {
		e.Sink.Emit(e.addReason(event.New("DRAFT REFUSED"), problem.Code, problem.Field, problem.Reason))
	}
	return &ReportedError{Class: CouldNotRun, Err: err}
}

// EmitReceipt emits the result of Bus.Receipt, and returns EmitError's result.
func (e Emitter) EmitReceipt(receipted gitbus.Receipted, err error) error {
	if e.EmitOutcome("RECEIPT", receipted.Outcome); err != nil {
		return e.EmitError("RECEIPT", err)
	}
	for _, note := range receipted.Already {
		e.Sink.Emit(event.New("RECEIPT ALREADY").Str("note", note).Str("lane", receipted.Lane))
	}
	summary := event.New("RECEIPT OK").Int("recorded", len(receipted.Recorded)).Int("already", len(receipted.Already)).Str("commit", receipted.Commit)
	e.Sink.Emit(addPushFields(summary, receipted.Outcome))
	return nil
}
