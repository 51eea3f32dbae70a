package gitcheck

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/snapshot"
)

const (
	reasonSubmodule   = "inside a submodule, whose files are not in this repository"
	reasonEscapesTree = "escapes the tree"
)

// A resolver looks up and memoizes the paths and anchors of a tree for a linkFlavor.
type resolver struct {
	*tree
	paths      map[string]resolvedPath
	anchorSets map[*fileSummary]map[string]bool
	// searchCounts holds the number of anchor lookups in each summary.
	searchCounts map[*fileSummary]int
	// matchIgnoreRules is nil until isIgnored needs it.
	matchIgnoreRules func(path string, isDir bool) bool
	// err is the first error in reading the tree. It invalidates every result of the resolver.
	err error
}

// A resolvedPath is the entry at a link's path, or the reason why there is none.
type resolvedPath struct {
	snapshot.Entry
	verdict
}

func newResolver(t *tree) *resolver {
	return &resolver{tree: t, paths: map[string]resolvedPath{}, anchorSets: map[*fileSummary]map[string]bool{}, searchCounts: map[*fileSummary]int{}}
}

func (r *resolver) recordError(err error) { r.err = cmp.Or(r.err, err) }

// resolvePath looks up the tree path target and follows symlinks.
func (r *resolver) resolvePath(target string) (resolved resolvedPath) {
	if resolved, ok := r.paths[target]; ok {
		return resolved
	} else if escapesRoot(target) {
		return resolvedPath{reason: reasonEscapesTree}
	}
	last, reached, err := r.files.Follow(target)
	switch {
	case errors.Is(err, snapshot.ErrLeavesTree):
		resolved.reason = reasonEscapesTree + " through a symlink"
	case err != nil:
		r.recordError(err)
		resolved.reason = describeError(err)
	case last.Path == reached && last.Mode != git.Symlink:
		resolved.Entry = last
	case last.Mode == git.Gitlink:
		resolved.verdict = verdict{reasonSubmodule, true}
	case reached != target || last.Mode == git.Symlink:
		resolved.reason = reasonMissing + " at the symlink's target"
	default:
		resolved.reason = reasonMissing
	}
	r.paths[target] = resolved
	return resolved
}

func (r *resolver) isFile(target string) bool { return r.resolvePath(target).Mode.IsFile() }

func (r *resolver) isDirectory(target string) bool { return r.resolvePath(target).Mode == git.Dir }

// isIgnored reports whether the tree's .gitignore files match target, as they do a file that a build generates.
func (r *resolver) isIgnored(target string) bool {
	if r.matchIgnoreRules == nil {
		r.matchIgnoreRules = checkout.NewTreeIgnoreMatcher(func(file string) string {
			text, _ := r.readConfigFile(file) // an oversized file has no rules
			return text
		})
	}
	return !escapesRoot(target) && r.matchIgnoreRules(target, false)
}

// listDirectory returns the entries of dir, or nil if it is not a directory.
func (r *resolver) listDirectory(dir string) []snapshot.Entry {
	if !r.isDirectory(dir) {
		return nil
	}
	entries, err := r.files.List(r.resolvePath(dir).Path)
	r.recordError(err)
	return slices.Clip(entries)
}

// getAnchorLookup returns a function that reports whether summary has an anchor.
func (r *resolver) getAnchorLookup(summary *fileSummary) func(string) bool {
	// A linear search is faster and smaller than a set until it has been repeated many times.
	const maxLinearSearches = 64
	if r.searchCounts[summary]++; r.searchCounts[summary] <= maxLinearSearches {
		return summary.anchors.Contains
	}
	anchors := r.anchorSets[summary]
	if anchors == nil {
		anchors = make(map[string]bool, strings.Count(string(summary.anchors), "\x00"))
		for anchor := range summary.anchors.All() {
			anchors[anchor] = true
		}
		r.anchorSets[summary] = anchors
	}
	return func(anchor string) bool { return anchors[anchor] }
}
