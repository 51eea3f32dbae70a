package gitbus

import (
	"context"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// RosterUpdate is the result of a change to the roster.
type RosterUpdate struct {
	// Changed is false if the roster already had the requested state.
	Changed bool
	Outcome
}

// AddOptions control AddParticipants.
type AddOptions struct {
	Route
	// AsReaders adds participants who receive notes but cannot send.
	AsReaders bool
}

// AddParticipants publishes a roster that has participants. It derives the empty
// fields of a sender from its name. A participant that the roster already has gains
// any new aliases, becomes a sender unless AsReaders is set, and is no longer retired.
func (b *Bus) AddParticipants(ctx context.Context, participants []Participant, options AddOptions) (RosterUpdate, error) {
	names := make([]string, len(participants))
	for i, participant := range participants {
		names[i] = participant.Name
	}
	return b.updateRoster(ctx, options.Route, "Add "+strings.Join(names, ", ")+" to the roster", func(current *format.Roster, roster *Roster) error {
		for _, participant := range participants {
			if err := roster.addParticipant(current, participant, options.AsReaders); err != nil {
				return err
			}
		}
		return nil
	})
}

// RetireParticipants publishes a roster in which names can neither send nor be
// addressed. Their notes stay valid. They leave each group that has another member.
func (b *Bus) RetireParticipants(ctx context.Context, names []string, route Route) (RosterUpdate, error) {
	return b.updateRoster(ctx, route, "Retire "+strings.Join(names, ", "), func(current *format.Roster, roster *Roster) error {
		retired, err := resolveNames(current, names)
		if err != nil {
			return err
		}
		retired = appendMissing(roster.ListRetired(), retired)
		for _, group := range roster.Groups {
			// Old notes may name the group, and a group must have a member.
			if members := removeMembers(current, group.Members, retired); len(members) > 0 {
				roster.setGroup(group.Name, members)
			}
		}
		roster.setGroup(format.RetiredGroup, retired)
		return nil
	})
}

// SetGroup publishes a roster that has group, replacing the members of a group with its name.
func (b *Bus) SetGroup(ctx context.Context, group Group, route Route) (RosterUpdate, error) {
	return b.updateRoster(ctx, route, "Set the members of "+group.Name, func(current *format.Roster, roster *Roster) error {
		members, err := resolveNames(current, group.Members)
		switch retiredIndex := slices.IndexFunc(members, roster.IsRetired); {
		case err != nil:
			return err
		case group.ListsRetired():
			return newRequestError(CodeInvalidValue, "", "the name %s is reserved for retired participants", format.RetiredGroup)
		case retiredIndex >= 0:
			return newRequestError(CodeInvalidValue, "", "%s is retired, and cannot be a member of a group", members[retiredIndex])
		}
		roster.setGroup(group.Name, members)
		return nil
	})
}

func (b *Bus) updateRoster(ctx context.Context, route Route, subject string, edit rosterEdit) (RosterUpdate, error) {
	return b.updatePolicy(ctx, route, subject, edit.buildFiles)
}

func (b *Bus) updatePolicy(ctx context.Context, route Route, subject string, build policyBuilder) (RosterUpdate, error) {
	return b.run(func(op *operation) (update RosterUpdate, err error) {
		update.Outcome, err = op.publishPolicyChange(ctx, route, policyChange{verb: "roster", subject: subject, build: build})
		update.Changed = update.Commit != ""
		return update, convertError(err, format.RosterFile)
	})
}

// ListsRetired reports whether g is the group that records the retired participants.
func (g Group) ListsRetired() bool {
	return strings.EqualFold(strings.TrimSpace(g.Name), format.RetiredGroup)
}

// ListRetired returns the names of the retired participants.
func (r *Roster) ListRetired() []string {
	if index := slices.IndexFunc(r.Groups, Group.ListsRetired); index >= 0 {
		return slices.Clone(r.Groups[index].Members)
	}
	return nil
}

// IsRetired reports whether the participant with name, as the roster spells it, is retired.
func (r *Roster) IsRetired(name string) bool { return slices.Contains(r.ListRetired(), name) }

func (r *Roster) addParticipant(current *format.Roster, added Participant, isReader bool) error {
	if (Group{Name: added.Name}).ListsRetired() {
		return newRequestError(CodeInvalidValue, "", "the name %s is reserved for retired participants", format.RetiredGroup)
	}
	existing := current.FindParticipant(added.Name)
	if existing == nil {
		if !isReader {
			added = r.assignLane(added)
		}
		r.Participants = append(r.Participants, added)
		return nil
	}
	participant := &r.Participants[slices.IndexFunc(r.Participants, func(other Participant) bool { return other.Name == existing.Name })]
	for _, alias := range added.Aliases {
		if current.FindParticipant(alias) != existing {
			participant.Aliases = append(slices.Clip(participant.Aliases), alias)
		}
	}
	switch {
	case participant.Lane == "" && !isReader:
		added.Name, added.Aliases = participant.Name, participant.Aliases
		*participant = r.assignLane(added)
	case participant.Lane != "" && isReader:
		return newRequestError(CodeInvalidValue, "", "%s is a sender, and cannot become a reader; retire the name instead", participant.Name)
	case added.GitEmail != "" && !strings.EqualFold(added.GitEmail, participant.GitEmail):
		return newRequestError(CodeInvalidValue, "", "the roster already has %s, with the email %q; choose another name", participant.Name, participant.GitEmail)
	}
	if stillRetired := removeMembers(current, r.ListRetired(), []string{participant.Name}); len(stillRetired) > 0 {
		r.setGroup(format.RetiredGroup, stillRetired)
	} else {
		r.Groups = slices.DeleteFunc(r.Groups, Group.ListsRetired)
	}
	return nil
}

// assignLane returns sender with its empty fields filled in, and a lane that r does not use.
func (r *Roster) assignLane(sender Participant) Participant {
	// The suffix depends only on the name, so that concurrent joins choose different lanes.
	slug, suffix := format.MakeSlug(sender.Name), git.HashBlob([]byte(sender.Name)).String()[:6]
	if slug == "" {
		slug = "sender-" + suffix
	} else if slices.ContainsFunc(r.Participants, func(other Participant) bool { return other.Lane == format.LanePrefix+slug }) {
		slug += "-" + suffix
	}
	return completeSender(sender, slug)
}

func (r *Roster) setGroup(name string, members []string) {
	if index := slices.IndexFunc(r.Groups, func(group Group) bool { return strings.EqualFold(group.Name, strings.TrimSpace(name)) }); index >= 0 {
		r.Groups[index].Members = members
	} else {
		r.Groups = append(r.Groups, Group{Name: name, Members: members})
	}
}

// resolveNames returns the roster's name for each of spellings, without duplicates.
func resolveNames(roster *format.Roster, spellings []string) (names []string, err error) {
	for _, spelling := range spellings {
		participant := roster.FindParticipant(spelling)
		if participant == nil {
			return nil, newRequestError(CodeUnknownParticipant, "", "participant %.100q is not in the roster", spelling)
		}
		names = appendMissing(names, []string{participant.Name})
	}
	return names, nil
}

func appendMissing(names, added []string) []string {
	return append(names, slices.DeleteFunc(added, func(name string) bool { return slices.Contains(names, name) })...)
}

// removeMembers returns a copy of members, which may be aliases, without the participants with names.
func removeMembers(roster *format.Roster, members, names []string) []string {
	return slices.DeleteFunc(slices.Clone(members), func(member string) bool { return slices.Contains(names, roster.FindParticipant(member).Name) })
}
