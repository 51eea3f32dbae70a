// Package odb reads and writes git's object database: loose objects, packs,
// alternates and the quarantine of a pre-receive hook.
//
// It searches pack indexes without decoding them, whereas go-git's storage loads
// and hashes each one first. It also finds packs and alternates that go-git misses.
package odb

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
)

// An ID identifies an object. The zero ID means no object.
type ID = plumbing.Hash

// A Type is the kind of an object.
type Type = plumbing.ObjectType

// The four kinds of object.
const (
	Commit = plumbing.CommitObject
	Tree   = plumbing.TreeObject
	Blob   = plumbing.BlobObject
	Tag    = plumbing.TagObject
)

const (
	// maxObjectBytes limits the allocation for an object that a caller reads whole.
	maxObjectBytes = 1 << 30
	// maxStreamedBytes limits the time and disk space for a streamed object or a fetched pack.
	maxStreamedBytes = 16 << 30
	// defaultMaxBufferedBytes is the initial value of Store.maxBufferedBytes.
	defaultMaxBufferedBytes = 16 << 20
)

var errStreamLimit = fmt.Errorf("an object exceeds the limit of %d bytes", int64(maxStreamedBytes))

// ErrMissing means that an object is not in the store. It is distinct from
// fs.ErrNotExist, so that callers never treat a missing object as a deleted file.
var ErrMissing = errors.New("not in this repository")

// ErrTooLarge means that an object exceeds the limit passed to ReadLimited.
var ErrTooLarge = errors.New("over the size limit")

// An Object is a type and its content, which callers must not modify.
type Object struct {
	Type Type
	Data []byte
}

// A Store is one repository's objects. It is safe for concurrent use.
type Store struct {
	dirs             []string // new objects go to the first
	applyPermissions func(path string) error
	// maxBufferedBytes is the size above which an object is streamed, unless a caller reads it whole.
	maxBufferedBytes int64
	bases            cache[packOffset]
	spilledBases     spillCache
	// recent holds trees, commits and flushed objects, which one operation reads repeatedly.
	recent         cache[ID]
	largeFileBytes atomic.Int64
	// backend replaces dirs in a SHA-256 repository, and is otherwise nil.
	backend *gitBackend

	mu      sync.RWMutex
	packs   []*pack
	scanned bool
	staged  map[ID]Object
}

