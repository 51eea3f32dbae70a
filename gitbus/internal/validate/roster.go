package validate

import (
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

// validateRosterChange rejects a roster that invalidates a lane or a note that was valid
// under oldRoster. Notes cannot be deleted, so every later check would fail.
func (v *Validator) validateRosterChange(oldRoster *format.Roster) error {
	roster := v.view.Roster
	lanes, err := v.view.ListLanes()
	if err != nil {
		return err
	}
	for _, lane := range lanes {
		if owner := oldRoster.LaneOwners[lane]; owner != nil && roster.LaneOwners[lane] == nil {
			v.failf(format.RosterFile, "it leaves %s with no owner; keep the entry of %s, and revoke their access or their key", lane, owner.Name)
		}
	}
	if roster.PreservesNamesOf(oldRoster) {
		return nil // No note needs to be read.
	}
	notes, err := v.view.ReadLanes(lanes...)
	if err != nil {
		return err
	}
	invalidated := slices.DeleteFunc(notes, func(note store.ParsedNote) bool {
		return note.Unreadable != "" || oldRoster.FindNameProblem(&note.Note) != "" || roster.FindNameProblem(&note.Note) == ""
	})
	if len(invalidated) > 0 {
		v.failf(format.RosterFile, "it removes or reassigns a name that notes use (%d in total; first: %s: %s); keep the name as an alias",
			len(invalidated), invalidated[0].Path, roster.FindNameProblem(&invalidated[0].Note))
	}
	return nil
}

// validateRosterNames reports the unaddressable names. Only a change that adds
// one fails, so that a bus that already has one stays usable.
func (v *Validator) validateRosterNames() {
	for _, spelling := range v.view.Roster.ListUnaddressable() {
		isAdded := v.transition != nil && !v.transition.before.Roster.HasSpelling(spelling)
		v.addFinding(format.Finding{Location: format.RosterFile, Reason: format.DescribeUnaddressable(spelling), Warning: !isAdded})
	}
}
