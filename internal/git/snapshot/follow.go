package snapshot

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"sort"
	"strings"

	"gitnova/internal/git"
)

// The limits that Linux applies to symlinks.
const (
	maxSymlinkHops  = 40
	maxSymlinkBytes = 4096
)

// ErrLeavesTree means that a symlink's target is outside the snapshot.
var ErrLeavesTree = errors.New("a symlink leads out of the tree")

// Parent returns the directory that contains path.
func Parent(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }

// Descend returns the entry of the longest existing prefix of the clean path
// target. It does not follow symlinks.
func (s *Snapshot) Descend(target string) (Entry, error) {
	isDirectory := func(dir string) bool {
		_, listed := s.listed.Load(dir)
		return listed || dir == ""
	}
	reached := Parent(target)
	if !isDirectory(reached) {
		// Starting from the root each time would be quadratic in the depth.
		unknown := sort.Search(len(target), func(i int) bool { return !isDirectory(Parent(target[:i])) })
		reached = Parent(target[:unknown-1])
	}
	for {
		end := len(target)
		if start := min(len(reached)+1, end); strings.Contains(target[start:], "/") {
			end = start + strings.IndexByte(target[start:], '/')
		}
		e, err := s.Lookup(target[:end])
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return Entry{Path: reached, Mode: git.Dir}, nil
		case err != nil || e.Mode != git.Dir || end == len(target):
			return e, err
		}
		reached = e.Path
	}
}

// Follow is like Descend, but follows symlinks whose targets are in the snapshot.
// It also returns the resolved path. For a symlink loop, last is a symlink.
func (s *Snapshot) Follow(target string) (last Entry, reached string, err error) {
	for range maxSymlinkHops {
		if last, err = s.Descend(target); err != nil || last.Mode != git.Symlink {
			return last, target, err
		}
		linkTarget, err := s.Read(last, maxSymlinkBytes)
		if err != nil {
			return last, target, err
		}
		next := path.Join(path.Dir(last.Path), string(linkTarget), target[len(last.Path):])
		if path.IsAbs(string(linkTarget)) || filepath.IsAbs(string(linkTarget)) || next == ".." || strings.HasPrefix(next, "../") {
			return last, target, ErrLeavesTree
		}
		if target = next; next == "." {
			target = ""
		}
	}
	return last, target, nil
}
