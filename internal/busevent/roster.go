package busevent

import (
	"slices"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// EmitNames emits the result of Bus.Roster, and returns EmitError's result.
func (e Emitter) EmitNames(roster *gitbus.Roster, err error) error {
	if err != nil {
		return e.EmitError("NAMES", err)
	}
	listing, senderCount := e.newListing("NAMES"), 0
	for _, participant := range roster.Participants {
		nameEvent := event.New("NAMES NAME").Quoted("name", participant.Name).Str("lane", participant.Lane).QuotedList("aliases", participant.Aliases)
		if roster.IsRetired(participant.Name) {
			nameEvent.Bool("retired", true)
		}
		listing.Emit("name", nameEvent)
		if participant.Lane != "" {
			senderCount++
		}
	}
	groups := slices.DeleteFunc(slices.Clone(roster.Groups), gitbus.Group.ListsRetired)
	for _, group := range groups {
		listing.Emit("group", event.New("NAMES GROUP").Quoted("name", group.Name).QuotedList("members", group.Members))
	}
	listing.Close()
	e.Sink.Emit(event.New("NAMES OK").Int("participants", len(roster.Participants)).Int("groups", len(groups)).Int("senders", senderCount))
	return nil
}

// EmitRosterUpdate emits the result of a change to the roster, and returns EmitError's result.
func (e Emitter) EmitRosterUpdate(update gitbus.RosterUpdate, err error) error {
	if e.EmitOutcome("ROSTER", update.Outcome); err != nil {
		return e.EmitError("ROSTER", err)
	}
	e.Sink.Emit(addPushFields(event.New("ROSTER OK").Bool("changed", update.Changed).Str("commit", update.Commit), update.Outcome))
	return nil
}

// EmitInit emits the result of gitbus.Init, and returns EmitError's result.
func (e Emitter) EmitInit(result gitbus.Founded, err error) error {
	if e.EmitOutcome("INIT", result.Outcome); err != nil {
		return e.EmitError("INIT", err)
	}
	for _, participant := range result.Roster.Participants {
		e.Sink.Emit(event.New("INIT NAME").Quoted("name", participant.Name).Str("lane", participant.Lane).Str("email", participant.GitEmail))
	}
	summary := event.New("INIT OK").Int("participants", len(result.Roster.Participants)).Str("keeper", result.Keeper).Str("commit", result.Commit)
	e.Sink.Emit(addPushFields(summary, result.Outcome))
	return nil
}

// EmitJoin emits the result of gitbus.Join, and returns EmitError's result.
func (e Emitter) EmitJoin(joined gitbus.Joined, err error) error {
	if e.EmitOutcome("JOIN", joined.Outcome); err != nil {
		return e.EmitError("JOIN", err)
	}
	summary := event.New("JOIN OK").Str("as", joined.Name)
	if joined.ReceiptMaxWords > 0 {
		summary.Int("receipt-max-words", joined.ReceiptMaxWords)
	}
	summary.Str("remote", joined.Remote).Str("branch", joined.Branch)
	if joined.IsProjectBus {
		addPushFields(summary.Bool("added", joined.Added), joined.Outcome)
	}
	e.Sink.Emit(summary)
	return nil
}
