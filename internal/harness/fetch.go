package harness

import (
	"context"
	"os"
	"os/exec"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/git/subprocess"
	"gitnova/internal/safefile"
)

const (
	// activityInterval is the minimum time between two updates of a session's fetchFile.
	activityInterval = 30 * time.Second
	// idleTimeout is the age of fetchFile at which polling ends. It exceeds a long model
	// response, so that the edit which follows one is checked against current reservations.
	idleTimeout = 5 * time.Minute
)

// startFetch records that the session is active, and runs Fetch in a detached process unless
// one is running. It ignores errors, which the next send or read reports.
func (c *hookCall) startFetch() {
	activityFile := c.session.getPath(fetchFile)
	if c.settings.Remote == "" || safefile.IsModifiedWithin(activityFile, activityInterval) {
		return
	}
	if executable, err := os.Executable(); err == nil && c.session.writeFile(fetchFile, "") == nil {
		_ = subprocess.StartDetached(exec.Command(executable, "hook", "--fetch", activityFile), activityFile+".lock") //nolint:noctx // it must outlive the hook
	}
}

// Fetch polls the remote of the current directory's bus, as a wait does, so that hooks see other
// machines' notes and reservations. It returns once activityFile is missing or older than idleTimeout.
func Fetch(ctx context.Context, activityFile string) error {
	bus, err := gitbus.Resolve("")
	if err != nil {
		return err
	}
	watchCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for watchCtx.Err() == nil && safefile.IsModifiedWithin(activityFile, idleTimeout) {
			time.Sleep(time.Second)
		}
	}()
	_, err = bus.Watch(watchCtx, gitbus.WatchOptions{}, func(gitbus.Watched) (isDone bool, err error) { return false, nil })
	if watchCtx.Err() != nil {
		return ctx.Err()
	}
	return err
}
