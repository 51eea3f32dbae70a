package chain

import (
	"errors"
	"slices"

	"gitnova/internal/govern/kernel"
)

// ErrNoOpenAllow means that an outcome refers to no allow that still lacks one.
var ErrNoOpenAllow = errors.New("the decision receipt is not an earlier allow, or already has an outcome")

const idsPerPage = 4096

// state is the index against which later records are checked. It takes at most
// about 75 bytes for each entry.
type state struct {
	// ids is in pages so that growing never copies it.
	ids   [][]digest
	count int
	head  string
	// openAllows maps the first half of the id of each allow without an outcome to its position.
	openAllows map[[16]byte]uint32
	// approved counts the allows that used an approval, by proposal hash. It is
	// nil unless the log is open for appending.
	approved map[string]int
}

func newState() *state { return &state{openAllows: map[[16]byte]uint32{}} }

// getID returns the id of the entry at a 1-based position.
func (s *state) getID(position int) digest {
	return s.ids[(position-1)/idsPerPage][(position-1)%idsPerPage]
}

// closeAllow marks the allow that outcome refers to as having an outcome.
func (s *state) closeAllow(outcome *Entry) error {
	id, wellFormed := parseID(outcome.DecisionID)
	position, found := s.openAllows[[16]byte(id[:])]
	if !wellFormed || !found || s.getID(int(position)) != id {
		return ErrNoOpenAllow
	}
	delete(s.openAllows, [16]byte(id[:]))
	return nil
}

func (s *state) add(e *Entry, id digest) {
	if s.count%idsPerPage == 0 {
		s.ids = append(s.ids, make([]digest, 0, idsPerPage))
	}
	page := &s.ids[len(s.ids)-1]
	*page = append(*page, id)
	s.count++
	s.head = e.ID
	if e.IsOutcome() || e.Verdict != kernel.Allow {
		return
	}
	s.openAllows[[16]byte(id[:])] = uint32(s.count)
	if s.approved != nil && slices.Contains(e.ReasonCodes, kernel.ReasonApproved) {
		s.approved[e.ProposalHash]++
	}
}
