package gitbus

import (
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// listUnpublishedCommits returns the commits up to head that the remote lacked at the last
// fetch or push. It omits the cursors of a shared store, which wait for the next push by design.
func (op *operation) listUnpublishedCommits(head git.ID) (commits []*git.Commit, isLocal bool, err error) {
	route := op.resolveDefaultRoute()
	if route.Remote == "" || route.Branch == "" {
		return nil, route.Remote == "", nil
	}
	tip, err := (&publish.Publisher{Repo: op.repo, RemoteName: route.Remote, Branch: route.Branch}).ReadTrackedTip()
	if err != nil {
		return nil, false, err
	}
	divergence, err := op.repo.FindDivergence(head, tip)
	if op.isSharedStore() {
		return slices.DeleteFunc(divergence.Left, isCursorCommit), false, err
	}
	return divergence.Left, false, err
}

// markUnpublished sets IsUnpublished in each of deliveries whose note the remote lacks.
func (op *operation) markUnpublished(head git.ID, deliveries []Delivery) error {
	commits, _, err := op.listUnpublishedCommits(head)
	isUnpublishedByID := map[string]bool{}
	for _, commit := range commits {
		isUnpublishedByID[format.ParseSentID(commit.Message)] = true
	}
	for i := range deliveries {
		deliveries[i].IsUnpublished = deliveries[i].ID != "" && isUnpublishedByID[deliveries[i].ID]
	}
	return err
}
