package anchors

import (
	"context"

	"gitnova/internal/govern/chain"
)

// OpenSnapshot pairs the log at logPath with the published anchor, for chain.Verify.
func (r Remote) OpenSnapshot(ctx context.Context, logPath string) (*chain.Snapshot, error) {
	// Fetch first, so that a growing log is at least as long as the anchor records.
	published, err := r.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := chain.OpenSnapshot(ctx, logPath, "")
	if err != nil {
		return nil, err
	}
	snapshot.ReplaceAnchor(published)
	return snapshot, nil
}
