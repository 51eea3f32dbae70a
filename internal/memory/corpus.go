// Package memory ranks the files of a Markdown tree against queries,
// and checks the links between the files. It keeps no index and writes nothing.
package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
	"gitnova/internal/parallel"
	"gitnova/internal/textfile"
)

const maxFileBytes = 64 << 20

// A Corpus holds the text of a tree's Markdown files.
type Corpus struct {
	// Commit is the id of the commit that Open read, or "" for a directory.
	Commit string
	// Warnings lists the files that were skipped or are only partly searchable.
	Warnings []Warning

	tree *snapshot.Snapshot
	// files is sorted by path.
	files []*file
	// attachments are the paths of the other files, which a wikilink may name.
	attachments []string
}

// A Warning explains why a file is not fully searchable.
type Warning struct{ Path, Reason string }

type file struct {
	path string
	// size is the stored size in bytes, and text is the decoded content.
	size        int
	text        []byte
	frontMatter func() markdown.FrontMatter
}

func (f *file) getPassage(at chunk) Passage {
	return Passage{Path: f.path, ChunkIndex: int(at.index), Line: int(at.line), Text: at.slice(f.text)}
}

func getClass(path string) string {
	if top, _, nested := strings.Cut(path, "/"); nested {
		return top
	}
	return "."
}

// An UnreadableError reports a corpus file that could not be read as text.
type UnreadableError struct{ error }

// load reads every markdown file of tree that is not excluded or ignored. It joins the
// errors of all the files that it cannot read.
func load(tree *snapshot.Snapshot, excluded []Glob, isIgnored func(snapshot.Entry) bool) (*Corpus, error) {
	c := &Corpus{tree: tree}
	var paths []string
	err := tree.Walk("", func(e snapshot.Entry) error {
		switch {
		case slices.ContainsFunc(excluded, func(g Glob) bool { return g.matches(e.Path) }), isIgnored(e):
			return fs.SkipDir
		case e.Mode == git.Dir, e.Mode == git.Gitlink:
		case markdown.IsFile(e.Path):
			paths = append(paths, e.Path)
		default:
			c.attachments = append(c.attachments, e.Path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var problems []error
	for i, r := range parallel.Map(paths, c.readFile) {
		switch {
		case errors.Is(r.err, errNoTarget):
			c.Warnings = append(c.Warnings, Warning{paths[i], "not read: " + errNoTarget.Error()})
		case r.err != nil:
			problems = append(problems, &UnreadableError{r.err})
		default:
			if c.files = append(c.files, r.file); r.notUTF8 {
				c.Warnings = append(c.Warnings, Warning{paths[i], "not UTF-8, so only its ASCII words are searchable; save it as UTF-8"})
			}
		}
	}
	if len(problems) == 0 && len(c.files) == 0 {
		return nil, errors.New("no markdown files under the root")
	}
	return c, errors.Join(problems...)
}

type readResult struct {
	file    *file
	notUTF8 bool
	err     error
}

func (c *Corpus) readFile(path string) readResult {
	entry, err := resolveFile(c.tree, path)
	if err != nil {
		return readResult{err: fmt.Errorf("%s: %w", path, err)}
	}
	data, err := c.tree.Read(entry, maxFileBytes)
	if err != nil {
		return readResult{err: err}
	}
	text, err := normalizeLineEndings(path, textfile.Decode(data))
	frontMatter := sync.OnceValue(func() markdown.FrontMatter { return markdown.ReadFrontMatter(text) })
	return readResult{file: &file{path: path, size: len(data), text: text, frontMatter: frontMatter}, notUTF8: !utf8.Valid(text), err: err}
}

// normalizeLineEndings converts each remaining CR in decoded to LF, since CommonMark
// treats a lone CR as a line ending. It rejects binary content.
func normalizeLineEndings(name string, decoded []byte) ([]byte, error) {
	if bytes.IndexByte(decoded, 0) >= 0 {
		return nil, fmt.Errorf("%s is binary, or UTF-16 with no byte order mark: it contains a NUL byte", name)
	}
	if bytes.IndexByte(decoded, '\r') >= 0 {
		return bytes.ReplaceAll(decoded, []byte{'\r'}, []byte{'\n'}), nil
	}
	return decoded, nil
}
