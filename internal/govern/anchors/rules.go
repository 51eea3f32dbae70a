package anchors

import (
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// rebuildRules implements publish.Rules for the anchor. After a lost race the commit
// is built again, which also checks the local anchor against the new published one.
type rebuildRules struct {
	repo  *git.Repo
	build func(publish.Base) (*git.Commit, error)
}

func (rules rebuildRules) RebaseCommit(_ *git.Commit, onto git.ID) (*git.Commit, error) {
	tree, err := rules.repo.ReadTreeID(onto)
	if err != nil {
		return nil, err
	}
	commit, err := rules.build(publish.Base{Head: onto, Tree: tree, Remote: onto})
	if err != nil {
		return nil, err
	} else if commit == nil {
		return &git.Commit{Tree: tree}, nil // another publisher added the same records
	}
	commit.Committer = commit.Author
	return commit, nil
}

func (rebuildRules) IsToolCommit(*git.Commit) bool              { return true }
func (rebuildRules) ValidateCommit(*git.Commit) (string, error) { return "", nil }
func (rebuildRules) DependsOn(_, _ *git.Commit) bool            { return true }
