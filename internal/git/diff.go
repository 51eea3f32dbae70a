package git

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// maxTreeDepth is git's own limit on nested directories.
const maxTreeDepth = 2048

// A Change is a path at which two trees differ.
type Change struct {
	Path     string
	Old, New File
}

// Diff returns the files, symlinks and gitlinks that differ between two trees,
// in git's order. It skips subtrees whose IDs are equal.
func (r *Repo) Diff(oldTree, newTree ID) ([]Change, error) {
	return r.DiffUnder("", oldTree, newTree)
}

// DiffCommits is Diff for the trees of two commits.
func (r *Repo) DiffCommits(oldCommit, newCommit ID) ([]Change, error) {
	oldTree, oldErr := r.ReadTreeID(oldCommit)
	newTree, newErr := r.ReadTreeID(newCommit)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	return r.Diff(oldTree, newTree)
}

// DiffUnder is Diff for two versions of the directory dir.
func (r *Repo) DiffUnder(dir string, oldTree, newTree ID) ([]Change, error) {
	var changes []Change
	err := r.walkDiff(dir, oldTree, newTree, func(c Change) bool {
		if c.Old.Mode != Dir && c.New.Mode != Dir {
			changes = append(changes, c)
		}
		return true
	})
	return changes, err
}

// WalkDiff calls visit for each changed file and directory, and descends into a
// directory if visit returns true. A file replaced by a directory is two changes.
func (r *Repo) WalkDiff(oldTree, newTree ID, visit func(Change) bool) error {
	return r.walkDiff("", oldTree, newTree, visit)
}

// openTrees reads two trees concurrently, because inflating a large tree dominates a diff.
func (r *Repo) openTrees(a, b ID) (first, second *treeCursor) {
	var both sync.WaitGroup
	both.Go(func() { first = r.openTree(a) })
	second = r.openTree(b)
	both.Wait()
	return first, second
}

func (r *Repo) walkDiff(dir string, oldTree, newTree ID, visit func(Change) bool) error {
	if oldTree == newTree {
		return nil
	}
	if strings.Count(dir, "/") >= maxTreeDepth {
		return fmt.Errorf("directories are nested more than %d levels deep", maxTreeDepth)
	}
	before, after := r.openTrees(oldTree, newTree)
	for (!before.done() || !after.done()) && before.err == nil && after.err == nil {
		if bytes.Equal(before.raw, after.raw) {
			before.next()
			after.nextReusing(before)
			continue
		}
		var order int
		switch {
		case before.done():
			order = 1
		case after.done():
			order = -1
		default:
			order = compareRaw(before.name, before.file.Mode, after.name, after.file.Mode)
		}
		var c Change
		if order <= 0 {
			c.Path, c.Old = Join(dir, string(before.name)), before.file
			before.next()
		}
		if order >= 0 {
			c.Path, c.New = Join(dir, string(after.name)), after.file
			after.next()
		}
		if c.Old != c.New && visit(c) && (c.Old.Mode == Dir || c.New.Mode == Dir) {
			if err := r.walkDiff(c.Path, c.Old.ID, c.New.ID, visit); err != nil {
				return err
			}
		}
	}
	return errors.Join(before.err, after.err)
}
