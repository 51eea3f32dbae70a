package anchors

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gitnova/internal/govern/chain"
)

func TestWatchBacksOffAndRecordsFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 9*time.Minute)
		defer cancel()
		startTime := time.Now()
		publisher := Publisher{
			StatusPath: filepath.Join(t.TempDir(), "status"),
			LoadTrust:  func() (chain.Trust, error) { return chain.Trust{}, errors.New("unreadable keys") },
		}
		var actual []time.Duration
		publisher.Watch(ctx, time.Minute, 4*time.Minute, func(Failure) { actual = append(actual, time.Since(startTime)) })
		if expected := []time.Duration{0, time.Minute, 3 * time.Minute, 7 * time.Minute}; !slices.Equal(actual, expected) {
			t.Errorf("attempts at %v, expected %v", actual, expected)
		}
		if status, err := ReadStatus(publisher.StatusPath); err != nil || status.Failures != 4 || status.Integrity {
			t.Errorf("status %+v, error %v; expected 4 failures that are not integrity errors", status, err)
		}
	})
}
