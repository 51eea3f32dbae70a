package gitbus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

const (
	// resumeWindow is how long the push of an interrupted send may still complete.
	// A retry within it reuses the date, and therefore the id, of the first attempt.
	resumeWindow = time.Hour
	// retryWindow is how long an identical draft counts as a retry after another
	// operation has delivered the first attempt. After that it is a new note.
	retryWindow = 24 * time.Hour
)

// writeJournal records the note's identity before its commit exists.
func (s *sendOperation) writeJournal(date time.Time) error {
	return s.storage.WriteJournal(s.journalKey, fmt.Sprint(s.note.ID, " ", s.note.Path, " ", date.Unix(), " ", s.nonce))
}

// resumeFromJournal looks for an earlier send of this draft that did not report its
// result. It returns the date for the note, or isCommitted if the branch already has it.
func (s *sendOperation) resumeFromJournal(view *store.View) (date time.Time, isCommitted bool, err error) {
	now := time.Now().UTC().Truncate(time.Second)
	if s.shared != nil { // the record of an identical send that is still running is not a failed attempt
		if s.journalKey, err = s.shared.ClaimJournal(s.journalKey); err != nil {
			return now, false, err
		}
	}
	line, err := s.storage.ReadJournal(s.journalKey)
	var previous format.Note
	var seconds int64
	var nonce string
	if fieldCount, _ := fmt.Sscan(line, &previous.ID, &previous.Path, &seconds, &nonce); fieldCount < 4 {
		return now, false, err
	}
	s.previousID, date = previous.ID, time.Unix(seconds, 0).UTC()
	if now.Sub(date) > retryWindow && s.isOnTrackingRef(previous.Path) {
		return now, false, nil
	}
	s.nonce = nonce
	if isCommitted, err = view.HasNote(previous.ID); isCommitted {
		s.note = previous
		s.notices = append(s.notices, "an earlier send of this draft did not report its result, so this is that same note and not a second; send it again to create another")
	}
	if now.Sub(date) > resumeWindow {
		date = now
	}
	return date, isCommitted, err
}

// reloadRebasedNote reads the note from its commit if a rebase changed its id and path.
func (s *sendOperation) reloadRebasedNote(ctx context.Context, commitID git.ID) error {
	if commitID.IsZero() {
		return nil
	}
	commit, err := s.repo.ReadCommit(commitID)
	if err != nil || format.ParseSentID(commit.Message) == s.note.ID || format.ParseNonce(commit.Message) != s.nonce {
		return err
	}
	view, err := s.openCommitView(ctx, commitID)
	if err != nil {
		return err
	}
	note, _, err := view.ReadTargetNote(format.ParseSentID(commit.Message))
	s.note = note.Note
	return err
}

// isOnTrackingRef reports whether the remote had path before this operation.
func (s *sendOperation) isOnTrackingRef(path string) bool {
	tip, tipErr := s.publisher.ReadTrackedTip()
	if s.route.Remote == "" { // a local bus delivers a note by committing it
		tip, tipErr = s.repo.ReadRef("HEAD")
	}
	tree, treeErr := s.repo.ReadTreeID(tip)
	file, err := s.repo.FindFile(tree, path)
	return errors.Join(tipErr, treeErr, err) == nil && file.Exists()
}

// dropRejectedDuplicates deletes the rejected commits of earlier sends of this draft,
// except keptRef. A later sync would deliver them as a second note, or after a Drop.
func (s *sendOperation) dropRejectedDuplicates(keptRef string) error {
	if s.previousID == "" {
		return nil
	}
	commits, err := s.listRejectedCommits()
	for _, rejected := range commits {
		if rejected.NoteID == s.previousID && rejected.Ref != keptRef {
			err = errors.Join(err, s.storage.DeleteRef(rejected.Ref))
		}
	}
	return err
}

// findSendCommit returns the commit that added a resumed note, or head if it is not
// in recent history.
func (s *sendOperation) findSendCommit(head git.ID) git.ID {
	const maxDepth = 10000
	for id, depth := head, 0; !id.IsZero() && depth < maxDepth; depth++ {
		commit, err := s.repo.ReadCommit(id)
		if err != nil {
			break
		} else if format.ParseSentID(commit.Message) == s.note.ID {
			return id
		}
		id = commit.Parent()
	}
	return head
}
