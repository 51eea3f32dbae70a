package gitdir

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"gitnova/internal/git"
	"gitnova/internal/git/subprocess"
)

const (
	// repackBytes is the amount of large objects after which they are repacked. Each
	// commit to a large directory writes a full copy of its tree, which a repack
	// reduces to a delta.
	repackBytes = 16 << 20
	// counterUnitBytes is the amount that each byte of the counter file represents.
	counterUnitBytes = 32 << 10
)

// collectGarbage starts the maintenance that is due, which git performs in the
// background unless gc.autoDetach is false. It needs no lock. A failure is ignored,
// because a later write tries again.
func (w *Writer) collectGarbage() {
	settings := w.Repo.Config
	looseLimit, packLimit := settings.Int("gc.auto", 6700), settings.Int("gc.autoPackLimit", 50)
	if looseLimit <= 0 || !settings.Bool("maintenance.auto", true) {
		return
	}
	// Repeating git's own estimate saves a process in most runs.
	sampledLooseCount, packCount := w.Repo.Objects.CountGCCandidates()
	if sampledLooseCount > (looseLimit+255)/256 || packLimit > 0 && packCount > packLimit {
		_ = w.newGitCommand(w.ctx, "gc", "--auto", "--quiet").Run()
	} else {
		_ = w.repackIfDue()
	}
}

// repackIfDue adds the large objects that were written to a counter, and repacks when
// it reaches repackBytes. The counter is the length of a file, which concurrent
// processes can increase without a lock.
func (w *Writer) repackIfDue() error {
	unitCount := w.Repo.Objects.TakeLargeFileBytes() / counterUnitBytes
	if unitCount == 0 {
		return nil
	}
	counterPath := w.GetStatePath("repack-counter")
	counter, err := os.OpenFile(counterPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_ = w.Repo.ApplySharedPermissions(counterPath) // fails if another group member owns the file, who has then already applied them
	_, writeErr := counter.Write(make([]byte, unitCount))
	info, statErr := counter.Stat()
	if err := errors.Join(writeErr, statErr, counter.Close()); err != nil || info.Size()*counterUnitBytes < repackBytes {
		return err
	}

	// A geometric repack reads only the loose objects and the small packs, and keeps
	// the number of packs logarithmic. It deletes no object, not even an unreachable
	// one, so it is safe while another process has yet to update its ref.
	repack := w.newGitCommand(context.WithoutCancel(w.ctx), "-c", "core.fsync=pack,pack-metadata", "-c", "pack.threads=1",
		"repack", "--geometric=2", "-d", "-n", "-q", "--no-write-bitmap-index")
	lockPath := w.GetStatePath("repack.lock")
	if err := subprocess.StartDetached(repack, lockPath); err != nil {
		return err
	}
	_ = w.Repo.ApplySharedPermissions(lockPath)
	if w.Repo.Config.Bool("gc.autoDetach", true) {
		go func() { _ = repack.Wait() }() // a long-lived caller must not accumulate zombies
	} else {
		defer func() { _ = repack.Wait() }()
	}
	return os.Truncate(counterPath, 0)
}

func (w *Writer) newGitCommand(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{"--git-dir", w.Repo.GitDir}
	// By default, git's delta search holds several objects of up to 512 MiB in memory.
	if w.Repo.Config.Get("core.bigFileThreshold") == "" {
		options = append(options, "-c", "core.bigFileThreshold=64m")
	}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	command.Env = git.ForeignEnvironment()
	return command
}
