package approval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"
	"uuid"

	"gitnova/internal/safefile"
)

// ErrNotPending means that the request cannot be approved or denied in its current state.
var ErrNotPending = errors.New("the request is not pending")

// FindApprovable returns the request with this hash, or an error if it cannot be approved.
func (s *Store) FindApprovable(hash string) (Request, error) {
	l, request, err := s.findUndenied(hash)
	switch {
	case err != nil:
		return request, err
	case l.denialsProblem != "":
		return request, fmt.Errorf("nothing can be approved while %s", l.denialsProblem)
	case len(l.listUsable()) > 0: // a repeated approval must not double the uses
		return request, fmt.Errorf("%w: it is already approved", ErrNotPending)
	case !l.isUnexpired(request):
		return request, s.newNotPendingError(request)
	case l.isServed(request): // nor may one that arrives after the use
		return request, fmt.Errorf("%w: its approval was used, and it has not been sent again", ErrNotPending)
	}
	return request, nil
}

// FindDeniable returns the request with this hash, or an error if it cannot be denied.
func (s *Store) FindDeniable(hash string) (Request, error) {
	l, request, err := s.findUndenied(hash)
	if err == nil && !l.isUnexpired(request) && len(l.listUsable()) == 0 {
		err = s.newNotPendingError(request)
	}
	request.Hash = hash // the request's row may have been deleted since its approval
	return request, err
}

func (s *Store) findUndenied(hash string) (*ledger, Request, error) {
	if hash == "" {
		return nil, Request{}, fmt.Errorf("%w: no hash was given", ErrNotPending)
	}
	l, err := s.readLedger(hash)
	if err != nil {
		return nil, Request{}, err
	}
	if l.isDenied(hash) {
		return nil, Request{}, fmt.Errorf("%w: it was denied permanently", ErrNotPending)
	}
	return l, l.requests[hash], s.checkApprovalsPath(l.requests[hash])
}

func (s *Store) newNotPendingError(request Request) error {
	if request.Hash != "" {
		return fmt.Errorf("%w: it expired without a decision", ErrNotPending)
	}
	return fmt.Errorf("%w: %s has no request with this hash", ErrNotPending, s.StateDir)
}

// Approve records an approval of a pending request, valid for lifetime and for the given number of uses.
func (s *Store) Approve(ctx context.Context, hash, userName string, lifetime time.Duration, uses int) (Approval, error) {
	// The lock prevents concurrent callers from each finding the request pending.
	unlock, err := safefile.Lock(ctx, s.Path+".lock", 0o644, lockTimeout)
	if err != nil {
		return Approval{}, err
	}
	defer unlock()
	if _, err := s.FindApprovable(hash); err != nil {
		return Approval{}, err
	}
	now := math.Floor(s.getUnixTime())
	a := Approval{ID: "approval-" + uuid.NewV4().String(), Hash: hash, By: userName, ApprovedAt: now, ExpiresAt: now + math.Ceil(lifetime.Seconds()), Uses: &uses}
	return a, appendRow(s.Path, a)
}

// CountCalls returns how many calls the approvals of the request with this hash have allowed.
func (s *Store) CountCalls(hash string) (callCount int, err error) {
	l, err := s.readLedger(hash)
	if err != nil {
		return 0, err
	}
	for id, uses := range l.uses {
		callCount += uses - l.refunds[id]
	}
	return callCount, nil
}

// Deny records a permanent denial of a request, which also cancels its approvals.
func (s *Store) Deny(hash, userName, reason string) (Denial, error) {
	if _, err := s.FindDeniable(hash); err != nil {
		return Denial{}, err
	}
	d := Denial{ID: "denial-" + uuid.NewV4().String(), Hash: hash, By: userName, DeniedAt: math.Floor(s.getUnixTime()), Reason: reason}
	return d, appendRow(GetDenialsPath(s.Path), d)
}
