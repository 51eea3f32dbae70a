package format

import (
	"slices"
	"strings"
)

// MissingFromProblem is the problem of a header without a From value.
const MissingFromProblem = "there is no From: line"

// validateAddresses returns the problems of the From, To and Cc values of header.
func (r *Roster) validateAddresses(header *Header) (problems []string) {
	from, to, cc := r.ResolveAddress(header.From), r.ResolveAddress(header.To), r.ResolveAddress(header.Cc)
	switch {
	case from.TokenCount == 0:
		problems = append(problems, MissingFromProblem)
	case from.TokenCount == 1 && from.Unknown != nil:
		problems = append(problems, "From: "+formatUnknownName(from.Unknown[0]))
	case from.FindSingleParticipant() == nil:
		problems = append(problems, "From: must name one participant, not several or a group; put any remark in parentheses")
	}
	if to.TokenCount == 0 {
		problems = append(problems, "there is no To: line that names anyone")
	}
	if to.TokenCount+cc.TokenCount > maxRecipients {
		return append(problems, DescribeOverLimit("names on To: and Cc:", maxRecipients))
	}
	for _, name := range to.Unknown {
		problems = append(problems, "To: "+formatUnknownName(name))
	}
	for _, name := range cc.Unknown {
		problems = append(problems, "Cc: "+formatUnknownName(name))
	}
	return problems
}

// ResolveAuthorName returns the roster's name for the sender in header, or the From
// value itself if it does not resolve.
func (r *Roster) ResolveAuthorName(header *Header) string {
	if sender := r.ResolveAddress(header.From).FindSingleParticipant(); sender != nil {
		return sender.Name
	}
	return header.From
}

// FindOmittedRecipient returns a participant who is named in the unmatched part of
// token, as Cy is in "Bo / Cy", and whom no address of header selects. Otherwise it
// returns nil.
func (r *Roster) FindOmittedRecipient(token string, header *Header) *Participant {
	from, to, cc := r.ResolveAddress(header.From), r.ResolveAddress(header.To), r.ResolveAddress(header.Cc)
	_, rest, _ := r.cutLeadingName(strings.ToLower(token))
	for hasWord := true; hasWord; _, rest, hasWord = strings.Cut(rest, " ") {
		match, _, _ := r.cutLeadingName(rest)
		for _, participant := range match.Participants {
			if !from.Includes(participant) && !to.Includes(participant) && !cc.Includes(participant) {
				return participant
			}
		}
	}
	return nil
}

// HasRecipient reports whether a note with header is listed in any inbox. A group
// does not deliver to the sender.
func (r *Roster) HasRecipient(header *Header) bool {
	sender := r.ResolveAddress(header.From).FindSingleParticipant()
	delivers := func(address *Address) bool {
		return address.NamesDirectly(sender) && !IsHiddenFromSender(header, sender) ||
			slices.ContainsFunc(address.Participants, func(participant *Participant) bool { return participant != sender })
	}
	return delivers(r.ResolveAddress(header.To)) || delivers(r.ResolveAddress(header.Cc))
}

// IsHiddenFromSender reports whether a note is never listed to its sender: a receipt, or
// a reply to the sender's own note, which would otherwise need a reply in turn.
func IsHiddenFromSender(header *Header, sender *Participant) bool {
	return header.Kind == KindReceipt || slices.ContainsFunc(header.Re, func(target string) bool {
		return LaneOfID(target) == sender.Lane || LaneOf(target) == sender.Lane
	})
}
