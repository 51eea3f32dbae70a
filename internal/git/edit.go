package git

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitnova/internal/git/odb"
)

// Edits maps each path to its new File. The zero File deletes the path.
type Edits map[string]File

// StageFile stages content as a regular file.
func (r *Repo) StageFile(content []byte) File {
	return File{Mode: Regular, ID: r.Objects.Stage(odb.Blob, content)}
}

// EditTree stages the tree that results from applying edits, creating and removing
// directories as needed. It fails if a path would be both a file and a directory.
func (r *Repo) EditTree(tree ID, edits Edits) (ID, error) {
	for path := range edits {
		if err := CheckPath(path); err != nil {
			return ID{}, err
		}
	}
	return r.applyEdits(tree, edits)
}

func (r *Repo) applyEdits(tree ID, edits Edits) (ID, error) {
	files, below := Edits{}, map[string]Edits{}
	for path, file := range edits {
		name, rest, nested := strings.Cut(path, "/")
		if !nested {
			files[name] = file
			continue
		}
		if below[name] == nil {
			below[name] = Edits{}
		}
		below[name][rest] = file
	}

	old := Edits{}
	c := r.openTree(tree)
	start := *c
	for ; !c.done(); c.next() {
		if _, edited := files[string(c.name)]; edited || below[string(c.name)] != nil {
			old[string(c.name)] = c.file
		}
	}
	if c.err != nil {
		return ID{}, c.err
	}
	added, err := r.buildEditedEntries(old, files, below)
	if err != nil {
		return ID{}, err
	}
	data := mergeEntries(&start, old, added)
	if len(data) == 0 {
		return ID{}, nil
	}
	return r.Objects.Stage(odb.Tree, data), nil
}

// mergeEntries encodes the entries of c that are not in removed, with the sorted entries of added.
func mergeEntries(c *treeCursor, removed Edits, added []Entry) []byte {
	const typicalEntryBytes = 128
	data := make([]byte, 0, len(c.raw)+len(c.rest)+typicalEntryBytes*len(added))
	copyEntry := func() {
		if _, isRemoved := removed[string(c.name)]; !isRemoved {
			data = append(data, c.raw...)
		}
	}
	for _, e := range added {
		for name := []byte(e.Path); !c.done() && compareRaw(c.name, c.file.Mode, name, e.Mode) < 0; c.next() {
			copyEntry()
		}
		data = append(fmt.Appendf(data, "%o %s\x00", e.Mode, e.Path), e.ID[:]...)
	}
	for ; !c.done(); c.next() {
		copyEntry()
	}
	return data
}

// buildEditedEntries returns the sorted new entries of one directory for the
// names in files and below. old holds the previous entries of those names.
func (r *Repo) buildEditedEntries(old, files Edits, below map[string]Edits) ([]Entry, error) {
	leaves, directories := Edits{}, Edits{}
	for name, file := range old {
		if file.Mode == Dir {
			directories[name] = file
		} else {
			leaves[name] = file
		}
	}
	maps.Copy(leaves, files)
	for name, edits := range below {
		id, err := r.applyEdits(directories[name].ID, edits)
		if err != nil {
			return nil, err
		}
		if directories[name] = (File{Mode: Dir, ID: id}); id.IsZero() {
			delete(directories, name)
		}
	}
	var entries []Entry
	for name, file := range leaves {
		if file.Exists() && directories[name].Exists() {
			return nil, fmt.Errorf("%s would be both a file and a directory", name)
		} else if file.Exists() {
			entries = append(entries, Entry{Path: name, File: file})
		}
	}
	for name, directory := range directories {
		entries = append(entries, Entry{Path: name, File: directory})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return CompareEntries(a.Path, a.Mode, b.Path, b.Mode) })
	return entries, nil
}

// CheckPath rejects a path that could escape a working tree or enter its git
// directory on any filesystem that git protects.
func CheckPath(path string) error {
	for name := range strings.SplitSeq(strings.ReplaceAll(path, `\`, "/"), "/") {
		// NTFS ignores a stream's name and trailing dots and spaces; HFS+ ignores some invisible runes.
		folded, _, _ := strings.Cut(strings.Map(dropIgnorable, name), ":")
		folded = strings.TrimRight(folded, ". ")
		if name == "" || name == "." || name == ".." || strings.ContainsRune(name, 0) ||
			strings.EqualFold(folded, ".git") || strings.EqualFold(folded, "git~1") {
			return fmt.Errorf("%q is not a valid working tree path", path)
		}
	}
	return nil
}

func dropIgnorable(r rune) rune {
	if 0x200c <= r && r <= 0x200f || 0x202a <= r && r <= 0x202e || 0x206a <= r && r <= 0x206f || r == 0xfeff {
		return -1
	}
	return r
}

// MergeTrees applies to the tree upstream what changed between the trees base and
// ours. For a path that upstream changed differently, resolveConflict returns
// the edits to apply, which may include other paths.
func (r *Repo) MergeTrees(base, ours, upstream ID, resolveConflict func(path string) (Edits, error)) (ID, error) {
	if base == upstream {
		return ours, nil
	}
	ourChanges, err := r.Diff(base, ours)
	if err != nil {
		return ID{}, err
	}
	edits, directories := Edits{}, map[string]bool{}
	for _, c := range ourChanges {
		edits[c.Path] = c.New
		for i := range len(c.Path) {
			if c.Path[i] == '/' {
				directories[c.Path[:i]] = true
			}
		}
	}
	var conflicts []string
	err = r.WalkDiff(base, upstream, func(c Change) bool {
		if file, edited := edits[c.Path]; edited && file != c.New && c.Old.Mode != Dir && c.New.Mode != Dir {
			conflicts = append(conflicts, c.Path)
		}
		return directories[c.Path]
	})
	if err != nil {
		return ID{}, err
	}
	for _, path := range conflicts {
		resolution, err := resolveConflict(path)
		if err != nil {
			return ID{}, err
		}
		maps.Copy(edits, resolution)
	}
	return r.EditTree(upstream, edits)
}
