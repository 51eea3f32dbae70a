package reservation

import (
	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/pathglob"
)

// A Matcher finds the reservations that overlap a pattern.
type Matcher struct {
	paths []*Reservation
	index *pathglob.Index
	tasks map[string][]*Reservation
}

// NewMatcher indexes the live reservations that are not in excludedLane, for queries
// whose Folding is within folding.
func (s *Set) NewMatcher(excludedLane string, folding pathglob.Folding) *Matcher {
	m := &Matcher{paths: make([]*Reservation, 0, len(s.Live)), tasks: map[string][]*Reservation{}}
	patterns := make([]*pathglob.Pattern, 0, len(s.Live))
	for i := range s.Live {
		switch r := &s.Live[i]; {
		case r.Holder.Lane == excludedLane:
		case IsTask(r.Pattern.Text):
			m.tasks[r.Pattern.Text] = append(m.tasks[r.Pattern.Text], r)
		default:
			m.paths, patterns = append(m.paths, r), append(patterns, &r.Pattern)
		}
	}
	m.index = pathglob.NewIndex(patterns, folding)
	return m
}

// FindOverlaps returns the reservations that overlap query, except those for which isSkipped returns true.
func (m *Matcher) FindOverlaps(query *pathglob.Pattern, isSkipped func(*Reservation) bool) (overlaps []*Reservation) {
	if IsTask(query.Text) {
		for _, r := range m.tasks[query.Text] {
			if !isSkipped(r) {
				overlaps = append(overlaps, r)
			}
		}
		return overlaps
	}
	for _, i := range m.index.FindOverlaps(query, func(i int) bool { return isSkipped(m.paths[i]) }) {
		overlaps = append(overlaps, m.paths[i])
	}
	return overlaps
}

// A Conflict is a requested pattern, and another participant's reservation that prevents its grant.
type Conflict struct {
	Pattern string
	Held    *Reservation
}

// FindConflicts returns what prevents granting requests to holder. It reports each held
// reservation once, so the result is no longer than s.Live.
func (s *Set) FindConflicts(holder *format.Participant, requests []format.Grant) (conflicts []Conflict) {
	var folding pathglob.Folding
	for i := range requests {
		folding |= requests[i].Pattern.Folding
	}
	matcher, isReported := s.NewMatcher(holder.Lane, folding), map[*Reservation]bool{}
	for i := range requests {
		request := &requests[i]
		isSkipped := func(held *Reservation) bool {
			return isReported[held] || held.Mode == format.ModeShared && request.Mode == format.ModeShared
		}
		for _, held := range matcher.FindOverlaps(&request.Pattern, isSkipped) {
			conflicts, isReported[held] = append(conflicts, Conflict{request.Pattern.Text, held}), true
		}
	}
	return conflicts
}
