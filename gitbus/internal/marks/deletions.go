package marks

import (
	"cmp"
	"errors"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// mayExistBefore reports whether a note with the id of candidate, which commit added,
// may have been deleted earlier. A note that hashed to its id then is the original.
func (s *editSearch) mayExistBefore(commit *git.Commit, candidate editCandidate) (bool, error) {
	if _, isAbsent := s.absent[candidate.id]; !isAbsent {
		return false, nil
	}
	if format.LaneOfID(candidate.id) != "" && s.matchedIDAt(commit, candidate) {
		return false, nil
	}
	lane := format.LaneOf(candidate.file.Path)
	if s.deletedIDs[lane] == nil {
		ids, err := s.findDeletedIDs(lane)
		if errors.Is(err, git.ErrMissing) { // a partial clone lacks the history
			s.isIncomplete = true
		} else if err != nil {
			return false, err
		}
		s.deletedIDs[lane] = ids
	}
	return s.deletedIDs[lane][candidate.id], nil
}

// matchedIDAt reports whether candidate hashes to its id under the roster of commit.
// It returns false after an error, which only makes the search longer.
func (s *editSearch) matchedIDAt(commit *git.Commit, candidate editCandidate) bool {
	tree, treeErr := s.trees.ReadTree(commit.Tree)
	note, body, err := s.ReadNote(candidate.file)
	return treeErr == nil && err == nil && matchesID(tree.Roster, &note, body)
}

// findDeletedIDs returns a superset of the ids of the notes that were ever deleted from lane,
// and never nil. Its cache is a commit id and then, after each NUL, an id deleted up to that commit.
func (s *editSearch) findDeletedIDs(lane string) (map[string]bool, error) {
	cache := store.OpenCache(s.Repo, "deleted-"+lane, "v1")
	records, ids := strings.Split(string(cache.Load()), "\x00"), map[string]bool{}
	for _, id := range records[1:] {
		ids[id] = true
	}
	boundary, err := s.Repo.ShallowBoundary()
	if err != nil {
		return ids, err
	}
	cachedCommit, _ := git.ParseID(records[0])
	divergence, err := s.Repo.FindDivergence(s.Commit, cachedCommit)
	if err != nil { // git gc may have pruned cachedCommit
		if divergence, err = s.Repo.FindDivergence(s.Commit, git.ID{}); err != nil {
			return ids, err
		}
	}
	for _, commit := range divergence.Left {
		if boundary[commit.ID] {
			s.isIncomplete = true
		} else if err := s.addDeletedIDs(ids, lane, commit); err != nil {
			return ids, err
		}
	}
	if len(divergence.Left) > 0 && !s.isIncomplete {
		content := []byte(s.Commit.String())
		for id := range ids {
			content = append(append(content, 0), id...)
		}
		cache.Replace(content)
	}
	return ids, nil
}

func (s *editSearch) addDeletedIDs(ids map[string]bool, lane string, commit *git.Commit) error {
	changes, err := s.diffLanes(map[string]bool{lane: true}, commit.Parent(), commit)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if deleted := store.OldEntry(change); !change.New.Exists() && store.IsNote(deleted) {
			note, _, err := s.ReadNote(deleted)
			if err = cmp.Or(err, s.Ctx.Err()); err != nil {
				return err
			}
			ids[note.ID] = true
		}
	}
	return s.Ctx.Err()
}
