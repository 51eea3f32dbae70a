package policy

import (
	"context"
	"errors"
	"fmt"

	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/parallel"
)

// errSignersFound stops a scan.
var errSignersFound = errors.New("found " + SignersFile)

// hasSignersInHistory reports whether head or any ancestor has allowed_signers.
// Head alone does not decide, since an unauthorized commit can delete the file.
func hasSignersInHistory(ctx context.Context, repo *git.Repo, head git.ID) (bool, error) {
	boundary, err := repo.ShallowBoundary()
	if err != nil {
		return false, err
	}
	// The cache is the id of a commit whose history has no such file. A deepened clone is scanned again.
	cache := store.OpenCache(repo, "no-signers", fmt.Sprint("v1 ", boundary))
	scanned, _ := repo.ResolveID(string(cache.Load())) // zero on a miss, or if the commit is gone
	divergence, err := repo.FindDivergence(scanned, head)
	if err != nil {
		return false, err
	}
	commits := divergence.Right
	err = parallel.Each(ctx, len(commits), func(i int) error {
		// Newest first: git stores older trees as deltas of newer ones.
		file, err := repo.FindFile(commits[len(commits)-1-i].Tree, SignersFile)
		if errors.Is(err, git.ErrMissing) {
			return nil // A treeless clone lacks earlier trees.
		} else if file.Exists() {
			return errSignersFound
		}
		return err
	})
	if errors.Is(err, errSignersFound) {
		return true, nil
	}
	if err == nil && len(commits) > maxUncachedCommits {
		cache.Replace([]byte(head.String()))
	}
	return false, err
}
