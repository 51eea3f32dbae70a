package busevent

import (
	"encoding/base64"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// EmitSync emits the result of Bus.Sync, AcceptRewrite, Republish or Retry, and returns
// EmitError's result.
func (e Emitter) EmitSync(synced gitbus.Synced, err error) error {
	if e.Max > 0 { // the error states the total
		synced.SetAside = synced.SetAside[:min(e.Max, len(synced.SetAside))]
	}
	if e.EmitOutcome("SYNC", synced.Outcome); err != nil {
		return e.EmitError("SYNC", err)
	}
	listing := e.newListing("SYNC")
	for _, rejected := range synced.Remaining {
		listing.Emit("kept", e.newRejectedEvent("SYNC", rejected))
	}
	listing.Close()
	e.Sink.Emit(event.New("SYNC OK").Str("commit", synced.Commit).Int("pulled", synced.Pulled).Int("published", synced.Published).
		Int("refused", len(synced.Remaining)).Int("attempts", synced.Attempts))
	return nil
}

// EmitDrop emits the result of Bus.Drop, and returns EmitError's result.
func (e Emitter) EmitDrop(dropped gitbus.SetAside, err error) error {
	if err == nil {
		e.Sink.Emit(event.New("SYNC DROPPED").Str("name", dropped.Name).Message("subject", dropped.Subject).Truncated())
	}
	return e.EmitError("SYNC", err)
}

// EmitOmittedAttachments emits, for stderr, the attachments that the draft of a rejected note lacks.
func (e Emitter) EmitOmittedAttachments(attachments []gitbus.Attachment, advice string) {
	for _, attachment := range attachments {
		e.Sink.Emit(newRejectedAttachmentEvent(attachment).Message("advice", advice).Stderr())
	}
}

// EmitRejectedAttachment emits an attachment of a rejected note, in base64.
func (e Emitter) EmitRejectedAttachment(attachment gitbus.Attachment) {
	e.Sink.Emit(newRejectedAttachmentEvent(attachment).Str("base64", base64.StdEncoding.EncodeToString(attachment.Content)))
}

func newRejectedAttachmentEvent(attachment gitbus.Attachment) *event.Event {
	return event.New("SYNC ATTACHMENT").Quoted("name", attachment.Name).Int("bytes", len(attachment.Content))
}
