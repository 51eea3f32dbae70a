package policy

import (
	"cmp"
	"slices"

	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

const (
	// maxUncachedCommits is the number of commits that are cheaper to read again than to cache.
	maxUncachedCommits = 32
	// signersIndex is the index of SignersFile in FileNames.
	signersIndex = 0
)

// A trustReader derives the trusted policy from a repository's history.
type trustReader struct{ *store.TreeReader }

// readTrustedPolicy returns the policy of the commit that added allowed_signers, with
// each later change that a keeper signed. It is nil if no commit has that file.
func (r trustReader) readTrustedPolicy(head git.ID) (*AccessPolicy, error) {
	state := loadTrustState(r.Repo)
	if state.verifiedTip.IsZero() {
		if found, err := hasSignersInHistory(r.Ctx, r.Repo, head); err != nil || !found {
			return nil, err
		}
	}
	commits, err := r.listUnverifiedCommits(state.verifiedTip, head)
	if err != nil {
		return nil, err
	}
	oldSources := state.sources
	trusted, err := r.applyCommits(&state, commits)
	if err == nil && (state.sources != oldSources || len(commits) > maxUncachedCommits) {
		state.verifiedTip = head
		state.save(r.Repo)
	}
	return trusted, err
}

// listUnverifiedCommits returns the commits of verifiedTip..head, parents first.
func (r trustReader) listUnverifiedCommits(verifiedTip, head git.ID) ([]*git.Commit, error) {
	if !verifiedTip.IsZero() {
		// This fails in a shallow clone that lacks some of them. The rest are then used.
		if commits, _, err := r.Repo.ListAddedCommits(verifiedTip, head); err == nil {
			return commits, nil
		}
	}
	divergence, err := r.Repo.FindDivergence(verifiedTip, head)
	return divergence.Right, err
}

// applyCommits updates state.sources with the authorized policy changes in commits,
// and returns the resulting policy.
func (r trustReader) applyCommits(state *trustState, commits []*git.Commit) (*AccessPolicy, error) {
	trusted, err := r.buildPolicy(state)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		accepted, err := r.findAcceptedFiles(trusted, commit)
		if err := cmp.Or(r.Ctx.Err(), err); err != nil {
			return nil, err
		} else if accepted == (fileSet{}) {
			continue
		}
		for i, isAccepted := range accepted {
			if isAccepted {
				state.sources[i] = commit.ID
			}
		}
		if trusted, err = r.buildPolicy(state); err != nil {
			return nil, err
		}
	}
	return trusted, nil
}

// A fileSet has an element for each of FileNames.
type fileSet [len(FileNames)]bool

// findAcceptedFiles returns the policy files whose version in commit becomes trusted.
// Without keys, that is all of them once a commit changes allowed_signers. With keys,
// it is those that the commit changes, if a keeper signed it.
func (r trustReader) findAcceptedFiles(trusted *AccessPolicy, commit *git.Commit) (fileSet, error) {
	if trusted.HasSigners && !trusted.CanEditPolicy(commit.Author.Email) {
		return fileSet{}, nil
	}
	changed, err := r.findChangedFiles(commit)
	switch {
	case err != nil || !slices.Contains(changed[:], true):
		return fileSet{}, err
	case trusted.HasSigners:
		if verifyErr, err := trusted.VerifySignature(r.Repo, commit, commit.Committer.When); verifyErr != nil || err != nil {
			return fileSet{}, err
		}
		return changed, nil
	case changed[signersIndex]:
		return fileSet{true, true, true}, nil
	}
	return fileSet{}, nil
}

// findChangedFiles returns the policy files in which commit differs from all of its parents.
func (r trustReader) findChangedFiles(commit *git.Commit) (changed fileSet, err error) {
	files, err := r.findPolicyFiles(commit.ID)
	for i := range changed {
		changed[i] = files[i].Exists() || len(commit.Parents) > 0
	}
	for _, parent := range commit.Parents {
		parentFiles, parentErr := r.findPolicyFiles(parent)
		err = cmp.Or(err, parentErr)
		for i := range changed {
			changed[i] = changed[i] && files[i] != parentFiles[i]
		}
	}
	return changed, err
}

// buildPolicy reads each policy file from its commit in state.sources.
func (r trustReader) buildPolicy(state *trustState) (*AccessPolicy, error) {
	edits := git.Edits{}
	for i, name := range FileNames {
		files, err := r.findPolicyFiles(state.sources[i])
		if err != nil {
			return nil, err
		}
		edits[name] = files[i]
	}
	treeID, err := r.Repo.EditTree(git.ID{}, edits)
	if err != nil {
		return nil, err
	}
	tree, err := r.ReadTree(treeID)
	if err != nil {
		return nil, err
	}
	trusted, err := ReadAccessPolicy(tree.View)
	if err == nil {
		trusted.tree = treeID
	}
	return trusted, err
}

func (r trustReader) findPolicyFiles(commit git.ID) (files [len(FileNames)]git.File, err error) {
	tree, err := r.Repo.ReadTreeID(commit)
	for i, name := range FileNames {
		if err == nil {
			files[i], err = r.Repo.FindFile(tree, name)
		}
	}
	return files, err
}
