package gate

import (
	"context"
	"fmt"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/kernel"
)

// Config holds the parts of a Local gate.
type Config struct {
	Policy *kernel.Policy
	Log    chain.Config
	// Approvals is unused if its Path is empty.
	Approvals approval.Store
}

// Open checks the state directory and verifies the log, so that a misconfigured
// service fails at startup instead of on its first request.
func Open(ctx context.Context, config Config) (*Local, error) {
	local := &Local{Policy: config.Policy, Log: chain.NewLog(config.Log)}
	if config.Approvals.Path != "" {
		local.Approvals = &config.Approvals
		if err := local.Approvals.Prepare(ctx); err != nil {
			return nil, fmt.Errorf("approvals: %w", err)
		}
	}
	if err := local.Log.Check(); err != nil {
		return nil, err
	}
	return local, nil
}
