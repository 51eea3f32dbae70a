// Package busevent renders the results and errors of package gitbus as events.
// Every front end uses it, so all of them report the same tokens and fields. It
// contains no rule of the bus, and no name of a flag: a [Hinter] supplies those.
package busevent

import (
	"gitnova/gitbus"
	"gitnova/internal/event"
)

// A Hinter phrases remedies in the terms of one front end.
type Hinter interface {
	// FormatField returns the front end's name for field, such as "--as".
	FormatField(field gitbus.Field) string
	// FormatRemedy returns how to resolve an error with this code, or "".
	FormatRemedy(code gitbus.Code) string
	// FormatRejectedRemedy returns how to retry or drop a rejected commit.
	FormatRejectedRemedy(rejected gitbus.SetAside) string
}

// An Emitter renders the results of one request to Sink.
type Emitter struct {
	Sink   event.Sink
	Hinter Hinter
	// Max limits the number of listed events of each kind. Zero means no limit.
	Max int
}

func (e Emitter) newListing(token string) *event.Listing {
	return event.NewListing(e.Sink, token, e.Hinter.FormatField(gitbus.FieldMax), e.Max)
}

// EmitOutcome emits the notices and the rejected commits of a write. Call it even
// if the write returned an error.
func (e Emitter) EmitOutcome(token string, outcome gitbus.Outcome) {
	suffix := " NOTE"
	if token == "INBOX" || token == "SHOW" {
		suffix = " NOTICE" // these verbs use NOTE for a listed note
	}
	for _, notice := range outcome.Notices {
		e.Sink.Emit(event.New(token+suffix).Arg("text", notice))
	}
	for _, rejected := range outcome.SetAside {
		e.Sink.Emit(e.newRejectedEvent(token, rejected).Stderr())
	}
}

func (e Emitter) newRejectedEvent(token string, rejected gitbus.SetAside) *event.Event {
	return event.New(token+" KEPT").Str("name", rejected.Name).Str("ref", rejected.Ref).Str("id", rejected.NoteID).
		Quoted("subject", rejected.Subject).Truncated().
		Message("advice", appendRemedy("this commit was rejected", e.Hinter.FormatRejectedRemedy(rejected))).
		Block("transcript", rejected.Transcript)
}

func addPushFields(target *event.Event, outcome gitbus.Outcome) *event.Event {
	if outcome.Local {
		return target.Str("pushed", "").Int("attempts", outcome.Attempts)
	}
	return target.Bool("pushed", outcome.Pushed).Int("attempts", outcome.Attempts)
}
