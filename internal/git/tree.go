package git

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"gitnova/internal/git/odb"
)

// A Mode is the kind of a tree entry. The zero Mode means no entry.
type Mode uint32

// The modes that git stores, and Special for a FIFO, socket or device on disk.
const (
	Dir        Mode = 0o040000
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Gitlink    Mode = 0o160000
	Special    Mode = 0o010000
)

// IsFile reports whether m is Regular or Executable.
func (m Mode) IsFile() bool { return m == Regular || m == Executable }

// A File is the mode and object ID at a path. The zero File means that the path does not exist.
type File struct {
	Mode Mode
	ID   ID
}

// Exists reports whether f has a mode.
func (f File) Exists() bool { return f.Mode != 0 }

// An Entry is a File and its slash-separated path.
type Entry struct {
	Path string
	File
}

// Name returns the last element of the path.
func (e Entry) Name() string { return e.Path[strings.LastIndexByte(e.Path, '/')+1:] }

// Join appends name to dir, where "" is the root.
func Join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// CompareEntries implements git's tree order: by name, with "/" appended to a directory's name.
func CompareEntries(a string, aMode Mode, b string, bMode Mode) int {
	n := min(len(a), len(b))
	if order := strings.Compare(a[:n], b[:n]); order != 0 {
		return order
	}
	return cmp.Compare(getSortByte(a, n, aMode), getSortByte(b, n, bMode))
}

func getSortByte(name string, n int, mode Mode) byte {
	if n < len(name) {
		return name[n]
	} else if mode == Dir {
		return '/'
	}
	return 0
}

// A treeCursor iterates over a tree's entries without allocating. go-git's
// decoder allocates for each entry, which dominates on a lane of many notes.
type treeCursor struct {
	repo *Repo
	tree ID
	rest []byte
	// The current entry. Its raw bytes are empty at the end.
	raw, name []byte
	file      File
	err       error
}

func (r *Repo) openTree(id ID) *treeCursor {
	c := &treeCursor{repo: r, tree: id}
	if !id.IsZero() {
		c.rest, c.err = r.readObject(id, odb.Tree)
	}
	c.next()
	return c
}

func (c *treeCursor) done() bool { return len(c.raw) == 0 }

func (c *treeCursor) next() {
	if c.raw = nil; len(c.rest) == 0 {
		return
	}
	var mode Mode
	space := 0
	for ; space < len(c.rest) && c.rest[space]-'0' < 8; space++ {
		mode = mode<<3 | Mode(c.rest[space]-'0')
	}
	nul := bytes.IndexByte(c.rest, 0)
	end := nul + 1 + c.repo.GetHashSize()
	if nul <= space+1 || c.rest[space] != ' ' || end > len(c.rest) || bytes.IndexByte(c.rest[space:nul], '/') >= 0 {
		c.markCorrupt()
		return
	}
	name, file := c.rest[space+1:nul], File{Mode: canonicalMode(mode), ID: c.repo.Objects.MakeID(c.rest[nul+1 : end])}
	// Diffs and searches depend on the entry order, so an unsorted tree is an error.
	if c.name != nil && (compareRaw(c.name, c.file.Mode, name, file.Mode) >= 0 || bytes.Equal(c.name, name)) {
		c.markCorrupt()
		return
	}
	c.raw, c.name, c.file, c.rest = c.rest[:end], name, file, c.rest[end:]
}

// nextReusing is next for a cursor that was on the same entry as other. If its
// next entry also equals other's, it reuses other's parsed values.
func (c *treeCursor) nextReusing(other *treeCursor) {
	rest, isEqual := bytes.CutPrefix(c.rest, other.raw)
	if !isEqual || other.done() {
		c.next()
		return
	}
	c.raw, c.name, c.file, c.rest = other.raw, other.name, other.file, rest
}

func (c *treeCursor) markCorrupt() {
	c.rest, c.err = nil, fmt.Errorf("tree %s is corrupt; run git fsck for details", c.tree)
}

func compareRaw(a []byte, aMode Mode, b []byte, bMode Mode) int {
	n := min(len(a), len(b))
	if order := bytes.Compare(a[:n], b[:n]); order != 0 {
		return order
	}
	return CompareEntries(string(a[n:min(len(a), n+1)]), aMode, string(b[n:min(len(b), n+1)]), bMode)
}

// canonicalMode normalizes the nonstandard modes in old trees, as git does.
func canonicalMode(mode Mode) Mode {
	switch kind := mode & 0o170000; {
	case kind == 0o100000 && mode&0o100 != 0:
		return Executable
	case kind == 0o100000:
		return Regular
	case kind == Dir || kind == Symlink:
		return kind
	}
	return Gitlink
}

// ListTree returns a tree's entries, with paths under dir.
func (r *Repo) ListTree(tree ID, dir string) ([]Entry, error) {
	c := r.openTree(tree)
	entries := make([]Entry, 0, len(c.rest)/64+1)
	prefix := Join(dir, "")
	var paths strings.Builder // one allocation for all paths
	paths.Grow(len(c.raw) + len(c.rest))
	for ; !c.done(); c.next() {
		start := paths.Len()
		paths.WriteString(prefix)
		paths.Write(c.name)
		entries = append(entries, Entry{Path: paths.String()[start:], File: c.file})
	}
	return entries, c.err
}

// FindEntry returns the File called name in tree, or the zero File. Like ListTree, it
// fails if any entry is corrupt.
func (r *Repo) FindEntry(tree ID, name string) (found File, err error) {
	c := r.openTree(tree)
	for ; !c.done(); c.next() {
		if !found.Exists() && string(c.name) == name {
			found = c.file
		}
	}
	return found, c.err
}

// FindFile returns the File at path in tree, or the zero File.
func (r *Repo) FindFile(tree ID, path string) (File, error) {
	found := File{Mode: Dir, ID: tree}
	for name := range strings.SplitSeq(path, "/") {
		if found.Mode != Dir {
			return File{}, nil
		}
		c := r.openTree(found.ID)
		for !c.done() && string(c.name) != name {
			c.next()
		}
		if found = c.file; c.done() {
			return File{}, c.err
		}
	}
	return found, nil
}
