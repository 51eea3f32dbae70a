package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"gitnova/internal/git"
	"gitnova/internal/git/index"
	"gitnova/internal/parallel"
)

// A DirtyError lists the paths whose uncommitted changes prevent an operation.
type DirtyError struct{ Paths []string }

func (entry *DirtyError) Error() string {
	const maxListedPaths = 5
	list := strings.Join(entry.Paths[:min(len(entry.Paths), maxListedPaths)], ", ")
	if len(entry.Paths) > maxListedPaths {
		list += fmt.Sprintf(" and %d more", len(entry.Paths)-maxListedPaths)
	}
	return "uncommitted changes in " + list + "; move them away, commit and push them, or undo an edit with git restore"
}

// newDirtyError returns nil if paths is empty.
func newDirtyError(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	slices.Sort(paths)
	return &DirtyError{Paths: slices.Compact(paths)}
}

// RequireClean returns a *DirtyError if the index or the working tree differs from
// tree at or below any of paths. It skips untracked files that git ignores, and
// those for whose name isExempt returns true.
func (c *Checkout) RequireClean(tree git.ID, isExempt func(name string) bool, paths ...string) error {
	stagingIndex, err := c.readIndex()
	if err != nil {
		return err
	}
	s := statusScan{Checkout: c, index: stagingIndex, isExempt: isExempt}
	// Listing a large directory takes about as long as reading its tree, so the two
	// run concurrently.
	var listing errgroup.Group
	for _, path := range paths {
		listing.Go(func() error { return s.findUntracked(path) })
		if err := errors.Join(s.findModified(tree, path), listing.Wait()); err != nil {
			return err
		}
	}
	if len(s.untracked) > 0 {
		isIgnored := NewIgnoreMatcher(c.Repo)
		s.dirty = append(s.dirty, slices.DeleteFunc(s.untracked, func(path string) bool { return isIgnored(path, false) })...)
	}
	return newDirtyError(s.dirty)
}

// A statusScan collects the modified and untracked paths of a checkout.
type statusScan struct {
	*Checkout
	index            *index.Index
	isExempt         func(name string) bool
	dirty, untracked []string
}

// findModified compares the index with tree, and the working tree with the index,
// at and below path.
func (s *statusScan) findModified(tree git.ID, path string) error {
	committed, err := s.Repo.FindFile(tree, path)
	if err != nil {
		return err
	}
	staged := s.index.ListUnder(path)
	if entry := s.index.Find(path); entry != nil {
		staged = append([]index.Entry{*entry}, staged...)
	}
	files := []git.Change{{Path: path, New: committed}}
	if committed.Mode == git.Dir || !committed.Exists() {
		if files, err = s.Repo.DiffUnder(path, git.ID{}, committed.ID); err != nil {
			return err
		}
	}
	isUnchanged := make([]bool, len(staged))
	for i := range staged {
		entry := &staged[i]
		for ; len(files) > 0 && files[0].Path < entry.Path; files = files[1:] {
			s.dirty = append(s.dirty, files[0].Path)
		}
		if len(files) > 0 && files[0].Path == entry.Path {
			isUnchanged[i], files = files[0].New == entry.File && !entry.Conflicted(), files[1:]
		}
	}
	for _, file := range files {
		s.dirty = append(s.dirty, file.Path)
	}
	err = parallel.Each(s.ctx, len(staged), func(i int) error {
		entry := &staged[i]
		if !isUnchanged[i] || entry.SkipWorktree() {
			return nil
		}
		info, err := s.lstat(entry.Path)
		isUnchanged[i] = info != nil && s.index.IsStatClean(entry, info) || s.matchesWorktreeFile(s.index, entry.Entry, info) || s.isUnrepresentable(entry.Path)
		return err
	})
	for i := range staged {
		if !isUnchanged[i] {
			s.dirty = append(s.dirty, staged[i].Path)
		}
	}
	return err
}

// findUntracked collects the untracked files at and below path.
func (s *statusScan) findUntracked(path string) error {
	info, err := s.lstat(path)
	if info == nil || !info.IsDir() {
		if info != nil && s.index.Find(path) == nil {
			s.untracked = append(s.untracked, path)
		}
		return err
	}
	directory, err := os.Open(s.getDiskPath(path))
	if err != nil {
		return err
	}
	defer directory.Close()
	children, err := directory.ReadDir(-1)
	staged := s.index.ListUnder(path)
	tracked := make(map[string]bool, len(staged))
	for i := range staged {
		tracked[strings.TrimPrefix(staged[i].Path, path+"/")] = true
	}
	for _, child := range children {
		switch childPath := path + "/" + child.Name(); {
		case tracked[child.Name()] || s.isExempt(child.Name()):
		case child.IsDir():
			err = errors.Join(err, s.findUntracked(childPath))
		default:
			s.untracked = append(s.untracked, childPath)
		}
	}
	return err
}

func (c *Checkout) getDiskPath(path string) string {
	return c.Repo.WorkTree + string(filepath.Separator) + filepath.FromSlash(path)
}

// lstat returns a nil FileInfo for a path that is not on disk.
func (c *Checkout) lstat(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(c.getDiskPath(path))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || isNameError(err) {
		return nil, nil
	}
	return info, err
}

// matchesWorktreeFile reports whether the file at expected.Path, described by info,
// matches expected. A read error returns false.
func (c *Checkout) matchesWorktreeFile(stagingIndex *index.Index, expected git.Entry, info fs.FileInfo) bool {
	if info == nil || !expected.Exists() {
		return info == nil && !expected.Exists()
	}
	if entry := stagingIndex.Find(expected.Path); entry != nil && entry.File == expected.File && stagingIndex.IsStatClean(entry, info) {
		return true
	}
	switch {
	case expected.Mode == git.Gitlink:
		return info.IsDir()
	case expected.Mode == git.Symlink && info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(c.getDiskPath(expected.Path))
		return err == nil && c.Repo.HashBlob([]byte(target)) == expected.ID
	case !info.Mode().IsRegular():
		return false // opening a FIFO would block
	case c.Repo.Config.Bool("core.fileMode", true) && (info.Mode()&0o100 != 0) != (expected.Mode == git.Executable):
		return false
	}
	return hasBlobContent(c.Repo, c.getDiskPath(expected.Path), info.Size(), expected.ID) || c.matchesAfterCleanFilter(stagingIndex, expected)
}
