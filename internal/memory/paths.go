package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// A Glob is a path relative to the root, or a path.Match pattern in which the
// element ** matches any number of directories.
type Glob string

// ParseGlob validates and normalizes text. It rejects patterns that would silently match nothing.
func ParseGlob(text string) (Glob, error) {
	pattern := norm.NFC.String(path.Clean(text))
	_, err := path.Match(pattern, "")
	switch {
	case err != nil:
		return "", fmt.Errorf(`%q is not a valid glob; write \[ for a bracket`, text)
	case slices.ContainsFunc(strings.Split(pattern, "/"), func(part string) bool { return part != "**" && strings.Contains(part, "**") }):
		return "", fmt.Errorf("%q joins ** to a name; write it between slashes, as in notes/**/*.md", text)
	case pattern == "." || path.IsAbs(pattern) || strings.HasPrefix(pattern+"/", "../"):
		return "", fmt.Errorf("%q is not a path below the root", text)
	}
	return Glob(pattern), nil
}

var literalBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func (g Glob) matches(name string) bool {
	name = norm.NFC.String(name)
	return doublestar.MatchUnvalidated(literalBraces.Replace(string(g)), name) || name == string(g)
}

// listMatchingPaths returns the files that match g, including those outside the corpus.
func (c *Corpus) listMatchingPaths(g Glob) ([]string, error) {
	parts := strings.Split(string(g), "/")
	var paths []string
	err := c.tree.Walk("", func(e snapshot.Entry) error {
		switch depth := strings.Count(e.Path, "/"); {
		case slices.Contains(parts[:min(depth+1, len(parts))], "**"):
		case depth >= len(parts) || !Glob(parts[depth]).matches(e.Name()):
			return fs.SkipDir
		}
		if e.Mode != git.Dir && e.Mode != git.Gitlink && g.matches(e.Path) {
			paths = append(paths, e.Path)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("the glob %s matches no file under the root", g)
	}
	return paths, err
}

// readMatchingFiles returns the files that match g, reading only those outside the corpus.
func (c *Corpus) readMatchingFiles(g Glob) ([]*file, error) {
	paths, err := c.listMatchingPaths(g)
	var files []*file
	for _, name := range paths {
		if index, isLoaded := slices.BinarySearchFunc(c.files, name, func(f *file, name string) int { return strings.Compare(f.path, name) }); isLoaded {
			files = append(files, c.files[index])
		} else if r := c.readFile(name); r.err != nil {
			return nil, r.err
		} else {
			files = append(files, r.file)
		}
	}
	return files, err
}

var errNoTarget = errors.New("it does not resolve to a file under the root")

// resolveFile returns the file at name, following only symlinks that stay in tree.
// Otherwise anyone who can commit could expose any of the reader's files.
func resolveFile(tree *snapshot.Snapshot, name string) (snapshot.Entry, error) {
	entry, reached, err := tree.Follow(name)
	if errors.Is(err, snapshot.ErrLeavesTree) || err == nil && (entry.Path != reached || !entry.Mode.IsFile()) {
		return entry, errNoTarget
	}
	return entry, err
}
