// Package index reads and writes git's index file, versions 2 to 4.
//
// go-git's codec drops the assume-unchanged bit, rejects index.skipHash and
// allocates for each entry. This codec preserves every entry's bytes.
package index

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	gitbinary "github.com/go-git/go-git/v5/utils/binary"

	"gitnova/internal/git"
	"gitnova/internal/git/odb"
)

const (
	headerBytes = 12
	statBytes   = 40
	fixedBytes  = statBytes + sha1.Size + 2
	modeOffset  = 24

	flagExtended     = 0x4000
	nameLengthMask   = 0x0fff
	flagSkipWorktree = 0x4000
	flagIntentToAdd  = 0x2000
)

var errCorrupt = errors.New("the index is corrupt; delete it and run git reset to rebuild it")

// An Entry is one path of the index.
type Entry struct {
	git.Entry
	Stat            Stat
	flags, extended uint16
}

// Conflicted reports whether e is one stage of an unmerged path.
func (e *Entry) Conflicted() bool { return e.flags>>12&3 != 0 }

// IntentToAdd reports whether e was added by git add -N. A commit omits such entries.
func (e *Entry) IntentToAdd() bool { return e.extended&flagIntentToAdd != 0 }

// SkipWorktree reports whether a sparse checkout omits e from the working tree.
func (e *Entry) SkipWorktree() bool { return e.extended&flagSkipWorktree != 0 }

// An Index is a list of entries, sorted by path.
type Index struct {
	Entries []Entry
	// Written is the modification time of the index file.
	Written time.Time
	version uint32
}

// New returns an empty index.
func New() *Index { return &Index{version: 2} }

// A nameCodec decodes the object names of one object format. store is not used for SHA-1.
type nameCodec struct {
	size  int
	store *odb.Store
}

var sha1Names = nameCodec{size: sha1.Size}

// Read reads the full SHA-1 index at path; [Load] reads any index. A missing file is an empty index.
func Read(path string) (*Index, error) { return readFile(path, sha1Names) }

func readFile(path string, names nameCodec) (*Index, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return New(), nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var content strings.Builder // so that paths can be substrings of it
	content.Grow(int(info.Size()))
	if _, err := io.Copy(&content, io.LimitReader(file, info.Size())); err != nil {
		return nil, err
	}
	x, err := decode(content.String(), names)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	x.Written = info.ModTime()
	return x, nil
}

func readUint32(s string, offset int) uint32 {
	return binary.BigEndian.Uint32([]byte(s[offset : offset+4]))
}

func readUint16(s string, offset int) uint16 { return uint16(s[offset])<<8 | uint16(s[offset+1]) }

// decode does not verify the trailing checksum; git verifies it only in fsck.
func decode(data string, names nameCodec) (*Index, error) {
	if len(data) < headerBytes+names.size || data[:4] != "DIRC" {
		return nil, errCorrupt
	}
	x := &Index{version: readUint32(data, 4)}
	count := int(readUint32(data, 8))
	if x.version < 2 || x.version > 4 || count > len(data)/fixedBytes {
		return nil, errCorrupt
	}
	x.Entries = make([]Entry, count, count+16)
	rest, previous := data[headerBytes:len(data)-names.size], ""
	for i := range x.Entries {
		n := x.Entries[i].decode(rest, x.version, previous, names)
		if n < 0 || n > len(rest) {
			return nil, errCorrupt
		}
		rest, previous = rest[n:], x.Entries[i].Path
	}
	for len(rest) > 0 {
		if len(rest) < 8 || int(readUint32(rest, 4)) > len(rest)-8 {
			return nil, errCorrupt
		}
		switch name := rest[:4]; {
		case name == "link" || name == "sdir":
			return nil, errIncomplete
		case name[0] < 'A' || name[0] > 'Z':
			return nil, fmt.Errorf("index extension %q is not supported", name)
		}
		rest = rest[8+readUint32(rest, 4):]
	}
	return x, nil
}

