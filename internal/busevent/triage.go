package busevent

import (
	"time"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// EmitClose emits the result of Bus.CloseNotes, and returns EmitError's result.
func (e Emitter) EmitClose(closed gitbus.Closed, err error) error {
	if e.EmitOutcome("CLOSE", closed.Outcome); err != nil {
		return e.EmitError("CLOSE", err)
	}
	summary := event.New("CLOSE OK").Int("closed", closed.Count).Int("unannounced", closed.UnannouncedCount).Int("already", closed.AlreadyCount)
	e.Sink.Emit(addPushFields(summary.Str("commit", closed.Commit), closed.Outcome))
	return nil
}

// EmitRetract emits the result of Bus.Retract, and returns EmitError's result.
func (e Emitter) EmitRetract(retracted gitbus.Retracted, err error) error {
	if e.EmitOutcome("RETRACT", retracted.Outcome); err != nil {
		return e.EmitError("RETRACT", err)
	}
	summary := event.New("RETRACT OK").Str("id", retracted.Note).Bool("already", retracted.Already).Str("commit", retracted.Commit)
	e.Sink.Emit(addPushFields(summary, retracted.Outcome))
	return nil
}

// EmitSent emits the result of Bus.ListSent, and returns EmitError's result.
func (e Emitter) EmitSent(deliveries []gitbus.Delivery, err error) error {
	if err != nil {
		return e.EmitError("SENT", err)
	}
	listing, notePaths := e.newListing("SENT"), map[string]bool{}
	for i := range deliveries {
		notePaths[deliveries[i].Path] = true
		listing.Emit("note", newDeliveryEvent(&deliveries[i]))
	}
	listing.Close()
	e.Sink.Emit(event.New("SENT OK").Int("notes", len(notePaths)).Int("deliveries", len(deliveries)))
	return nil
}

func newDeliveryEvent(delivery *gitbus.Delivery) *event.Event {
	result := event.New("SENT NOTE").Str("id", delivery.ID).Str("to", delivery.To).Str("state", string(delivery.State)).
		Str("at", delivery.Stamp()).Str("path", delivery.Path).JSONOnly()
	if delivery.IsUnpublished {
		result.Bool("unpublished", true)
	}
	return addTamperFields(result, gitbus.Marks{Retracted: delivery.Retracted}).Message("subject", delivery.Subject).Truncated()
}

// EmitStatus emits the result of Bus.GetStatus, and returns EmitError's result.
func (e Emitter) EmitStatus(status gitbus.Status, err error) error {
	if err != nil {
		return e.EmitError("STATUS", err)
	}
	listing := e.newListing("STATUS")
	for _, participant := range status.Participants {
		listing.Emit("participant", event.New("STATUS PARTICIPANT").Str("name", participant.Name).Str("active", formatOptionalTime(participant.Active)).
			Int("open", participant.OpenCount).Str("oldest", formatOptionalTime(participant.Oldest)).Int("reservations", participant.ReservationCount))
	}
	listing.Close()
	for _, rejected := range status.Rejected {
		e.Sink.Emit(e.newRejectedEvent("STATUS", rejected))
	}
	e.Sink.Emit(event.New("STATUS OK").Str("as", status.As).Int("participants", len(status.Participants)).
		Int("unpublished", status.UnpublishedCount).Int("rejected", len(status.Rejected)).Bool("local", status.Local))
	return nil
}

// formatOptionalTime returns at as a UTC timestamp, or "" if it is zero.
func formatOptionalTime(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}
