package validate

import (
	"cmp"
	"fmt"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/rebase"
	"gitnova/internal/git"
)

// mergeParents returns the tree that the author of commit started from: that of its
// parent, or the merge of its parents by the rebase rules. A path that those rules
// cannot resolve keeps the first parent's version and is returned in conflicts, since
// the author chose its content whichever side they kept.
func (r *rangeValidator) mergeParents(commit *git.Commit) (tree git.ID, conflicts []git.Change, err error) {
	if tree, err = r.repo.ReadTreeID(commit.Parent()); err != nil {
		return tree, nil, err
	}
	rules := rebase.Rules{Ctx: r.trees.Ctx, Repo: r.repo}
	for i := 1; i < len(commit.Parents); i++ {
		base, baseErr := r.findMergeBaseTree(commit.Parents[:i], commit.Parents[i])
		theirs, theirsErr := r.repo.ReadTreeID(commit.Parents[i])
		if err := cmp.Or(baseErr, theirsErr); err != nil {
			return tree, nil, err
		}
		ours := tree
		tree, err = r.repo.MergeTrees(base, theirs, ours, func(path string) (git.Edits, error) {
			ourFile, ourErr := r.repo.FindFile(ours, path)
			committedFile, committedErr := r.repo.FindFile(commit.Tree, path)
			if err := cmp.Or(ourErr, committedErr); err != nil {
				return nil, err
			}
			// The rules are asymmetric, and either parent may have been the upstream.
			edits, err := rules.ResolveConflict(path, base, theirs, ours)
			if err == nil && edits[path] != committedFile {
				edits, err = rules.ResolveConflict(path, base, ours, theirs)
			}
			if !format.IsErrorType[*rebase.ConflictError](err) {
				return edits, err
			}
			conflicts = append(conflicts, git.Change{Path: path, Old: ourFile, New: committedFile})
			return git.Edits{path: ourFile}, nil
		})
		if err != nil {
			return tree, nil, fmt.Errorf("merge the parents of %.12s: %w; rebase instead of merging", commit.ID, err)
		}
	}
	return tree, conflicts, nil
}

// findMergeBaseTree returns the tree of the latest commit that nextParent shares with
// any of mergedParents, as git's octopus strategy does.
func (r *rangeValidator) findMergeBaseTree(mergedParents []git.ID, nextParent git.ID) (git.ID, error) {
	var base git.ID
	for _, parent := range mergedParents {
		divergence, err := r.repo.FindDivergence(parent, nextParent)
		isLater := base.IsZero()
		if err == nil && !isLater {
			isLater, err = r.repo.IsAncestor(base, divergence.Base)
		}
		if err != nil {
			return git.ID{}, err
		} else if isLater {
			base = divergence.Base
		}
	}
	return r.repo.ReadTreeID(base)
}
