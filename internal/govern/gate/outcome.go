package gate

import (
	"context"
	"errors"
	"time"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
)

// An OutcomeReport is a caller's report on an allowed action.
type OutcomeReport struct {
	chain.Outcome
	// IsRejected means that an approved action failed before it started, and requests a refund of the use.
	IsRejected bool `json:"rejected,omitzero"`
}

// An OutcomeResult identifies a logged outcome.
type OutcomeResult struct {
	Outcome struct {
		ID string `json:"receipt_id"`
	} `json:"outcome"`
	// RefundError is the reason why a requested refund was not made.
	RefundError string `json:"refund_error,omitempty"`
}

// RecordOutcome implements Gate. The log accepts one outcome for each allow, so a use is refunded at most once.
func (g *Local) RecordOutcome(ctx context.Context, report OutcomeReport) (result OutcomeResult, err error) {
	entry, err := report.BuildEntry(chain.FormatTimestamp(time.Now()))
	if err == nil {
		err = g.Log.Append(&entry)
	}
	if err != nil {
		return result, err
	}
	result.Outcome.ID = entry.ID
	usedApproval, wasApproved := g.takeOpenUse(report.DecisionID)
	var refundErr error
	switch {
	case !report.IsRejected:
	case report.Status != chain.Failed:
		refundErr = errors.New("a refund requires the status " + chain.Failed)
	case !wasApproved:
		refundErr = errors.New("the allow used no approval, or the service has restarted since")
	default:
		refundErr = g.Approvals.Refund(ctx, usedApproval, entry.ID)
	}
	if refundErr != nil {
		result.RefundError = refundErr.Error()
	}
	return result, nil
}

func (g *Local) addOpenUse(receiptID string, usedApproval approval.Approval) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.openUses == nil {
		g.openUses = map[string]approval.Approval{}
	}
	g.openUses[receiptID] = usedApproval
}

func (g *Local) takeOpenUse(receiptID string) (usedApproval approval.Approval, found bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	usedApproval, found = g.openUses[receiptID]
	delete(g.openUses, receiptID)
	return usedApproval, found
}
