package marks

import (
	"context"
	"errors"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/parallel"
)

// maxUncachedNotes is the number of notes for which hashing is cheaper than loading the cache.
const maxUncachedNotes = 16

// FindEditedNotes reports, by path, whether an earlier commit has a different body
// or subject under the note's id. A note that hashes to its id is unedited. A mismatch
// proves nothing, because an id can be hand-written and the hash covers group membership,
// so such a note is a candidate, and is compared with its earlier versions.
func FindEditedNotes(ctx context.Context, revision store.Revision, paths []string) (map[string]bool, error) {
	if revision.Commit.IsZero() {
		return nil, nil
	}
	if len(paths) <= maxUncachedNotes {
		if candidates, err := findCandidates(ctx, revision.View, paths); err != nil || len(candidates) == 0 {
			return nil, err
		}
	}
	cache := loadEditCache(revision)
	uncached := slices.DeleteFunc(paths, cache.contains)
	candidates, err := findCandidates(ctx, revision.View, uncached)
	if err != nil {
		return nil, err
	}
	for _, path := range uncached {
		cache.edited[path] = false
	}
	search := editSearch{
		Revision: revision, trees: store.TreeReader{Ctx: revision.Ctx, Repo: revision.Repo},
		candidates: candidates, edited: cache.edited, absent: map[string]editCandidate{}, deletedIDs: map[string]map[string]bool{},
	}
	// A partial clone may lack earlier trees, which ends the search.
	if err := search.walkHistory(ctx); errors.Is(err, git.ErrMissing) {
		search.isIncomplete = true
	} else if err != nil {
		return nil, err
	}
	// A later fetch of more history can change the result of an incomplete search.
	if !search.isIncomplete && (len(uncached) > 0 || cache.commit != revision.Commit) {
		cache.save(revision)
	}
	return cache.edited, nil
}

// An editCandidate is a note that does not hash to its id.
type editCandidate struct {
	file git.Entry
	id   string
}

func findCandidates(ctx context.Context, view *store.View, paths []string) (map[string]editCandidate, error) {
	results := make([]editCandidate, len(paths))
	err := parallel.Each(ctx, len(paths), func(i int) error {
		file, err := view.LookupNote(paths[i])
		if err != nil || !file.Exists() {
			return err
		}
		note, body, err := view.ReadNote(file)
		if note.ID != "" && !matchesID(view.Roster, &note, body) {
			results[i] = editCandidate{file: file, id: note.ID}
		}
		return err
	})
	candidates := map[string]editCandidate{}
	for _, candidate := range results {
		if candidate.id != "" {
			candidates[candidate.file.Path] = candidate
		}
	}
	return candidates, err
}

// matchesID reports whether a note's id is the hash of its current content.
func matchesID(roster *format.Roster, note *store.ParsedNote, body []byte) bool {
	return roster.ResolveAddress(note.From).FindSingleParticipant() != nil &&
		roster.AssignIdentity(note.Header, format.NormalizeBody(string(body)), "note", note.At).ID == note.ID
}

// An editSearch compares candidates with their earlier versions, newest commit first.
type editSearch struct {
	store.Revision
	trees store.TreeReader
	// candidates holds the undecided notes, by their path in the commit being visited.
	candidates map[string]editCandidate
	// absent holds, by id, the undecided notes that the commit being visited lacks, but an earlier one may have.
	absent map[string]editCandidate
	// deletedIDs holds the result of findDeletedIDs for each lane.
	deletedIDs map[string]map[string]bool
	// edited receives the results, by current path.
	edited map[string]bool
	// isIncomplete is true if the search needed history that this clone does not have.
	isIncomplete bool
}

