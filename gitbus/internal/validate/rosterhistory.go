package validate

import (
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// maxRosterHistoryCommits bounds the search for the roster under which a note was sent.
const maxRosterHistoryCommits = 2000

// A rosterHistory lists the valid rosters in the history of a commit. It walks the
// commits breadth first, and only as far as a search requires.
type rosterHistory struct {
	trees   *store.TreeReader
	rosters []*format.Roster
	queue   []git.ID
	queued  map[git.ID]bool
}

func newRosterHistory(trees *store.TreeReader, tip git.ID) *rosterHistory {
	return &rosterHistory{trees: trees, queue: []git.ID{tip}, queued: map[git.ID]bool{}}
}

// containsFunc reports whether any roster satisfies matches.
func (h *rosterHistory) containsFunc(matches func(*format.Roster) bool) (bool, error) {
	if slices.ContainsFunc(h.rosters, matches) {
		return true, nil
	}
	for len(h.queue) > 0 && len(h.queued) < maxRosterHistoryCommits {
		commit, err := h.trees.Repo.ReadCommit(h.queue[0])
		if err != nil {
			return false, err
		}
		h.queue = h.queue[1:]
		for _, parent := range commit.Parents {
			if !h.queued[parent] {
				h.queue, h.queued[parent] = append(h.queue, parent), true
			}
		}
		tree, err := h.trees.ReadTree(commit.Tree)
		if err != nil {
			return false, err
		}
		if tree.RosterProblem == "" && !slices.Contains(h.rosters, tree.Roster) {
			if h.rosters = append(h.rosters, tree.Roster); matches(tree.Roster) {
				return true, nil
			}
		}
	}
	return false, nil
}

// isTruncated reports whether a failed search left commits unread, because of
// maxRosterHistoryCommits or a shallow clone.
func (h *rosterHistory) isTruncated() bool {
	boundary, _ := h.trees.Repo.ShallowBoundary() // Reading a commit has loaded it.
	return len(h.queue) > 0 || len(boundary) > 0
}
