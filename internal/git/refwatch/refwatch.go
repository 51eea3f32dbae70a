// Package refwatch signals when a ref may have changed.
package refwatch

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// recheckInterval bounds the delay of a change that raises no notification, such
	// as one in packed-refs or on a network file system.
	recheckInterval = 250 * time.Millisecond
	// fallbackInterval applies when the operating system provides no watcher.
	fallbackInterval = 25 * time.Millisecond
)

// Start returns a channel that receives a value whenever the loose ref at refFile
// may have changed, until ctx ends. The receiver must read the ref to find out. The
// first value follows the registration of the watch, so no earlier change is missed.
func Start(ctx context.Context, refFile string) <-chan struct{} {
	signals := make(chan struct{}, 1)
	go func() {
		watcher, err := fsnotify.NewWatcher()
		if err != nil { // for example, the user's limit on inotify instances is reached
			forwardSignals(ctx, nil, refFile, signals)
			return
		}
		defer watcher.Close()
		forwardSignals(ctx, watcher, refFile, signals)
	}()
	return signals
}

// forwardSignals runs until ctx ends. watcher may be nil.
func forwardSignals(ctx context.Context, watcher *fsnotify.Watcher, refFile string, signals chan<- struct{}) {
	var events <-chan fsnotify.Event
	var failures <-chan error
	if watcher != nil {
		events, failures = watcher.Events, watcher.Errors
	}
	for {
		// Git replaces a ref by renaming, so the watch is on its directory. It is added
		// each time, because git pack-refs removes an empty directory.
		interval := fallbackInterval
		if watcher != nil && watcher.Add(filepath.Dir(refFile)) == nil {
			interval = recheckInterval
		}
		select {
		case signals <- struct{}{}:
		default: // a signal is already pending
		}
		select {
		case <-events:
		case <-failures: //nolint:errcheck // after a queue overflow, the signal makes the receiver read the ref
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}
