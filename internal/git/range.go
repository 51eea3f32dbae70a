package git

import (
	"fmt"
	"slices"
)

// maxLinearCommits limits how many parents ListLinearCommits follows.
const maxLinearCommits = 64

// ListLinearCommits returns the commits of old..tip, oldest first, if that range is
// short and has no merge. Unlike FindDivergence, it does not depend on commit times.
func (r *Repo) ListLinearCommits(old, tip ID) (commits []*Commit, found bool, err error) {
	for id := tip; len(commits) < maxLinearCommits; {
		if id == old {
			slices.Reverse(commits)
			return commits, true, nil
		}
		commit, err := r.ReadCommit(id)
		if err != nil || len(commit.Parents) != 1 {
			return nil, false, err
		}
		commits, id = append(commits, commit), commit.Parent()
	}
	return nil, false, nil
}

// ListAddedCommits returns exactly the commits of old..tip, parents first, and whether
// old is an ancestor of tip. It fails if a shallow clone lacks part of the range.
func (r *Repo) ListAddedCommits(old, tip ID) (commits []*Commit, isFastForward bool, err error) {
	if commits, isFastForward, err = r.ListLinearCommits(old, tip); isFastForward || err != nil {
		return commits, isFastForward, err
	}
	d, err := r.FindDivergence(old, tip)
	if err != nil {
		return nil, false, err
	}
	boundary, _ := r.ShallowBoundary() // reading a commit has loaded it
	added := map[ID]bool{}
	for _, commit := range d.Right {
		// With clock skew, FindDivergence can list an ancestor of old.
		if !slices.ContainsFunc(commit.Parents, func(parent ID) bool { return parent == old || added[parent] }) {
			if known, err := r.IsAncestor(commit.ID, old); err != nil {
				return nil, false, err
			} else if known {
				continue
			}
		}
		if boundary[commit.ID] {
			return nil, false, fmt.Errorf("this shallow clone's history ends at %.12s, short of %.12s; run git fetch --unshallow", commit.ID, old)
		}
		commits, added[commit.ID] = append(commits, commit), true
	}
	return commits, len(d.Left) == 0, nil
}
