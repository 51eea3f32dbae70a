package gitdir

import (
	"context"
	"fmt"
	"strings"

	"gitnova/internal/git"
)

// runUpdateRef runs git update-ref. It ignores cancellation, like an update of a
// loose ref, so that the caller always learns whether the ref changed.
func (w *Writer) runUpdateRef(args ...string) error {
	_, err := w.Repo.RunGit(context.WithoutCancel(w.ctx), git.Command{
		Config: []string{"core.fsync=reference", fmt.Sprint("reftable.lockTimeout=", gitLockTimeout.Milliseconds())},
		Args:   append([]string{"update-ref"}, args...),
	})
	return err
}

// commitToReftable sets the ref if it still has the value oldID. A reftable has one
// lock for all refs, so the lock is not held between LockAndCompare and Commit.
func (u *RefUpdate) commitToReftable(reason string) error {
	args := []string{"-m", strings.Join(strings.Fields(reason), " ")}
	if u.writer.AlwaysLogsRefs {
		args = append(args, "--create-reflog")
	}
	err := u.writer.runUpdateRef(append(args, "--", u.name, u.newID.String(), u.oldID.String())...)
	if err != nil {
		if currentID, readErr := u.writer.Repo.ReadRef(u.name); readErr == nil && currentID != u.oldID {
			return ErrRefChanged
		}
	}
	return err
}
