package format

import (
	"fmt"
	"strings"
	"sync"
)

// A Participant is someone whom a note can address. One with a Lane can also send.
type Participant struct {
	Name     string   `json:"name"`
	Lane     string   `json:"lane,omitempty"`
	Aliases  []string `json:"aliases,omitempty"`
	GitName  string   `json:"git_name,omitempty"`
	GitEmail string   `json:"git_email,omitempty"`
}

// Slug returns the participant's lane without [LanePrefix]. It starts their note ids.
func (p *Participant) Slug() string { return strings.TrimPrefix(p.Lane, LanePrefix) }

// A Group is one name for several participants.
type Group struct {
	Name    string   `json:"name"`
	Members []string `json:"members"`
}

// A Roster is the content of participants.json. After [ParseRoster] or
// [Roster.Prepare] it must not be modified, and is safe for concurrent use.
type Roster struct {
	Participants []Participant `json:"participants"`
	Groups       []Group       `json:"groups,omitempty"`

	// Addressees is keyed by spelling: a name, alias or group name, in lower case.
	Addressees map[string]addressee `json:"-"`
	// LaneOwners is keyed by lane.
	LaneOwners map[string]*Participant `json:"-"`

	maxSpellingBytes int
	addressCache     sync.Map // string to *Address
}

// An addressee holds the participants that one spelling selects.
type addressee struct {
	Participants []*Participant
	isGroup      bool
}

// FindParticipant returns the participant with that name or alias, ignoring case, or nil.
func (r *Roster) FindParticipant(name string) *Participant {
	if match, found := r.Addressees[strings.ToLower(strings.TrimSpace(name))]; found && !match.isGroup {
		return match.Participants[0]
	}
	return nil
}

// FindSender is [Roster.FindParticipant] for a participant who must have a lane.
func (r *Roster) FindSender(name string) (*Participant, error) {
	participant := r.FindParticipant(name)
	if participant == nil {
		return nil, &RequestError{Code: CodeUnknownParticipant, Field: FieldAs, Reason: fmt.Sprintf("participant %.100q is not in the roster", name)}
	} else if participant.Lane == "" {
		return nil, &NoLaneError{participant.Name}
	}
	return participant, nil
}

// A NoLaneError reports a participant who can receive notes but cannot send.
type NoLaneError struct{ Name string }

func (e *NoLaneError) Error() string {
	return fmt.Sprintf("%s has no lane in %s and cannot send", e.Name, RosterFile)
}

const unknownNameSuffix = ", whom the roster does not know"

// formatUnknownName returns the problem for a name that is not in the roster. It
// follows a header key.
func formatUnknownName(name string) string {
	return fmt.Sprintf("names %.100q", name) + unknownNameSuffix
}

// IsUnknownNameProblem reports whether problem ends with the text for a name that is not in the roster.
func IsUnknownNameProblem(problem string) bool { return strings.HasSuffix(problem, unknownNameSuffix) }

// PreservesNamesOf reports whether every header that is valid under old is valid
// under r: each spelling still exists, and each sender's still selects the same lane.
func (r *Roster) PreservesNamesOf(old *Roster) bool {
	for spelling := range old.Addressees {
		before, after := old.FindParticipant(spelling), r.FindParticipant(spelling)
		if !r.HasSpelling(spelling) || before != nil && before.Lane != "" && (after == nil || after.Lane != before.Lane) {
			return false
		}
	}
	// A new spelling "Bo (reviewer)" captures addresses that resolved to Bo with a remark.
	for spelling := range r.Addressees {
		if !old.HasSpelling(spelling) && len(old.ResolveAddress(spelling).Participants) > 0 {
			return false
		}
	}
	return true
}