// decode parses one entry and returns its length, or -1 if it is invalid.
func (e *Entry) decode(data string, version uint32, previous string, names nameCodec) int {
	offset := statBytes + names.size + 2
	if len(data) < offset+2 {
		return -1
	}
	copy(e.Stat[:], data)
	if names.size == sha1.Size {
		copy(e.ID[:], data[statBytes:])
	} else {
		e.ID = names.store.MakeID([]byte(data[statBytes : offset-2]))
	}
	e.Mode, e.flags = git.Mode(readUint32(data, modeOffset)), readUint16(data, offset-2)
	if e.flags&flagExtended != 0 {
		e.extended, offset = readUint16(data, offset), offset+2
	}
	prefix := ""
	if version == 4 {
		r := strings.NewReader(data[offset:])
		dropped, err := gitbinary.ReadVariableWidthInt(r)
		if err != nil || dropped < 0 || dropped > int64(len(previous)) {
			return -1
		}
		prefix, offset = previous[:len(previous)-int(dropped)], len(data)-r.Len()
	}
	length := strings.IndexByte(data[offset:], 0)
	if length < 0 {
		return -1
	}
	if e.Path = prefix + data[offset:offset+length]; version == 4 {
		return offset + length + 1
	}
	return (offset + length + 8) &^ 7
}

// Encode returns the content of a SHA-1 index file. It omits the optional
// extensions, which are caches that git rebuilds.
func (x *Index) Encode() []byte {
	size := headerBytes + sha1.Size
	for i := range x.Entries {
		size += fixedBytes + len(x.Entries[i].Path) + 10
	}
	out := append(make([]byte, 0, size), "DIRC"...)
	out = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(out, x.version), uint32(len(x.Entries)))
	previous := ""
	for i := range x.Entries {
		out = x.Entries[i].append(out, x.version, previous)
		previous = x.Entries[i].Path
	}
	checksum := sha1.Sum(out)
	return append(out, checksum[:]...)
}

func (e *Entry) append(out []byte, version uint32, previous string) []byte {
	start := len(out)
	out = append(append(out, e.Stat[:]...), e.ID[:]...)
	binary.BigEndian.PutUint32(out[start+modeOffset:], uint32(e.Mode))
	out = binary.BigEndian.AppendUint16(out, e.flags&^nameLengthMask|uint16(min(len(e.Path), nameLengthMask)))
	if e.flags&flagExtended != 0 {
		out = binary.BigEndian.AppendUint16(out, e.extended)
	}
	if version < 4 {
		var padding [8]byte
		out = append(out, e.Path...)
		return append(out, padding[:8-(len(out)-start)%8]...)
	}
	shared := 0
	for shared < min(len(previous), len(e.Path)) && previous[shared] == e.Path[shared] {
		shared++
	}
	buffer := bytes.NewBuffer(out)
	_ = gitbinary.WriteVariableWidthInt(buffer, int64(len(previous)-shared)) // an in-memory write cannot fail
	return append(append(buffer.Bytes(), e.Path[shared:]...), 0)
}

func (x *Index) search(path string) (int, bool) {
	return slices.BinarySearchFunc(x.Entries, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
}

// Find returns the entry for a path, or nil.
func (x *Index) Find(path string) *Entry {
	if offset, found := x.search(path); found {
		return &x.Entries[offset]
	}
	return nil
}

// ListUnder returns the entries below a directory, or all of them for "".
func (x *Index) ListUnder(dir string) []Entry {
	if dir == "" {
		return x.Entries
	}
	first, _ := x.search(dir + "/")
	end, _ := x.search(dir + "0") // the byte after '/'
	return x.Entries[first:end]
}

// Apply inserts or updates each of entries. An entry with the zero File removes its path.
func (x *Index) Apply(entries []Entry) {
	var added []Entry
	for _, e := range entries {
		if old := x.Find(e.Path); old != nil {
			old.File, old.Stat = e.File, e.Stat
		} else if e.Exists() {
			added = append(added, e)
		}
	}
	slices.SortFunc(added, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	kept := slices.DeleteFunc(x.Entries, func(e Entry) bool { return !e.Exists() })
	// Merging from the end moves each entry only once.
	x.Entries = append(kept, added...) //nolint:gocritic // kept aliases x.Entries
	for to, from := len(x.Entries)-1, len(kept)-1; len(added) > 0; to-- {
		if last := len(added) - 1; from < 0 || added[last].Path > x.Entries[from].Path {
			x.Entries[to], added = added[last], added[:last]
		} else {
			x.Entries[to], from = x.Entries[from], from-1
		}
	}
}
