package validate

import (
	"fmt"

	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// maxChangedPaths rejects a small push whose repeated subtrees expand to billions of paths.
const maxChangedPaths = 2_000_000

var emptyTreeID, _ = git.ParseID("4b825dc642cb6eb9a060e54bf8d69288fbee4904")

// A transition is the difference between two snapshots: a commit, a whole push, or
// the staged changes.
type transition struct {
	before, after *store.Tree
	changes       []git.Change
	// isFinal means that no later commit of the same push can repair a problem.
	isFinal       bool
	rosterHistory *rosterHistory
}

// diffTrees returns the transition between the trees before and after.
func diffTrees(trees *store.TreeReader, before, after git.ID) (*transition, error) {
	t, pathCount := &transition{}, 0
	err := trees.Repo.WalkDiff(before, after, func(change git.Change) bool {
		// Git never creates an empty directory, but a crafted tree can put one at a file's path.
		if change.Old.Mode != git.Dir && change.New.Mode != git.Dir || change.New == (git.File{Mode: git.Dir, ID: emptyTreeID}) {
			t.changes = append(t.changes, change)
		}
		pathCount++
		return pathCount <= maxChangedPaths
	})
	if err != nil {
		return nil, err
	} else if pathCount > maxChangedPaths {
		return nil, fmt.Errorf("a commit changes more than the limit of %d paths", maxChangedPaths)
	}
	if t.before, err = trees.ReadTree(before); err == nil {
		t.after, err = trees.ReadTree(after)
	}
	return t, err
}

// readVersions returns the content of a state file before and after the transition.
func (t *transition) readVersions(path string) (before, after []byte, err error) {
	if after, err = t.after.ReadStateFileOrEmpty(path); err != nil {
		return nil, nil, err
	}
	// The file usually only grew, and hashing a prefix is faster than inflating the old blob.
	if old, _ := t.before.Lookup(path); old.Mode.IsFile() {
		if size, err := t.before.Files.Size(old); err == nil && size <= int64(len(after)) && git.HashBlob(after[:size]) == old.ID {
			return after[:size], after, nil
		}
	}
	before, err = t.before.ReadStateFileOrEmpty(path)
	return before, after, err
}
