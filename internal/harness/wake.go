package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/safefile"
)

const (
	// stopHookDelay lets the stop hook, which starts at the same time, take the notes that are already unread.
	stopHookDelay       = 500 * time.Millisecond
	parentCheckInterval = time.Second
)

// Wake waits until a note needs an answer, and then makes the harness start a turn.
// It also returns if the session already has a waker, and when its parent process exits.
// The harness must run it in the background.
func (h *Harness) Wake(ctx context.Context, input io.Reader) (Response, error) {
	if len(h.WakeEvents) == 0 {
		return Response{}, fmt.Errorf("--wake is not supported for %s, which cannot start a turn", h.Name)
	}
	call, err := h.newCall(input)
	// Only the interactive CLI is known to run this hook in the background. claude -p waits
	// for it, and so may the other programs that read Claude Code's settings.
	if err != nil || call.isIgnored || h.Name == Claude && os.Getenv("CLAUDE_CODE_ENTRYPOINT") != "cli" {
		return Response{}, err
	}
	unlock, err := call.session.acquireLock(ctx, wakerLockFile, time.Second)
	if errors.Is(err, safefile.ErrLockHeld) {
		return Response{}, nil
	} else if err != nil {
		return Response{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go cancelOnParentExit(ctx, os.Getppid(), cancel)
	prompt := call.waitForTurn(ctx)
	unlock() // the new turn's stop starts the next waker
	switch {
	case prompt == "":
		return Response{}, nil
	case h.Name == Claude:
		return Response{Stderr: prompt + "\n", IsWake: true}, nil
	}
	if output, err := exec.CommandContext(ctx, "codex", "queue", "--thread="+call.sessionID, "--message="+prompt).CombinedOutput(); err != nil {
		call.session.removeFile(promptedFile) // the next stop reports the notes instead
		return Response{}, fmt.Errorf("codex queue: %w: %.500s", err, output)
	}
	return Response{}, nil
}

// waitForTurn returns the prompt of the next turn, or "" if there will be none. It
// discards errors of the bus, which the session's other hooks report once.
func (c *hookCall) waitForTurn(ctx context.Context) (prompt string) {
	if c.openBus(gitbus.Resolve) != nil {
		return ""
	}
	time.Sleep(stopHookDelay)
	for ctx.Err() == nil {
		_, err := c.bus.Watch(ctx, gitbus.WatchOptions{}, func(gitbus.Watched) (isDone bool, err error) {
			// The agent may have joined since the waker started.
			if c.settings, err = c.bus.Settings(); err == nil && c.settings.Name != "" {
				prompt, err = c.requestTurn(ctx)
			}
			return prompt != "", err
		})
		if prompt != "" || errors.Is(err, errTurnLimit) {
			return prompt
		}
		select {
		case <-ctx.Done():
		case <-time.After(gitbus.DefaultInterval):
		}
	}
	return ""
}

// cancelOnParentExit keeps a waker from outliving a harness that was killed.
func cancelOnParentExit(ctx context.Context, parentID int, cancel context.CancelFunc) {
	for ticks := time.Tick(parentCheckInterval); os.Getppid() == parentID; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
	cancel()
}
