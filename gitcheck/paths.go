package gitcheck

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/globrule"
)

// Tree paths are slash-separated, and the root is "".

// toTreePath converts a result of path.Clean to a tree path.
func toTreePath(cleaned string) string {
	if cleaned == "." {
		return ""
	}
	return cleaned
}

func escapesRoot(cleaned string) bool { return diskpath.ContainsSlashPath("..", cleaned) }

func isAbsolute(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

func findCommonDirectory(a, b string) string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if prefix := a[:same]; diskpath.ContainsSlashPath(prefix, a) && diskpath.ContainsSlashPath(prefix, b) {
		return prefix
	}
	return snapshot.Parent(a[:same])
}

// getRelativePath returns the path of target relative to the directory dir.
func getRelativePath(dir, target string) string {
	common := findCommonDirectory(dir, target)
	up := ""
	if rest := strings.TrimPrefix(dir[len(common):], "/"); rest != "" {
		up = strings.Repeat("../", 1+strings.Count(rest, "/"))
	}
	return path.Clean(up + strings.TrimPrefix(target[len(common):], "/"))
}

// A prefixList holds tree paths. Each matches itself and every path below it.
type prefixList []string

// newPrefixList cleans entries and drops any that would match the whole tree.
func newPrefixList(entries []string) (cleaned prefixList) {
	for _, entry := range entries {
		if entry = toTreePath(path.Clean(strings.Trim(filepath.ToSlash(strings.TrimSpace(entry)), "/"))); entry != "" {
			cleaned = append(cleaned, entry)
		}
	}
	return cleaned
}

func (p prefixList) matches(name string) bool {
	return slices.ContainsFunc(p, func(prefix string) bool { return diskpath.ContainsSlashPath(prefix, name) })
}

// A globList holds .gitignore patterns: one with no slash before its end matches
// a name at any depth, and ** matches any number of directories.
type globList []string

func newGlobList(patterns []string) (cleaned globList, err error) {
	for _, pattern := range patterns {
		glob := strings.TrimRight(strings.TrimSpace(pattern), "/")
		if rest, ok := strings.CutPrefix(glob, "./"); ok {
			glob = "/" + rest
		}
		if glob == "" || glob == "." || glob[0] == '!' || !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("invalid exclude pattern %q: expected a glob such as drafts/ or **/*.old.md", pattern)
		} else if err := globrule.CheckExpansionCount(glob); err != nil {
			return nil, fmt.Errorf("invalid exclude pattern: %w", err)
		}
		cleaned = append(cleaned, glob)
	}
	return cleaned, nil
}

func (g globList) matches(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		if !strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated(glob, path.Base(name))
		}
		return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/"), name)
	})
}
