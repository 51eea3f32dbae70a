package approval

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"gitnova/internal/safefile"
)

// A DeniedError means that the request was denied, or that the denials file is unreadable.
type DeniedError struct {
	Reason string
	// Denial is nil if the denials file is unreadable.
	Denial *Denial
}

func (e *DeniedError) Error() string { return e.Reason }

// A UseCounter counts an approval's uses from a source other than the state
// directory, so that losing or moving the directory does not renew approvals.
type UseCounter func(approvalID string) (uses int, err error)

// Prepare creates the state directory and checks that it is writable.
func (s *Store) Prepare(ctx context.Context) error {
	return s.withLedger(ctx, "none", func(*ledger) error { return nil })
}

func (s *Store) withLedger(ctx context.Context, hash string, work func(*ledger) error) error {
	if err := os.MkdirAll(s.StateDir, 0o755); err != nil {
		return err
	}
	_, usedPath := GetStatePaths(s.StateDir)
	unlock, err := safefile.Lock(ctx, usedPath+".lock", 0o600, lockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	l, err := s.readLedger(hash)
	if err != nil {
		return err
	}
	return work(l)
}

// checkDenials returns a *DeniedError if the request with this hash is denied.
func (l *ledger) checkDenials(hash string) error {
	if l.denialsProblem != "" {
		return &DeniedError{Reason: "every request that needs approval is denied while " + l.denialsProblem}
	}
	if denial, found := l.denials[hash]; found {
		return &DeniedError{strings.TrimSuffix("a person denied this request: "+denial.Reason, ": "), &denial}
	}
	return nil
}

// withUsable calls work with the request's usable approvals, unless it is denied.
func (s *Store) withUsable(ctx context.Context, hash string, countUses UseCounter, work func(*ledger, []Usable) error) error {
	return s.withLedger(ctx, hash, func(l *ledger) error {
		if err := l.checkDenials(hash); err != nil {
			return err
		}
		for _, a := range l.listUsable() {
			uses, err := countUses(a.ID)
			if err != nil {
				return err
			}
			for l.uses[a.ID] < uses { // bring the state directory up to date for ReadOverview
				if err := s.consumeUse(l, a.Approval); err != nil {
					return err
				}
			}
		}
		return work(l, l.listUsable())
	})
}

func (s *Store) consumeUse(l *ledger, a Approval) error {
	l.uses[a.ID]++
	l.lastUse[a.Hash] = max(l.now, l.requests[a.Hash].RequestedAt)
	_, usedPath := GetStatePaths(s.StateDir)
	return appendRow(usedPath, useRecord{ApprovalID: a.ID, Hash: a.Hash, UsedAt: l.lastUse[a.Hash]})
}

// addPending records the request as pending, unless it is pending already.
func (s *Store) addPending(l *ledger, request Request) error {
	request.ApprovalsPath = s.GetLocation().ApprovalsPath
	if old := l.requests[request.Hash]; l.isUnexpired(old) && !l.isServed(old) && old.ApprovalsPath == request.ApprovalsPath {
		return nil
	}
	// Rounding down to seconds must not order the request before the previous use.
	request.RequestedAt = max(math.Floor(l.now), math.Floor(l.lastUse[request.Hash])+1)
	pendingPath, _ := GetStatePaths(s.StateDir)
	if err := s.compactPending(pendingPath); err != nil {
		return err
	}
	return appendRow(pendingPath, request)
}

// Claim consumes one use of an approval of the request. If no approval is
// usable, it records the request as pending and returns nil.
func (s *Store) Claim(ctx context.Context, request Request, countUses UseCounter) (usedApproval *Usable, err error) {
	err = s.withUsable(ctx, request.Hash, countUses, func(l *ledger, usable []Usable) error {
		if len(usable) == 0 {
			return s.addPending(l, request)
		}
		usedApproval = &usable[0]
		return s.consumeUse(l, usedApproval.Approval)
	})
	return usedApproval, err
}

// MaxRefunds bounds the calls that a caller gains by falsely reporting a rejection.
// It is above the number of automatic retries of an SDK.
const MaxRefunds = 10

// Refund returns one use to an approval whose call never started, and records the id of that call's
// outcome. Refunds are not in the log, so losing the state directory loses them and never adds a use.
func (s *Store) Refund(ctx context.Context, a Approval, outcomeID string) error {
	return s.withLedger(ctx, a.Hash, func(l *ledger) error {
		if l.refunds[a.ID] >= MaxRefunds {
			return fmt.Errorf("the approval has reached its limit of %d refunds", MaxRefunds)
		}
		_, usedPath := GetStatePaths(s.StateDir)
		return appendRow(usedPath, useRecord{ApprovalID: a.ID, Hash: a.Hash, UsedAt: l.now, IsRefund: true, OutcomeID: outcomeID})
	})
}

// AddPending records the request as pending without consuming an approval.
// It returns a *DeniedError if the request is denied.
func (s *Store) AddPending(ctx context.Context, request Request) error {
	return s.withLedger(ctx, request.Hash, func(l *ledger) error {
		if err := l.checkDenials(request.Hash); err != nil {
			return err
		}
		return s.addPending(l, request)
	})
}

// Redeem checks that every approval in ids is usable for the request with this
// hash. If consumeID is not nil, it consumes one use of that approval.
func (s *Store) Redeem(ctx context.Context, hash string, ids []string, consumeID *string, countUses UseCounter) (usedApproval *Usable, err error) {
	err = s.withUsable(ctx, hash, countUses, func(l *ledger, usable []Usable) error {
		for _, id := range ids {
			i := slices.IndexFunc(usable, func(a Usable) bool { return a.ID == id })
			if i < 0 {
				return fmt.Errorf("the approval %q is unknown, expired, used up or for another request", id)
			}
			if consumeID != nil && id == *consumeID {
				usedApproval = &usable[i]
			}
		}
		if usedApproval == nil {
			return nil
		}
		return s.consumeUse(l, usedApproval.Approval)
	})
	return usedApproval, err
}
