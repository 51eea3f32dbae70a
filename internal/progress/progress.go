// Package progress shows the state of a long task on one line of a terminal. The
// terminal travels in a context, so code that reports progress prints nothing unless
// its caller supplied one.
package progress

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// displayDelay keeps short tasks silent.
	displayDelay    = 300 * time.Millisecond
	refreshInterval = 100 * time.Millisecond
	clearLine       = "\r\x1b[K"
)

type terminalKey struct{}

// WithTerminal returns a context whose tasks are shown on terminal.
func WithTerminal(ctx context.Context, terminal io.Writer) context.Context {
	return context.WithValue(ctx, terminalKey{}, terminal)
}

// A Task counts completed units of work. It is safe for concurrent use, and a nil Task does nothing.
type Task struct {
	count   atomic.Int64
	stop    chan struct{}
	display sync.WaitGroup
}

// Start begins a task of total units, or with a total of 0, of an unknown number of
// bytes. It returns nil if ctx has no terminal. The caller must call End.
func Start(ctx context.Context, label string, total int) *Task {
	terminal, hasTerminal := ctx.Value(terminalKey{}).(io.Writer)
	if !hasTerminal {
		return nil
	}
	task := &Task{stop: make(chan struct{})}
	task.display.Go(func() {
		for delay := displayDelay; ; delay = refreshInterval {
			select {
			case <-time.After(delay):
				_, _ = fmt.Fprint(terminal, clearLine, label, ": ", formatCount(task.count.Load(), int64(total))) // the task does not depend on its display
			case <-task.stop:
				if delay != displayDelay {
					_, _ = fmt.Fprint(terminal, clearLine)
				}
				return
			}
		}
	})
	return task
}

func formatCount(count, total int64) string {
	if total == 0 {
		return fmt.Sprintf("%.1f MiB", float64(count)/(1<<20))
	}
	return fmt.Sprintf("%d%% (%d/%d)", min(100, 100*count/total), count, total)
}

// Add records count more completed units.
func (t *Task) Add(count int) {
	if t != nil {
		t.count.Add(int64(count))
	}
}

// Write adds the length of data, for use with io.TeeReader.
func (t *Task) Write(data []byte) (int, error) {
	t.Add(len(data))
	return len(data), nil
}

// End erases the task's line, and returns once nothing more will be written.
func (t *Task) End() {
	if t != nil {
		close(t.stop)
		t.display.Wait()
	}
}