func (s *editSearch) walkHistory(ctx context.Context) error {
	boundary, err := s.Repo.ShallowBoundary()
	if err != nil {
		return err
	}
	lanes := map[string]bool{}
	for path := range s.candidates {
		lanes[format.LaneOf(path)] = true
	}
	queue, queued := []git.ID{s.Commit}, map[git.ID]bool{s.Commit: true}
	for i := 0; i < len(queue) && len(s.candidates)+len(s.absent) > 0 && ctx.Err() == nil; i++ {
		commit, err := s.Repo.ReadCommit(queue[i])
		if err != nil {
			return err
		}
		parents, firstParent := commit.Parents, commit.Parent()
		if boundary[commit.ID] {
			parents, firstParent, s.isIncomplete = nil, git.ID{}, true
		}
		changes, err := s.diffLanes(lanes, firstParent, commit)
		if err == nil {
			err = s.inspectChanges(commit, changes, len(parents) > 1)
		}
		if err != nil {
			return err
		}
		for _, parent := range parents {
			if !queued[parent] {
				queued[parent], queue = true, append(queue, parent)
			}
		}
	}
	return ctx.Err()
}

// diffLanes returns the changes from parent to commit in lanes, and reads no other lane's tree.
func (s *editSearch) diffLanes(lanes map[string]bool, parent git.ID, commit *git.Commit) ([]git.Change, error) {
	parentTree, err := s.Repo.ReadTreeID(parent)
	if err != nil {
		return nil, err
	}
	var changes []git.Change
	err = s.Repo.WalkDiff(parentTree, commit.Tree, func(change git.Change) bool {
		if change.Old.Mode != git.Dir && change.New.Mode != git.Dir {
			changes = append(changes, change)
		}
		return lanes[change.Path]
	})
	return changes, err
}

// inspectChanges compares the candidates with their versions in one commit and
// its first parent. It drops a candidate that the commit added, unless it may have existed before.
func (s *editSearch) inspectChanges(commit *git.Commit, changes []git.Change, isMerge bool) error {
	var added []editCandidate
	for _, change := range changes {
		candidate, isCandidate := s.candidates[change.Path]
		if !isCandidate {
			continue
		}
		for _, version := range []git.File{change.New, change.Old} {
			if isEdited, err := HasChangedText(s.View, candidate.file, version); err != nil {
				return err
			} else if isEdited {
				s.edited[candidate.file.Path] = true
				delete(s.candidates, change.Path)
			}
		}
		if !change.Old.Exists() && !isMerge && !s.edited[candidate.file.Path] {
			added, s.absent[candidate.id] = append(added, candidate), candidate
			delete(s.candidates, change.Path)
		}
	}
	if err := s.followDeletions(changes); err != nil {
		return err
	}
	for _, candidate := range added {
		if mayExist, err := s.mayExistBefore(commit, candidate); err != nil {
			return err
		} else if !mayExist {
			delete(s.absent, candidate.id)
		}
	}
	return nil
}

// followDeletions continues the search for an absent candidate at the path of a deleted note with its id.
func (s *editSearch) followDeletions(changes []git.Change) error {
	for _, change := range changes {
		deleted := store.OldEntry(change)
		if len(s.absent) == 0 || change.New.Exists() || !store.IsNote(deleted) {
			continue
		}
		note, _, err := s.ReadNote(deleted)
		if errors.Is(err, git.ErrMissing) {
			s.isIncomplete = true
		} else if err != nil {
			return err
		} else if candidate, isAbsent := s.absent[note.ID]; isAbsent {
			s.candidates[change.Path] = candidate
			delete(s.absent, note.ID)
		}
	}
	return nil
}

// HasChangedText reports whether earlier is a note with the id of current and a
// different body or subject. Adding a missing subject is a repair, not a change.
func HasChangedText(view *store.View, current git.Entry, earlier git.File) (bool, error) {
	if !earlier.Mode.IsFile() || earlier.ID == current.ID {
		return false, nil
	}
	note, body, err := view.ReadNote(current)
	if err != nil || note.ID == "" {
		return false, err
	}
	earlierNote, earlierBody, err := view.ReadNote(git.Entry{Path: current.Path, File: earlier})
	if errors.Is(err, git.ErrMissing) { // a partial clone shows only that the file changed
		return true, nil
	}
	hasChangedSubject := earlierNote.Subject != "" && earlierNote.Subject != note.Subject
	return earlierNote.ID == note.ID && (hasChangedSubject || format.NormalizeBody(string(earlierBody)) != format.NormalizeBody(string(body))), err
}
