package gitdir

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"gitnova/internal/safefile"
)

// gitLockTimeout is how long to wait for a lock file that git holds.
const gitLockTimeout = 2 * time.Second

// ErrGitLocked means that one of git's lock files already exists.
var ErrGitLocked = errors.New("another git process is using this checkout; if none is, delete that file")

// A LockFile is git's TARGET.lock, which Commit renames to TARGET. It is created as
// a hard link to a marker file. That one step acquires the lock and records its
// owner, so a later process can distinguish it from the lock of a running git.
type LockFile struct {
	writer                 *Writer
	targetPath, markerPath string
	isHeld                 bool
}

func (l *LockFile) getLockPath() string { return l.targetPath + ".lock" }

// prepareLock creates the marker of a lock, which can be written before the lock
// is acquired.
func (w *Writer) prepareLock(targetPath string) (*LockFile, error) {
	relativePath, err := filepath.Rel(w.Repo.CommonDir, targetPath)
	if err != nil {
		return nil, err
	}
	l := &LockFile{writer: w, targetPath: targetPath, markerPath: w.GetStatePath(filepath.Join(w.lock.markerDirectory, url.QueryEscape(relativePath)))}
	if err := w.CreateWithParents(l.markerPath, createEmptyFile); err != nil {
		return nil, err
	}
	return l, w.Repo.ApplySharedPermissions(l.markerPath)
}

// LockFile acquires git's lock on targetPath. The caller calls Release.
func (w *Writer) LockFile(targetPath string) (*LockFile, error) {
	l, err := w.prepareLock(targetPath)
	if err != nil {
		return nil, err
	}
	if err := l.acquire(); err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

func (l *LockFile) acquire() error {
	for deadline := time.Now().Add(gitLockTimeout); ; time.Sleep(5 * time.Millisecond) {
		if err := l.writer.CreateWithParents(l.getLockPath(), l.linkMarker); !errors.Is(err, fs.ErrExist) {
			return err
		}
		if time.Now().After(deadline) || l.writer.ctx.Err() != nil {
			return fmt.Errorf("%s exists: %w", l.getLockPath(), ErrGitLocked)
		}
	}
}

func (l *LockFile) linkMarker(lockPath string) error {
	err := os.Link(l.markerPath, lockPath)
	if l.isHeld = err == nil; l.isHeld || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Without hard links, a stale lock must be deleted manually, as git's must.
	if err := createEmptyFile(lockPath); err != nil {
		return err
	}
	l.isHeld = true
	return os.Rename(l.markerPath, lockPath)
}

func createEmptyFile(path string) error {
	file, err := safefile.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}

// WriteContent durably writes the next content of the target to the lock file.
func (l *LockFile) WriteContent(content []byte) error {
	path := l.markerPath
	if l.isHeld {
		path = l.getLockPath()
	}
	file, err := safefile.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return safefile.WriteSyncClose(file, content)
}

// Commit replaces the target with the lock file.
func (l *LockFile) Commit() error {
	err := os.Rename(l.getLockPath(), l.targetPath)
	l.isHeld = err != nil
	return err
}

// isReplaced reports whether this lock was deleted, so that a file at its path
// belongs to another process. Without hard links there is no marker to compare with.
func (l *LockFile) isReplaced() bool {
	markerInfo, err := os.Lstat(l.markerPath)
	lockInfo, _ := os.Lstat(l.getLockPath())
	return err == nil && !os.SameFile(markerInfo, lockInfo)
}

// Release removes the lock file, unless it was committed, and its marker.
func (l *LockFile) Release() {
	if l.isHeld && !l.isReplaced() {
		_ = os.Remove(l.getLockPath())
	}
	l.isHeld = false
	_ = os.Remove(l.markerPath)
}

// removeStaleLocks removes the lock files of a killed process.
func (w *Writer) removeStaleLocks() error {
	markers, err := os.ReadDir(w.GetStatePath(w.lock.markerDirectory))
	for _, marker := range markers {
		relativePath, _ := url.QueryUnescape(marker.Name())
		l := LockFile{targetPath: filepath.Join(w.Repo.CommonDir, relativePath), markerPath: w.GetStatePath(filepath.Join(w.lock.markerDirectory, marker.Name()))}
		markerInfo, _ := marker.Info()
		lockInfo, _ := os.Lstat(l.getLockPath())
		l.isHeld = os.SameFile(markerInfo, lockInfo)
		l.Release()
	}
	return ignoreNotExist(err)
}

// RewriteFile replaces the content of a file in the git directory, such as config,
// with the result of edit, under git's lock.
func (w *Writer) RewriteFile(path string, edit func(oldContent string) (string, error)) error {
	lock, err := w.LockFile(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	oldContent, err := safefile.ReadFile(path)
	if ignoreNotExist(err) != nil {
		return err
	}
	newContent, err := edit(string(oldContent))
	if err != nil || newContent == string(oldContent) {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		// A config file may contain secrets, so it keeps its permissions.
		if err := os.Chmod(lock.getLockPath(), info.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := lock.WriteContent([]byte(newContent)); err != nil {
		return err
	}
	return lock.Commit()
}
