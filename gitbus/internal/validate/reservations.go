package validate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/reservation"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

func isReservationsChange(change git.Change) bool {
	return format.FindLaneFile(change.Path).Name == format.ReservationsFile
}

// checkReservations checks the grants and revocations that t adds, and that the author
// of commit changes only their own among authored. Expiry is evaluated at the author's
// time, as the client did, so a later check of the history gives the same result.
func (r *rangeValidator) checkReservations(v *Validator, t *transition, commit *git.Commit, authored []git.Change) error {
	if !slices.ContainsFunc(t.changes, isReservationsChange) || v.hasOversizedReservations(t) {
		return nil
	}
	if index := slices.IndexFunc(authored, isReservationsChange); index >= 0 {
		if !r.pushTime.IsZero() && commit.Author.When.After(r.pushTime.Add(reservation.MaxClockSkew)) {
			v.failf(authored[index].Path, "the commit's time is more than %v ahead of the server's clock; correct your clock", reservation.MaxClockSkew)
		} else if commit.Author.When.After(r.reservationTime) {
			r.reservationTime = commit.Author.When
		}
	}
	if r.reservationTime.IsZero() { // every such commit has been rejected for its time
		return nil
	}
	before, beforeErr := reservation.Load(t.before.View, r.reservationTime, nil)
	after, afterErr := reservation.Load(t.after.View, r.reservationTime, nil)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return err
	}
	for _, change := range authored {
		// A keeper may write to any lane, but may only repair this file.
		owner := r.policy.Roster.LaneOwners[format.LaneOf(change.Path)]
		if isReservationsChange(change) && owner != nil && r.policy.CanWriteLane(commit.Author.Email, owner.Lane) &&
			!policy.ContainsEmail([]string{owner.GitEmail}, commit.Author.Email) &&
			!slices.Equal(reservation.Render(before.ListGrants(owner)), reservation.Render(after.ListGrants(owner))) {
			v.failf(change.Path, "these reservations belong to %s; to end one, run git nova-bus release with --holder and --force", owner.Name)
		}
	}
	v.checkNewGrants(before, after, r.reservationTime)
	return v.checkRevocations(t, before, after)
}

// hasOversizedReservations reports a file that checkSize has rejected, and that cannot be read.
func (v *Validator) hasOversizedReservations(t *transition) bool {
	return slices.ContainsFunc(t.changes, func(change git.Change) bool {
		if !isReservationsChange(change) || !change.New.Mode.IsFile() {
			return false
		}
		size, err := v.view.Files.Size(store.NewEntry(change))
		return err == nil && size > format.MaxReservationsBytes
	})
}

func (v *Validator) checkNewGrants(before, after *reservation.Set, now time.Time) {
	wasLive := map[string]bool{}
	for i := range before.Live {
		wasLive[before.Live[i].Holder.Lane+before.Live[i].Render()] = true
	}
	added, heldCounts := map[*format.Participant][]format.Grant{}, map[*format.Participant]int{}
	for _, held := range after.Live {
		if heldCounts[held.Holder]++; !wasLive[held.Holder.Lane+held.Render()] {
			added[held.Holder] = append(added[held.Holder], held.Grant)
		}
	}
	for holder, grants := range added {
		path := reservation.GetPath(holder)
		if heldCounts[holder] > reservation.MaxPerHolder {
			v.failf(path, "%s; release some", format.DescribeOverLimit("reservations", reservation.MaxPerHolder))
			continue
		}
		// validateStateFile reports an invalid pattern, whose comparison has no bounded cost.
		grants = slices.DeleteFunc(grants, func(grant format.Grant) bool { return format.ValidatePattern(grant.Pattern.Text) != nil })
		for _, grant := range grants {
			if grant.Expires.Sub(now) > reservation.MaxTTL+reservation.MaxClockSkew {
				v.failf(path, "the reservation of %.200q lasts longer than the limit of %v", grant.Pattern.Text, reservation.MaxTTL)
			}
		}
		for _, conflict := range after.FindConflicts(holder, grants) {
			v.failf(path, "the reservation of %.200q conflicts with %.200q, which %s holds until %s; reserve paths with git nova-bus reserve",
				conflict.Pattern, conflict.Held.Pattern.Text, conflict.Held.Holder.Name, format.RenderTimestamp(conflict.Held.Expires))
		}
	}
}

// checkRevocations requires a note to the holder of each reservation that t revokes.
func (v *Validator) checkRevocations(t *transition, before, after *reservation.Set) error {
	revokers := map[reservation.Key]*format.Participant{}
	for i := range after.Revocations {
		revokers[after.Revocations[i].GetKey()] = after.Revocations[i].Holder
	}
	isChecked := map[[2]string]bool{}
	for i := range before.Live {
		revoker, holder := revokers[before.Live[i].GetKey()], before.Live[i].Holder
		if revoker == nil || isChecked[[2]string{revoker.Lane, holder.Lane}] {
			continue
		}
		isChecked[[2]string{revoker.Lane, holder.Lane}] = true
		var added []git.Entry
		for _, change := range t.changes {
			if !change.Old.Exists() && strings.HasPrefix(change.Path, revoker.Lane+"/") {
				added = append(added, store.NewEntry(change))
			}
		}
		notes, err := v.readNotesAmong(added)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(notes, func(note store.ParsedNote) bool {
			return v.view.Roster.ResolveAddress(note.To).Includes(v.view.Roster.LaneOwners[holder.Lane])
		}) {
			v.failf(reservation.GetPath(revoker), "it revokes a reservation of %s without a note to them; run git nova-bus release with --holder and --force", holder.Name)
		}
	}
	return nil
}
