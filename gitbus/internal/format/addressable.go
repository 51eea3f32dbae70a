package format

import (
	"fmt"
	"slices"
	"strings"
)

// isAddressable reports whether an address line can use spelling, which is a
// name, alias or group of the roster, to select exactly its participants.
func (r *Roster) isAddressable(spelling string) bool {
	// The context detects a leading "and", and an unclosed parenthesis that hides the next separator.
	tokens := splitAddress(" " + spelling + ";")
	if len(tokens) == 2 && tokens[1] == "" {
		return true // It is never split, so it resolves by exact match.
	}
	expected, actual := r.Addressees[strings.ToLower(spelling)], r.ResolveAddress(spelling+"; "+spelling)
	return actual.Unknown == nil && actual.Trimmed == nil && (expected.isGroup || r.ResolveAddress(spelling).FindSingleParticipant() != nil) &&
		containsAll(actual.Participants, expected.Participants) && containsAll(expected.Participants, actual.Participants)
}

// ListUnaddressable returns the names, aliases and groups that are not addressable.
func (r *Roster) ListUnaddressable() []string {
	var spellings []string
	for _, participant := range r.Participants {
		spellings = append(append(spellings, participant.Name), participant.Aliases...)
	}
	for _, group := range r.Groups {
		spellings = append(spellings, group.Name)
	}
	return slices.DeleteFunc(spellings, r.isAddressable)
}

// DescribeUnaddressable returns the problem for a result of [Roster.ListUnaddressable].
func DescribeUnaddressable(spelling string) string {
	return fmt.Sprintf(`the name %.100q cannot be addressed: an address line is split at ",", ";", en and em dashes, "and" and "&", and its parentheses must be closed; rename it`, spelling)
}

// FindUnaddressableUses returns a problem for each name in header that the roster
// lists but that would resolve to other participants, or to none.
func (r *Roster) FindUnaddressableUses(header *Header) (problems []string) {
	lines := strings.ToLower("; " + header.From + "; " + header.To + "; " + header.Cc + ";")
	for _, spelling := range r.ListUnaddressable() {
		if strings.Contains(lines, "; "+strings.ToLower(spelling)+";") {
			problems = append(problems, DescribeUnaddressable(spelling))
		}
	}
	return problems
}

// FindAmbiguousRemarks returns the tokens of line whose parentheses were dropped
// as a remark although the roster has that name with other parentheses, as with
// the misspelling "Bo (reviwer)" beside "Bo" and "Bo (reviewer)".
func (r *Roster) FindAmbiguousRemarks(line string) (tokens []string) {
	qualified := map[string]bool{}
	for spelling := range r.Addressees {
		if name, _, found := strings.Cut(spelling, "("); found {
			qualified[strings.TrimSpace(name)] = true
		}
	}
	for _, token := range splitAddress(line) {
		if strings.Contains(token, "(") && qualified[strings.ToLower(r.TrimAddressToken(token))] {
			tokens = append(tokens, strings.TrimSpace(token))
		}
	}
	return tokens
}
