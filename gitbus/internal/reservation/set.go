// Package reservation computes which participant holds which paths in a snapshot of a bus.
package reservation

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

// The limits of reservations.
const (
	MaxTTL = 24 * time.Hour
	// MaxClockSkew is how far a request's clock may be ahead of the pre-receive hook's.
	MaxClockSkew   = 5 * time.Minute
	MaxPerHolder   = 2000
	MaxReasonBytes = 500
)

// A Reservation is a grant and the owner of the lane that has it.
type Reservation struct {
	format.Grant
	Holder *format.Participant
}

// A Key identifies a grant, and the revocation that ends it.
type Key struct{ ID, Pattern string }

// GetKey returns the key of r.
func (r *Reservation) GetKey() Key { return Key{r.ID, r.Pattern.Text} }

// A Set is the state of all reservations at one time. It is not safe for concurrent use.
type Set struct {
	// Live lists the grants that are neither expired nor revoked, in roster order.
	Live []Reservation
	// Revocations lists those whose grant has not expired. Holder is the participant who revoked it.
	Revocations []Reservation
}

// GetPath returns the path of the file that stores the grants of holder.
func GetPath(holder *format.Participant) string { return holder.Lane + "/" + format.ReservationsFile }

// Load returns the reservations of view at the time now. It skips a malformed line,
// which check reports, so that one damaged lane does not block every participant.
// cache may be nil.
func Load(view *store.View, now time.Time, cache *LaneCache) (*Set, error) {
	set := &Set{}
	for i := range view.Roster.Participants {
		holder := &view.Roster.Participants[i]
		if holder.Lane == "" {
			continue
		}
		text, err := cache.readGrants(view, holder)
		if err != nil {
			return nil, err
		}
		set.Live = slices.Grow(set.Live, bytes.Count(text, []byte("\n")))
		for _, line := range format.IterateStateLines(text) {
			switch grant, err := format.ParseGrant(line); {
			case err != nil || !grant.Expires.After(now):
			case grant.Mode == format.ModeRevoked:
				set.Revocations = append(set.Revocations, Reservation{grant, holder})
			default:
				set.Live = append(set.Live, Reservation{grant, holder})
			}
		}
	}
	if len(set.Revocations) > 0 {
		isRevoked := CollectKeys(set.Revocations)
		set.Live = slices.DeleteFunc(set.Live, func(r Reservation) bool { return isRevoked[r.GetKey()] })
	}
	return set, nil
}

// CollectKeys returns the set of the keys of reservations.
func CollectKeys(reservations []Reservation) map[Key]bool {
	keys := make(map[Key]bool, len(reservations))
	for i := range reservations {
		keys[reservations[i].GetKey()] = true
	}
	return keys
}

// ListGrants returns the live grants and the revocations in the lane of holder.
func (s *Set) ListGrants(holder *format.Participant) (grants []format.Grant) {
	for _, reservations := range [][]Reservation{s.Live, s.Revocations} {
		for i := range reservations {
			if reservations[i].Holder.Lane == holder.Lane {
				grants = append(grants, reservations[i].Grant)
			}
		}
	}
	return grants
}

// CountHeld returns the number of live reservations of holder.
func (s *Set) CountHeld(holder *format.Participant) (count int) {
	for i := range s.Live {
		if s.Live[i].Holder.Lane == holder.Lane {
			count++
		}
	}
	return count
}

// Render returns the content of the file that stores grants. It is empty if there is none.
func Render(grants []format.Grant) []byte {
	lines := make([]string, len(grants))
	for i := range grants {
		lines[i] = grants[i].Render()
	}
	return format.AppendLines(nil, lines...)
}

// IsTask reports whether pattern is a task name.
func IsTask(pattern string) bool { return strings.HasPrefix(pattern, format.TaskPrefix) }
