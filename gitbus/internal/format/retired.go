package format

import (
	"fmt"
	"slices"
)

// RetiredGroup is the group whose members can no longer send or be addressed. It is
// a group, and not a key, because installed programs reject a roster with an unknown key.
const RetiredGroup = "nova-retired"

// IsRetired reports whether participant is a member of [RetiredGroup].
func (r *Roster) IsRetired(participant *Participant) bool {
	group := r.Addressees[RetiredGroup]
	return group.isGroup && slices.Contains(group.Participants, participant)
}

// FindRetiredUses returns a problem for each retired participant that a new note with
// header names, or reaches through groups that have no other member.
func (r *Roster) FindRetiredUses(header *Header) (problems []string) {
	for i, line := range []string{header.From, header.To, header.Cc} {
		address := r.ResolveAddress(line)
		participants := address.Participants
		if slices.ContainsFunc(participants, func(participant *Participant) bool { return !r.IsRetired(participant) }) {
			participants = address.Direct
		}
		for _, participant := range participants {
			if r.IsRetired(participant) {
				problems = append(problems, fmt.Sprintf("%s: names %s, who is retired", HeaderKeys[i], participant.Name))
			}
		}
	}
	return problems
}
