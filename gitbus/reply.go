package gitbus

import (
	"cmp"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

// addressReply fills in a draft from the note that it answers.
func (op *operation) addressReply(view *store.View, draft *format.Draft, options SendOptions, author *format.Participant) error {
	original, _, err := view.ReadTargetNote(options.ReplyTo)
	if err != nil {
		return err
	}
	draft.Re = append([]string{original.Target()}, draft.Re...)
	originalAuthor := cmp.Or(view.Roster.ResolveAddress(original.From).FindSingleParticipant(), view.Roster.LaneOwners[format.LaneOf(original.Path)])
	to := view.Roster.ResolveAddress(original.To).Participants
	if draft.To == "" && originalAuthor != nil {
		if draft.To = originalAuthor.Name; originalAuthor == author { // a reply to one's own note has the same recipients
			draft.To = formatFollowUpRecipients(view.Roster.ResolveAddress(original.To), author)
		}
	}
	if options.ReplyAll {
		var others []string
		for _, participant := range slices.Concat(to, view.Roster.ResolveAddress(original.Cc).Participants) {
			if participant != author && !view.Roster.IsRetired(participant) && !view.Roster.ResolveAddress(draft.To).Includes(participant) && !slices.Contains(others, participant.Name) {
				others = append(others, participant.Name)
			}
		}
		draft.Cc = strings.Trim(strings.Join(append(others, draft.Cc), "; "), "; ")
	}
	if draft.Subject == "" {
		_, original.Subject = format.ParseTags(original.Subject)
		// The result of the send has the reply's path, which would reveal the subject.
		if gate, err := op.openReadGate(view.Roster); err != nil || gate.isWithheld(original.Path, original.From) {
			id, _ := gate.redactIdentity(original.ID, original.Path)
			original.Subject = cmp.Or(id, "your note")
		}
		if draft.Subject = toHeaderValue(cmp.Or(original.Subject, original.Target())); !format.HasPrefixFold(draft.Subject, "Re:") {
			draft.Subject = "Re: " + draft.Subject
		}
	}
	return nil
}

// formatFollowUpRecipients expands to into names. It omits a sender who is only
// a member of a group, because naming the sender would deliver the note to them.
func formatFollowUpRecipients(to *format.Address, sender *format.Participant) string {
	names := to.Names()
	if len(names) > 1 && !to.NamesDirectly(sender) {
		names = slices.DeleteFunc(names, func(name string) bool { return name == sender.Name })
	}
	return strings.Join(names, "; ")
}

// toHeaderValue replaces what a note from another program can contain but a draft's
// header cannot: line breaks and NUL with a space, and invalid UTF-8 with U+FFFD.
func toHeaderValue(text string) string {
	return strings.Map(func(r rune) rune {
		if r == 0 || format.HasLineBreak(string(r)) {
			return ' '
		}
		return r
	}, text)
}