// Open returns the store of the given object directories and their alternates.
// It calls applyPermissions on each file and directory that it creates.
func Open(dirs []string, applyPermissions func(path string) error) (*Store, error) {
	s := &Store{applyPermissions: applyPermissions, maxBufferedBytes: defaultMaxBufferedBytes, staged: map[ID]Object{}}
	for _, dir := range dirs {
		if err := s.addDir(dir); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Store) addDir(dir string) error {
	if dir = filepath.Clean(dir); slices.Contains(s.dirs, dir) {
		return nil
	}
	s.dirs = append(s.dirs, dir)
	list, err := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, alternate := range SplitAlternates(string(list), '\n') {
		if !filepath.IsAbs(alternate) {
			alternate = filepath.Join(dir, alternate)
		}
		if err := s.addDir(alternate); err != nil {
			return err
		}
	}
	return nil
}

// SplitAlternates splits a list of object directories. Git C-quotes a path that
// holds the separator.
func SplitAlternates(list string, separator rune) []string {
	var dirs []string
	for list != "" {
		dir, rest, _ := strings.Cut(list, string(separator))
		if quoted, err := strconv.QuotedPrefix(list); err == nil && list[0] == '"' {
			dir, _ = strconv.Unquote(quoted)
			rest = strings.TrimPrefix(list[len(quoted):], string(separator))
		}
		if list = rest; dir != "" && dir[0] != '#' {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Close releases the packs.
func (s *Store) Close() {
	if s.backend != nil {
		s.backend.close()
	}
	s.spilledBases.clear()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.packs {
		p.close()
	}
	s.packs, s.scanned = nil, false
}

// Read returns an object.
func (s *Store) Read(id ID) (Object, error) { return s.ReadLimited(id, math.MaxInt64) }

// ReadLimited returns an object, or ErrTooLarge if its content exceeds maxBytes.
// It does not inflate a larger object.
func (s *Store) ReadLimited(id ID, maxBytes int64) (object Object, err error) {
	object, isCached := s.recent.get(id)
	if !isCached {
		object, err = s.readUncached(id, maxBytes)
		if err == nil && object.Type != Blob {
			s.recent.put(id, object)
		}
	}
	if errors.Is(err, ErrTooLarge) || int64(len(object.Data)) > maxBytes {
		return Object{}, ErrTooLarge
	}
	return object, err
}

func (s *Store) readUncached(id ID, maxBytes int64) (Object, error) {
	if s.backend != nil {
		return s.readFromBackend(id, maxBytes)
	}
	return find(s, id, func(o Object) Object { return o },
		func(p *pack, offset int64) (Object, error) { return s.readPacked(p, offset, maxBytes) },
		func(path string) (Object, error) { return readLoose(path, maxBytes) })
}

// Size returns the length of an object's content without inflating it all.
func (s *Store) Size(id ID) (int64, error) {
	if s.backend != nil {
		_, size, err := s.queryBackend(id, 0)
		return size, err
	}
	return find(s, id, func(o Object) int64 { return int64(len(o.Data)) }, (*pack).readSize, readLooseSize)
}

// find searches the staged, packed and loose objects. On a miss it rescans the
// packs and searches again, because a concurrent git gc may have moved the object.
func find[T int64 | Object | *Reader](s *Store, id ID, staged func(Object) T,
	packed func(*pack, int64) (T, error), loose func(path string) (T, error),
) (result T, err error) {
	s.mu.RLock()
	object, isStaged := s.staged[id]
	s.mu.RUnlock()
	if isStaged {
		return staged(object), nil
	}
	defer func() {
		if err != nil {
			err = &readError{id: id, cause: err}
		}
	}()
	for _, rescan := range []bool{false, true} {
		packs, err := s.listPacks(rescan)
		if err != nil {
			return result, err
		}
		for _, p := range packs {
			if offset, ok := p.index.find(id); ok {
				return packed(p, offset)
			}
		}
		for _, dir := range s.dirs {
			if result, err := loose(loosePath(dir, id)); !errors.Is(err, fs.ErrNotExist) {
				return result, err
			}
		}
	}
	return result, ErrMissing
}

type readError struct {
	id    ID
	cause error
}

func (e *readError) Error() string { return fmt.Sprintf("cannot read object %s: %v", e.id, e.cause) }

// Is matches only this package's errors, so that the cause never matches fs.ErrNotExist.
func (e *readError) Is(target error) bool {
	return (target == ErrMissing || target == ErrTooLarge) && errors.Is(e.cause, target)
}

func (s *Store) listPacks(rescan bool) ([]*pack, error) {
	s.mu.RLock()
	packs, scanned := s.packs, s.scanned
	s.mu.RUnlock()
	if scanned && !rescan {
		return packs, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, dir := range s.dirs {
		// A concurrent repack deletes a pack after it has installed the replacement,
		// which the next listing contains.
		const maxListings = 3
		for range maxListings {
			if isComplete, err := s.openNewPacks(filepath.Join(dir, "pack")); err != nil {
				return nil, err
			} else if isComplete {
				break
			}
		}
	}
	s.scanned = true
	return s.packs, nil
}

// openNewPacks adds the packs of packDir that are not yet open. isComplete is false
// if a listed pack no longer exists.
func (s *Store) openNewPacks(packDir string) (isComplete bool, err error) {
	entries, err := os.ReadDir(packDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	isComplete = true
	for _, entry := range entries {
		basePath, isIndex := strings.CutSuffix(filepath.Join(packDir, entry.Name()), ".idx")
		if !isIndex || slices.ContainsFunc(s.packs, func(p *pack) bool { return p.basePath == basePath }) {
			continue
		}
		switch p, err := openPack(basePath); {
		case err == nil:
			s.packs = append(s.packs, p)
		case errors.Is(err, fs.ErrNotExist):
			isComplete = false
		default:
			return false, err
		}
	}
	return isComplete, nil
}

// ExpandPrefix returns the ids that start with a prefix of at least two hex digits.
func (s *Store) ExpandPrefix(prefix string) ([]ID, error) {
	if s.backend != nil {
		return s.expandPrefixInBackend(prefix)
	}
	packs, err := s.listPacks(false)
	if err != nil {
		return nil, err
	}
	var ids []ID
	for _, p := range packs {
		ids = append(ids, p.index.expand(prefix)...)
	}
	for _, dir := range s.dirs {
		entries, err := os.ReadDir(filepath.Join(dir, prefix[:2]))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if name := prefix[:2] + entry.Name(); strings.HasPrefix(name, prefix) && plumbing.IsHash(name) {
				ids = append(ids, plumbing.NewHash(name))
			}
		}
	}
	slices.SortFunc(ids, compareIDs)
	return slices.Compact(ids), nil
}

func compareIDs(a, b ID) int { return bytes.Compare(a[:], b[:]) }

// Hash returns the ID of an object.
func Hash(kind Type, data []byte) ID { return plumbing.ComputeHash(kind, data) }

// Stage adds an object in memory. Read can return it at once; Flush writes it to disk.
func (s *Store) Stage(kind Type, data []byte) ID {
	id := Hash(kind, data)
	s.stage(id, Object{Type: kind, Data: data})
	return id
}

func (s *Store) stage(id ID, object Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.staged[id] = object
}
