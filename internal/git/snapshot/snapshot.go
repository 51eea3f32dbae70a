// Package snapshot provides one read-only tree of paths, modes and bytes over three
// sources: the index, a commit and a directory. A check that uses it gives the
// same result on the command line, in a hook and in CI.
//
// Paths are slash-separated and case-sensitive; "" is the root. Symlinks are
// entries, and only Follow resolves them. Only a missing path returns
// fs.ErrNotExist; an unreadable path returns a different error.
package snapshot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"

	"gitnova/internal/git"
	"gitnova/internal/textfile"
)

// An Entry is a path, its mode and, unless it comes from a directory, its id.
type Entry = git.Entry

type source interface {
	// list returns a directory's entries in git's order.
	list(dir Entry) ([]Entry, error)
	size(file Entry) (int64, error)
	read(file Entry, limit int64) ([]byte, error)
	// stream writes the content of a regular file to out, and returns its length.
	stream(out io.Writer, file Entry) (int64, error)
}

// A scanner is a source that can find one entry without allocating a listing.
type scanner interface {
	scan(dir, child Entry) (git.File, error)
}

// maxScans is the number of lookups after which a subdirectory is listed. A listing
// of a large directory costs about as much as that many scans.
const maxScans = 3

// A Snapshot is safe for concurrent use.
type Snapshot struct {
	source source
	root   Entry
	// repo is nil for a directory.
	repo *git.Repo
	// prefetches maps a file extension to its *prefetchScope.
	prefetches sync.Map
	overlay    Overlay

	mu          sync.Mutex
	directories map[string]func() ([]Entry, error)
	scanCounts  map[string]int
	// listed is the set of paths that are known to be directories.
	listed sync.Map
}

func newSnapshot(source source, root git.ID) *Snapshot {
	return &Snapshot{source: source, root: Entry{File: git.File{Mode: git.Dir, ID: root}}, directories: map[string]func() ([]Entry, error){}, scanCounts: map[string]int{}}
}

// List returns a directory's entries in git's order. Callers must not modify them.
func (s *Snapshot) List(dir string) ([]Entry, error) {
	s.mu.Lock()
	list := s.directories[dir]
	if list == nil {
		list = sync.OnceValues(func() ([]Entry, error) {
			directory, err := s.Lookup(dir)
			if err != nil {
				return nil, err
			} else if directory.Mode != git.Dir {
				return nil, newNotExistError(dir)
			}
			s.listed.Store(dir, true)
			return s.source.list(directory)
		})
		s.directories[dir] = list
	}
	s.mu.Unlock()
	return list()
}

// Lookup returns the entry at a path.
func (s *Snapshot) Lookup(path string) (Entry, error) {
	if path == "" {
		return s.root, nil
	}
	if source, canScan := s.source.(scanner); canScan && s.countScan(Parent(path)) {
		return s.scanParent(source, path)
	}
	siblings, err := s.List(Parent(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Entry{}, err
	}
	for _, mode := range []git.Mode{git.Regular, git.Dir} { // a directory sorts as if its name ended in "/"
		i, found := slices.BinarySearchFunc(siblings, path, func(e Entry, path string) int {
			return git.CompareEntries(e.Path, e.Mode, path, mode)
		})
		if found && siblings[i].Path == path {
			return siblings[i], nil
		}
	}
	return Entry{}, newNotExistError(path)
}

// countScan reports whether the next lookup in dir should scan it instead of listing it.
func (s *Snapshot) countScan(dir string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dir == "" || s.directories[dir] != nil {
		return false
	}
	s.scanCounts[dir]++
	return s.scanCounts[dir] <= maxScans
}

func (s *Snapshot) scanParent(source scanner, path string) (Entry, error) {
	entry := Entry{Path: path}
	parent, err := s.Lookup(Parent(path))
	if err == nil && parent.Mode == git.Dir {
		entry.File, err = source.scan(parent, entry)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Entry{}, err
	} else if !entry.Exists() {
		return Entry{}, newNotExistError(path)
	}
	return entry, nil
}

func newNotExistError(path string) error {
	return &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

// Walk calls visit for every file and directory below dir, in git's order.
// If visit returns fs.SkipDir for a directory, Walk skips its contents.
func (s *Snapshot) Walk(dir string, visit func(Entry) error) error {
	entries, err := s.List(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err = visit(e); err == nil && e.Mode == git.Dir {
			err = s.Walk(e.Path, visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

// Read returns a file's bytes or a symlink's target, which callers must not
// modify. It returns a textfile.TooLargeError if the file exceeds limit bytes.
func (s *Snapshot) Read(e Entry, limit int64) ([]byte, error) {
	if !e.Mode.IsFile() && e.Mode != git.Symlink {
		return nil, fmt.Errorf("%s is not a regular file", e.Path)
	}
	if s.IsOverlaid(e) {
		return s.overlay.Read(e, limit)
	}
	return s.ReadStored(e, limit)
}

// Stream is Read for a regular file whose content need not be held in memory. It writes
// the content to out, and returns its length.
func (s *Snapshot) Stream(out io.Writer, e Entry, limit int64) (int64, error) {
	if s.IsOverlaid(e) || !e.Mode.IsFile() {
		content, err := s.Read(e, limit)
		if err != nil {
			return 0, err
		}
		n, err := out.Write(content)
		return int64(n), err
	}
	if size, err := s.Size(e); err != nil {
		return 0, err
	} else if size > limit {
		return 0, newTooLargeError(e, limit)
	}
	return s.source.stream(out, e)
}

// ReadFile returns the bytes of the regular file at a path.
func (s *Snapshot) ReadFile(path string, limit int64) ([]byte, error) {
	e, err := s.Lookup(path)
	if err != nil {
		return nil, err
	} else if e.Mode == git.Symlink {
		return nil, fmt.Errorf("%s is a symlink, not a regular file", path)
	}
	return s.Read(e, limit)
}

// Size returns a file's length.
func (s *Snapshot) Size(e Entry) (int64, error) {
	if s.IsOverlaid(e) {
		content, err := s.overlay.Read(e, math.MaxInt64)
		return int64(len(content)), err
	}
	s.prefetchBlobs(e)
	return s.source.size(e)
}

func newTooLargeError(e Entry, limit int64) error {
	return &textfile.TooLargeError{Name: e.Path, Limit: limit}
}
