package busevent

import (
	"encoding/base64"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// EmitShow emits the result of Bus.Show, and returns EmitError's result.
func (e Emitter) EmitShow(result gitbus.ShowResult, err error) error {
	if e.EmitOutcome("SHOW", gitbus.Outcome{Notices: result.Notices}); err != nil {
		return e.EmitError("SHOW", err)
	}
	listing := e.newListing("SHOW")
	for i, note := range result.Notes {
		noteEvent := event.New("SHOW NOTE").Str("id", note.ID).Quoted("from", note.From).Quoted("to", note.To).Quoted("cc", note.Cc).
			Str("at", note.Stamp()).List("re", note.Re).Str("kind", note.Kind).Str("path", note.Path)
		addSignatureField(noteEvent, note.Marks)
		listing.Emit("note", addTamperFields(noteEvent, note.Marks).Message("subject", note.Subject).Block("body", note.Body))
		if e.Max > 0 && i >= e.Max {
			continue
		}
		if note.OmittedBytes > 0 {
			e.Sink.Emit(event.New("SHOW TRUNCATED").Str("id", note.Target()).Int("omitted", note.OmittedBytes).
				Message("advice", "show this id with "+e.Hinter.FormatField(gitbus.FieldRaw)+" for the whole body"))
		}
		for _, attachment := range note.Attachments {
			e.Sink.Emit(newAttachmentEvent(&note, attachment))
		}
	}
	listing.Close()
	e.Sink.Emit(event.New("SHOW OK").Int("notes", len(result.Notes)))
	return nil
}

func newAttachmentEvent(note *gitbus.Note, attachment gitbus.AttachmentInfo) *event.Event {
	return event.New("SHOW ATTACHMENT").Str("id", note.Target()).Quoted("name", attachment.Name).Int("bytes", attachment.Size).Str("sha256", attachment.SHA256)
}

// EmitAttachment emits the attachment with name that Bus.Show read, in base64.
func (e Emitter) EmitAttachment(name string, result gitbus.ShowResult) {
	e.EmitShowWarnings(result)
	for _, attachment := range result.Notes[0].Attachments {
		if strings.EqualFold(attachment.Name, name) {
			e.Sink.Emit(newAttachmentEvent(&result.Notes[0], attachment).Str("base64", base64.StdEncoding.EncodeToString(result.Attachment)))
		}
	}
}

// EmitShowWarnings emits, for stderr, the notices and marks that a bare body or attachment cannot carry.
func (e Emitter) EmitShowWarnings(result gitbus.ShowResult) {
	for _, notice := range result.Notices {
		e.Sink.Emit(event.New("SHOW NOTICE").Arg("text", notice).Stderr())
	}
	if note := result.Notes[0]; note.Marks != (gitbus.Marks{}) {
		warning := event.New("SHOW MARKED").Str("id", note.Target())
		addSignatureField(warning, note.Marks)
		e.Sink.Emit(addTamperFields(warning, note.Marks).Stderr())
	}
}
