package busevent

import (
	"cmp"
	"fmt"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// EmitReserve emits the result of Bus.Reserve, and returns EmitError's result.
func (e Emitter) EmitReserve(reserved gitbus.Reserved, err error) error {
	e.EmitOutcome("RESERVE", reserved.Outcome)
	for _, held := range reserved.Conflicts {
		e.Sink.Emit(addReservationReason(event.New("RESERVE CONFLICT").Str("pattern", held.Path).Str("holder", held.Holder).
			Str("held", held.Pattern).Str("expires", formatOptionalTime(held.Expires)), held))
	}
	if reserved.Conflicts != nil {
		return &ReportedError{Class: Failed, Err: err}
	} else if err != nil {
		return e.EmitError("RESERVE", err)
	}
	summary := event.New("RESERVE OK").Int("patterns", len(reserved.Patterns)).Str("expires", formatOptionalTime(reserved.Expires)).
		List("reserved", reserved.Patterns).JSONOnly().Str("commit", reserved.Commit)
	e.Sink.Emit(addPushFields(summary, reserved.Outcome))
	return nil
}

// EmitRelease emits the result of Bus.Release, and returns EmitError's result.
func (e Emitter) EmitRelease(released gitbus.Released, err error) error {
	if e.EmitOutcome("RELEASE", released.Outcome); err != nil {
		return e.EmitError("RELEASE", err)
	}
	for _, pattern := range released.NotHeld {
		e.Sink.Emit(event.New("RELEASE ABSENT").Str("pattern", pattern).Str("holder", released.Holder))
	}
	summary := event.New("RELEASE OK").Int("released", len(released.Patterns)).Str("holder", released.Holder).Str("note", released.NoteID).Str("commit", released.Commit)
	e.Sink.Emit(addPushFields(summary, released.Outcome))
	return nil
}

// EmitFetchFailure is gitbus.ReservationQuery.FetchFailed.
func (e Emitter) EmitFetchFailure(err error) {
	text := "cannot fetch the bus, so a recent reservation from another machine may be missing: " + event.Truncate(err.Error())
	e.Sink.Emit(event.New("RESERVATIONS NOTE").Arg("text", text).Stderr())
}

// EmitReservations emits the result of Bus.Reservations. If one is blocking, it returns
// a *ReportedError of the class Failed.
func (e Emitter) EmitReservations(reservations []gitbus.Reservation, err error) error {
	if err != nil {
		return e.EmitError("RESERVATIONS", err)
	}
	listing, blockingCount, blockedPath := e.newListing("RESERVATIONS"), 0, ""
	for _, held := range reservations {
		kind, mode := "reservation", "exclusive"
		if held.IsShared {
			mode = "shared"
		} else if held.IsBlocking {
			kind, blockingCount, blockedPath = "blocking", blockingCount+1, cmp.Or(blockedPath, held.Path)
		}
		line := event.New("RESERVATION").Str("holder", held.Holder).Str("pattern", held.Pattern).Str("mode", mode).Str("expires", formatOptionalTime(held.Expires))
		if held.Path != "" {
			line.Str("path", held.Path).JSONOnly().Bool("blocking", held.IsBlocking).JSONOnly()
		}
		listing.Emit(kind, addReservationReason(line, held))
	}
	if listing.Close(); blockingCount == 0 {
		e.Sink.Emit(event.New("RESERVATIONS OK").Int("count", len(reservations)))
		return nil
	}
	refused := &gitbus.Refused{Code: gitbus.CodeReserved, Reason: fmt.Sprintf("other participants hold %d exclusive reservation(s) of these paths, such as %q", blockingCount, blockedPath)}
	e.Sink.Emit(e.addReason(event.New("RESERVATIONS FAIL").Int("count", len(reservations)).Int("blocking", blockingCount), refused.Code, "", refused.Reason))
	return &ReportedError{Class: Failed, Err: refused}
}

func addReservationReason(target *event.Event, held gitbus.Reservation) *event.Event {
	if held.Reason == "" {
		return target.Colon().Word("no reason given").Str("reason", "").JSONOnly()
	}
	return target.Message("reason", held.Reason).Truncated()
}
