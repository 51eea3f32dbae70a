package format

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"gitnova/internal/jsonutil"
	"gitnova/internal/textfile"
)

// ParseRoster parses and validates participants.json.
func ParseRoster(data []byte) (*Roster, error) {
	text := textfile.Decode(data)
	roster := &Roster{}
	err := json.Unmarshal(text, roster, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	switch {
	case err == nil:
		err = roster.Prepare()
	case errors.Is(err, json.ErrUnknownName):
		err = fmt.Errorf("%w; a roster has participants (name, lane, aliases, git_name, git_email) and groups (name, members)", jsonutil.ExplainError(text, err))
	default:
		err = jsonutil.ExplainError(text, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", RosterFile, err)
	}
	return roster, nil
}

// RenderRoster returns the content of participants.json.
func RenderRoster(roster *Roster) ([]byte, error) {
	text, err := json.Marshal(roster, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// Prepare validates Participants and Groups, trims their names, and builds the
// lookup tables. The error lists the first maxListedProblems problems, and counts the others.
func (r *Roster) Prepare() error {
	r.Addressees, r.LaneOwners = map[string]addressee{}, map[string]*Participant{}
	builder := rosterBuilder{roster: r}
	if len(r.Participants) == 0 {
		builder.addProblem("it has no participants")
	}
	for i := range r.Participants {
		builder.addParticipant(&r.Participants[i])
	}
	for i := range r.Groups {
		builder.addGroup(&r.Groups[i])
	}
	if builder.omittedCount > 0 {
		builder.problems = append(builder.problems, fmt.Sprintf("and %d more problems", builder.omittedCount))
	}
	if builder.problems != nil {
		return errors.New(strings.Join(builder.problems, "; "))
	}
	return nil
}

const maxListedProblems = 50

// A rosterBuilder fills the lookup tables of a roster and collects its problems.
type rosterBuilder struct {
	roster       *Roster
	problems     []string
	omittedCount int
}

func (b *rosterBuilder) addProblem(format string, args ...any) {
	if len(b.problems) == maxListedProblems {
		b.omittedCount++
		return
	}
	b.problems = append(b.problems, fmt.Sprintf(format, args...))
}

func (b *rosterBuilder) addSpelling(spelling *string, target addressee) {
	*spelling = strings.TrimSpace(*spelling)
	key := strings.ToLower(*spelling)
	switch {
	case key == "":
		b.addProblem("a name, alias or group name is empty")
	case HasLineBreak(key):
		b.addProblem("the name %q is not one line", *spelling)
	case b.roster.HasSpelling(key):
		b.addProblem("%q is given twice among the names, aliases and groups", *spelling)
	}
	b.roster.Addressees[key] = target
	b.roster.maxSpellingBytes = max(b.roster.maxSpellingBytes, len(key))
}

func (b *rosterBuilder) addParticipant(participant *Participant) {
	target := addressee{Participants: []*Participant{participant}}
	b.addSpelling(&participant.Name, target)
	for i := range participant.Aliases {
		b.addSpelling(&participant.Aliases[i], target)
	}
	switch name, lane := participant.Name, participant.Lane; {
	case lane == "" && participant.GitName+participant.GitEmail != "":
		b.addProblem("%s has git_name or git_email but no lane", name)
	case lane == "":
	case !strings.HasPrefix(lane, LanePrefix) || !isSlug(participant.Slug()):
		b.addProblem("the lane %q of %s is not from- followed by a-z, 0-9 or -", lane, name)
	case b.roster.LaneOwners[lane] != nil:
		b.addProblem("%s and %s share the lane %s", b.roster.LaneOwners[lane].Name, name, lane)
	case strings.TrimSpace(participant.GitName) == "" || strings.TrimSpace(participant.GitEmail) == "":
		b.addProblem("%s has a lane, so needs both git_name and git_email", name)
	default:
		b.roster.LaneOwners[lane] = participant
	}
}

func (b *rosterBuilder) addGroup(group *Group) {
	target := addressee{isGroup: true}
	for _, name := range group.Members {
		if member := b.roster.FindParticipant(name); member != nil {
			target.Participants = append(target.Participants, member)
		} else {
			b.addProblem("the member %q of %q is not a participant's name or alias", name, group.Name)
		}
	}
	b.addSpelling(&group.Name, target)
	if len(group.Members) == 0 {
		b.addProblem("the group %q has no members", group.Name)
	}
}
