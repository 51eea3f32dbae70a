package format

import (
	"errors"
	"slices"
	"strings"
)

// CodeInvalidIndex marks a finding that rebuilding INDEX resolves.
const CodeInvalidIndex Code = "invalid_index"

// The fields of an INDEX line.
const (
	indexFieldID = iota
	indexFieldPath
	_ // the timestamp
	indexFieldRecipients
	indexFieldRe
	indexFieldCount
)

// An IndexLine holds the escaped fields of an INDEX line that are used for lookups.
// INDEX has one line for each note of its lane that has an id.
type IndexLine struct {
	ID, Path string
	// Re is the Re values joined by ";".
	Re string
}

// ParseIndexLine parses one line of INDEX, and returns false if it is malformed.
func ParseIndexLine(line string) (IndexLine, bool) {
	var fields [indexFieldCount]string
	ok := SplitFields(line, fields[:]) && fields[indexFieldID] != "" && fields[indexFieldPath] != ""
	return IndexLine{ID: fields[indexFieldID], Path: fields[indexFieldPath], Re: fields[indexFieldRe]}, ok
}

func parseIndexRecord(line string) (target string, err error) {
	if _, ok := ParseIndexLine(line); !ok {
		return "", errors.New("invalid INDEX line: expected id, path, time, recipients and Re, separated by tabs")
	}
	return "", nil
}

// FormatIndexLine returns the INDEX line of note, with its recipients resolved by r.
func (r *Roster) FormatIndexLine(note *Note) string {
	recipients := append(r.ResolveAddress(note.To).Names(), r.ResolveAddress(note.Cc).Names()...)
	return JoinFields(note.ID, note.Path, RenderTimestamp(note.At), strings.Join(recipients, ";"), strings.Join(note.Re, ";"))
}

// MatchesExceptRecipients reports whether line is the INDEX line of note in all
// fields that do not depend on the roster.
func (r *Roster) MatchesExceptRecipients(line string, note *Note) bool {
	var actual, expected [indexFieldCount]string
	ok := SplitFields(line, actual[:]) && SplitFields(r.FormatIndexLine(note), expected[:])
	actual[indexFieldRecipients], expected[indexFieldRecipients] = "", ""
	return ok && actual == expected
}

// MatchesEarlierRoster reports whether line can be the INDEX line of note from before
// a roster change: a group had other members, or a recipient's name is now an alias.
func (r *Roster) MatchesEarlierRoster(line string, note *Note) bool {
	var fields [indexFieldCount]string
	if !SplitFields(line, fields[:]) || !r.MatchesExceptRecipients(line, note) {
		return false
	}
	var recorded []*Participant
	for name := range strings.SplitSeq(fields[indexFieldRecipients], ";") {
		recorded = append(recorded, r.FindParticipant(name))
	}
	to, cc := r.ResolveAddress(note.To), r.ResolveAddress(note.Cc)
	if !to.HasGroup && !cc.HasGroup {
		return slices.Equal(recorded, slices.Concat(to.Participants, cc.Participants))
	}
	return fields[indexFieldRecipients] != "" && containsAll(recorded, slices.Concat(to.Direct, cc.Direct))
}
