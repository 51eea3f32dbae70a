package refwatch

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestChangeIsSignaledInDirectoryCreatedLater(t *testing.T) {
	refFile := filepath.Join(t.TempDir(), "team", "bus")
	signals := Start(t.Context(), refFile)
	<-signals
	go func() {
		_ = os.Mkdir(filepath.Dir(refFile), 0o777) // the test times out after a failure
		_ = os.WriteFile(refFile, nil, 0o666)
	}()
	for {
		select {
		case <-signals:
			if _, err := os.Stat(refFile); err == nil {
				return
			}
		case <-time.After(time.Minute):
			t.Fatal("no signal followed the creation of the ref")
		}
	}
}

func TestSignalsContinueWithoutWatcher(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		signals, startedAt := make(chan struct{}, 1), time.Now()
		go forwardSignals(ctx, nil, "bus", signals)
		for range 3 {
			<-signals
		}
		if elapsed := time.Since(startedAt); elapsed != 2*fallbackInterval {
			t.Errorf("3 signals took %v of simulated time, expected %v", elapsed, 2*fallbackInterval)
		}
	})
}
