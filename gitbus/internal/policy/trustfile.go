package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/safefile"
)

// trustFile stores a trustState in the git directory, where a forger cannot write.
// It is plain text, because a user may replace it with one commit id to trust.
const trustFile = "nova-bus-trust"

// A trustState records how far a clone has verified the changes to the policy. Each
// file is tracked separately, so that a keeper who signs a change to one does not
// also endorse a forged change to another.
type trustState struct {
	verifiedTip git.ID
	// sources holds, for each of FileNames, the commit whose version is trusted.
	sources [len(FileNames)]git.ID
}

// loadTrustState returns the zero state if the file is missing, is malformed or names
// an unknown commit.
func loadTrustState(repo *git.Repo) (state trustState) {
	text, _ := os.ReadFile(filepath.Join(repo.GitDir, trustFile))
	var ids []git.ID
	for field := range strings.FieldsSeq(string(text)) {
		id, err := repo.ResolveID(field)
		if err != nil {
			return trustState{}
		}
		ids = append(ids, id)
	}
	switch len(ids) {
	case 1:
		state.verifiedTip, state.sources = ids[0], [...]git.ID{ids[0], ids[0], ids[0]}
	case 1 + len(state.sources):
		state.verifiedTip, state.sources = ids[0], [len(FileNames)]git.ID(ids[1:])
	}
	return state
}

// save ignores errors: in a read-only git directory, verification is only repeated.
func (s *trustState) save(repo *git.Repo) {
	_ = safefile.Replace(filepath.Join(repo.GitDir, trustFile), fmt.Appendln(nil, s.verifiedTip, s.sources[0], s.sources[1], s.sources[2]), 0o666)
}
