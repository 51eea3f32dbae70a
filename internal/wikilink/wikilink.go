// Package wikilink resolves the targets of [[wikilinks]] as Obsidian does.
package wikilink

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// An Index finds the files of a vault by name. It is safe for concurrent use.
type Index struct {
	// byPath maps a normalized path to the file's path.
	byPath map[string]string
	// bySuffix maps each normalized suffix of whole segments to the shortest path that has it.
	bySuffix map[string]string
}

// NewIndex indexes the slash-separated paths, relative to the vault, of all notes and attachments.
func NewIndex(paths []string) *Index {
	index := &Index{byPath: make(map[string]string, len(paths)), bySuffix: make(map[string]string, 2*len(paths))}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(b, a)) }
	for _, file := range slices.SortedFunc(slices.Values(paths), longestFirst) {
		key := normalizeName(file)
		index.byPath[key] = file
		for found := true; found; _, key, found = strings.Cut(key, "/") {
			index.bySuffix[key] = file
		}
	}
	return index
}

// Resolve returns the file that target names in the note at the path from. target has no
// #heading or |label, and the empty target names from. Case is ignored and only .md may be
// omitted. Among several matches it prefers the exact vault path, then the directory of
// from, then the shortest path. Front matter aliases are not targets.
func (x *Index) Resolve(from, target string) (file string, found bool) {
	target = normalizeName(strings.TrimSpace(target))
	if target == "" {
		return from, true
	}
	directory := normalizeName(path.Dir(from))
	for _, name := range []string{target, target + ".md"} {
		switch {
		case strings.HasPrefix(name, "./"), strings.HasPrefix(name, "../"):
			file = x.byPath[path.Join("/", directory, name)[1:]] // .. stops at the top of the vault
		case name[0] == '/':
			file = x.byPath[name[1:]]
		default:
			file = cmp.Or(x.byPath[name], x.byPath[path.Join(directory, name)], x.bySuffix[name])
		}
		if file != "" {
			return file, true
		}
	}
	return "", false
}

// normalizeName also composes accents, because macOS may store file names decomposed.
func normalizeName(name string) string { return strings.ToLower(norm.NFC.String(name)) }
