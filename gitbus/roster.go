package gitbus

import (
	"cmp"
	"context"
	"slices"

	"gitnova/gitbus/internal/format"
)

// A Participant is a person or an agent that a note can address. Only a participant
// with a Lane can send.
type Participant struct {
	Name string `json:"name"`
	// Lane is the directory of the participant's notes, such as "from-ada".
	Lane    string   `json:"lane,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	// GitName and GitEmail are the author of the participant's commits.
	GitName  string `json:"git_name,omitempty"`
	GitEmail string `json:"git_email,omitempty"`
}

// A Group is one name for several participants.
type Group struct {
	Name    string   `json:"name"`
	Members []string `json:"members"`
}

// A Roster is the content of participants.json.
type Roster struct {
	Participants []Participant `json:"participants"`
	Groups       []Group       `json:"groups,omitempty"`
}

// Roster returns the roster on disk, or at HEAD in a bare repository.
func (b *Bus) Roster(ctx context.Context) (*Roster, error) {
	return b.run(func(op *operation) (*Roster, error) {
		view, err := op.openDiskView(ctx)
		if err != nil {
			return nil, err
		}
		return convertRoster(view.Roster), nil
	})
}

func convertRoster(internal *format.Roster) *Roster {
	roster := &Roster{}
	for _, participant := range internal.Participants {
		roster.Participants = append(roster.Participants, Participant(participant))
	}
	for _, group := range internal.Groups {
		roster.Groups = append(roster.Groups, Group(group))
	}
	return roster
}

func (r *Roster) toInternal() *format.Roster {
	internal := &format.Roster{}
	for _, participant := range r.Participants {
		participant.Aliases = slices.Clone(participant.Aliases) // Prepare trims them in place
		internal.Participants = append(internal.Participants, format.Participant(participant))
	}
	for _, group := range r.Groups {
		internal.Groups = append(internal.Groups, format.Group(group))
	}
	return internal
}

// prepare validates r. It accepts an unaddressable name only if previous, which may be nil, has it.
func (r *Roster) prepare(previous *format.Roster) (*format.Roster, error) {
	internal := r.toInternal()
	if err := internal.Prepare(); err != nil {
		return nil, newRequestError(CodeInvalidValue, "", "invalid roster: %v", err)
	}
	for _, name := range internal.ListUnaddressable() {
		if previous == nil || !previous.HasSpelling(name) {
			return nil, newRequestError(CodeInvalidValue, "", "%s", format.DescribeUnaddressable(name))
		}
	}
	return internal, nil
}

// completeSender derives the empty fields of sender from its name and slug.
func completeSender(sender Participant, slug string) Participant {
	sender.Lane = cmp.Or(sender.Lane, format.LanePrefix+slug)
	sender.GitName, sender.GitEmail = cmp.Or(sender.GitName, sender.Name), cmp.Or(sender.GitEmail, slug+"@bus.invalid")
	return sender
}
