package git

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// ListMergeHeads returns the commits that the merge in progress merges into HEAD.
func (r *Repo) ListMergeHeads() ([]ID, error) {
	text, err := os.ReadFile(r.RefFile("MERGE_HEAD"))
	if !errors.Is(err, fs.ErrNotExist) {
		return r.parseIDs(string(text)), err
	}
	// git merge runs pre-merge-commit before it writes MERGE_HEAD, but has by then
	// exported GITHEAD_<id> for each commit.
	var heads []ID
	for _, pair := range slices.Sorted(slices.Values(os.Environ())) {
		name, _, _ := strings.Cut(pair, "=")
		if digits, isMergeHead := strings.CutPrefix(name, "GITHEAD_"); isMergeHead {
			// The variable may come from a merge in another repository.
			if id, err := r.ResolveID(digits); err == nil {
				heads = append(heads, id)
			}
		}
	}
	return heads, nil
}
