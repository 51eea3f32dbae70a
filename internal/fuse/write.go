package fuse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"gitnova/internal/safefile"
)

const (
	lockTimeout = time.Minute
	// maxQuarantineBytes reserves space, so that a lockdown always fits in maxBoxBytes.
	maxQuarantineBytes = maxBoxBytes / 2
)

// NewFuse returns a fuse with the current time. reason must come from NormalizeReason.
func NewFuse(reason string) Fuse {
	return Fuse{At: time.Now().UTC().Format(time.RFC3339), Reason: reason}
}

// A LockdownResult is the result of BlowLockdown.
type LockdownResult struct {
	// Fuse is the lockdown in effect: the existing one if AlreadyBlown is set.
	Fuse         Fuse
	AlreadyBlown bool
	// ReadError is set if the box was unreadable and has been replaced. The old
	// content is then at BackupPath, unless BackupError is set.
	ReadError, BackupError error
	BackupPath             string
}

// BlowLockdown records a lockdown in the box at path, even if the box is unreadable.
func BlowLockdown(ctx context.Context, path string, blown Fuse) (LockdownResult, error) {
	var result LockdownResult
	file, err := lockBox(ctx, path)
	if err != nil {
		return result, err
	}
	defer file.unlock()
	box, err := Read(path)
	if err != nil {
		box, result.ReadError = &Box{}, err
		result.BackupPath, result.BackupError = file.createBackup()
	} else if err := file.rejectHardLinks(); err != nil {
		return result, err
	}
	if result.AlreadyBlown = box.Lockdown != nil; result.AlreadyBlown {
		box.Lockdown.addOtherReason(blown)
	} else {
		box.Lockdown = &blown
	}
	result.Fuse = *box.Lockdown
	return result, file.writeAndVerify(box, maxBoxBytes, func(b *Box) bool {
		return b.Lockdown != nil && b.Lockdown.hasReason(blown.Reason)
	})
}

// Quarantine records a quarantine of surface, which must come from NormalizeSurface.
func Quarantine(ctx context.Context, path, surface string, blown Fuse) error {
	file, err := lockBox(ctx, path)
	if err != nil {
		return preferReadError(path, err)
	}
	defer file.unlock()
	box, err := Read(path)
	if err != nil {
		return err
	}
	if err := file.rejectHardLinks(); err != nil {
		return err
	}
	if box.Quarantine == nil {
		box.Quarantine = map[string]Fuse{}
	}
	previous := box.Quarantine[surface]
	blown.OtherReasons, blown.Unknown = previous.OtherReasons, previous.Unknown
	blown.addOtherReason(previous)
	box.Quarantine[surface] = blown
	return file.writeAndVerify(box, maxQuarantineBytes, func(b *Box) bool { return b.Quarantine[surface].Reason == blown.Reason })
}

// Lift removes every spelling of surface and returns the previous content of the
// box. It writes nothing if surface is not quarantined.
func Lift(ctx context.Context, path, surface string) (before *Box, err error) {
	if before, err = Read(path); err != nil || len(before.FindSpellings(surface)) == 0 {
		return before, err
	}
	file, err := lockBox(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.unlock()
	if before, err = Read(path); err != nil {
		return nil, err
	}
	if err := file.rejectHardLinks(); err != nil {
		return nil, err
	}
	after := *before
	after.Quarantine = maps.Clone(before.Quarantine)
	for _, stored := range before.FindSpellings(surface) {
		delete(after.Quarantine, stored)
	}
	return before, file.writeAndVerify(&after, maxBoxBytes, func(b *Box) bool { return len(b.FindSpellings(surface)) == 0 })
}

// preferReadError returns the error from reading the box at path, or err if the
// box is readable or only its directory is missing.
func preferReadError(path string, err error) error {
	if _, unreadable := Read(path); unreadable != nil && !errors.Is(unreadable, errMissingDirectory) {
		return unreadable
	}
	return err
}

// A lockedFile is a box whose write lock this process holds.
type lockedFile struct {
	path, target string
	unlock       func()
}

func lockBox(ctx context.Context, path string) (*lockedFile, error) {
	target, _, err := resolveSymlinks(path, maxSymlinks)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot replace %s: %w", path, errNotRegular)
	}
	if err := createDirectory(filepath.Dir(target)); err != nil {
		return nil, err
	}
	unlock, err := safefile.Lock(ctx, target+".lock", 0o644, lockTimeout)
	return &lockedFile{path: path, target: target, unlock: unlock}, err
}

// createDirectory is a durable os.MkdirAll. A crash that lost the new directory
// would also lose the fuse.
func createDirectory(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := createDirectory(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return safefile.SyncDir(parent)
}

// rejectHardLinks fails if the box has several hard links: a write replaces one
// of them, and the others would keep the old state. An unreadable box needs no
// such check, because its other links stay unreadable and so are never clear.
func (f *lockedFile) rejectHardLinks() error {
	linkCount, err := countHardLinks(f.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot count the hard links of %s: %w", f.path, err)
	case linkCount > 1:
		return fmt.Errorf("%s has %d hard links and a write would update only one; replace the others with symlinks and retry", f.path, linkCount)
	}
	return nil
}

// writeAndVerify replaces the box, reads it back and checks it with hasChange.
// It fails if the encoded box exceeds limit bytes.
func (f *lockedFile) writeAndVerify(box *Box, limit int, hasChange func(*Box) bool) error {
	text, err := box.encode()
	if err != nil {
		return err
	}
	if len(text) > limit {
		return fmt.Errorf("%s would exceed the limit of %d bytes", f.path, limit)
	}
	if err := safefile.Replace(f.target, text, 0o644); err != nil {
		return err
	}
	if box, err = readBox(f.path); err != nil {
		return fmt.Errorf("wrote %s but cannot read it back: %w", f.path, err)
	}
	if !hasChange(box) {
		return fmt.Errorf("wrote %s but the change is missing after reading it back", f.path)
	}
	return nil
}

// createBackup saves the box under an unused name and returns that name. It does
// not rename the box, because a missing box is clear.
func (f *lockedFile) createBackup() (string, error) {
	name := f.target + ".unreadable"
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			break
		}
		name = fmt.Sprintf("%s.unreadable.%d", f.target, n)
	}
	// A hard link also works for a file that is too large or lacks read permission.
	if os.Link(f.target, name) == nil {
		return name, nil
	}
	data, err := os.ReadFile(f.target)
	if err != nil {
		return "", err
	}
	return name, safefile.Replace(name, data, 0o600)
}
