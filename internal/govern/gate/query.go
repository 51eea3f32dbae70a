package gate

import (
	"context"

	"gitnova/internal/govern/chain"
)

// A Status describes a gate's policy and log.
type Status struct {
	PolicyID   string `json:"policy_id"`
	PolicyHash string `json:"policy_hash"`
	chain.Status
}

// GetStatus implements Gate.
func (g *Local) GetStatus(context.Context) (Status, error) {
	logStatus, err := g.Log.GetStatus()
	return Status{g.Policy.ID, g.Policy.GetHash(), logStatus}, err
}

// FindTrace implements Gate.
func (g *Local) FindTrace(ctx context.Context, receiptID string) (chain.Trace, error) {
	return g.Log.FindTrace(ctx, receiptID)
}
