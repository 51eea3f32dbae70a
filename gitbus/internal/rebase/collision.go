package rebase

import (
	"bytes"
	"fmt"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// hasNoteID reports whether the INDEX in tree lists id and the listed file exists. An
// id is a hash of the note, so that file has the same content whatever its path.
func (r Rules) hasNoteID(tree git.ID, id string) (bool, error) {
	lane := format.LaneOfID(id)
	if lane == "" {
		return false, nil
	}
	indexText, err := r.ReadFileAt(tree, lane+"/"+format.IndexFile)
	_, rest, isListed := bytes.Cut(indexText, []byte(id+"\t"))
	if !isListed {
		return false, err
	}
	path, _, _ := bytes.Cut(rest, []byte("\t"))
	file, err := r.Repo.FindFile(tree, string(path))
	return file.Exists(), err
}

// hasIDCollision reports whether tip has the id of send from another send, of the same
// text in the same second, and does not have send itself. Two sends count as different
// only if both have a nonce.
func (r Rules) hasIDCollision(tip git.ID, send *git.Commit) (collides bool, err error) {
	id, nonce := format.ParseSentID(send.Message), format.ParseNonce(send.Message)
	divergence, err := r.Repo.FindDivergence(tip, send.Parent())
	for _, commit := range divergence.Left {
		otherNonce := format.ParseNonce(commit.Message)
		if otherNonce == nonce {
			return false, err
		}
		collides = collides || format.ParseSentID(commit.Message) == id && nonce != "" && otherNonce != ""
	}
	return collides, err
}

// reassignID modifies send, whose parent has the tree base, so that its note is dated
// at the next second that gives an id which the tree upstream does not have.
func (r Rules) reassignID(send *git.Commit, base, upstream git.ID) error {
	view, notes, err := r.readAddedNotes(send.Parent(), send.Tree)
	if err != nil {
		return err
	}
	oldID := format.ParseSentID(send.Message)
	indexPath := format.LaneOfID(oldID) + "/" + format.IndexFile
	if len(notes) != 1 || notes[0].ID != oldID || view.Roster.FindNameProblem(&notes[0].Note) != "" {
		return &ConflictError{indexPath} // The user amended the commit.
	}
	oldNote, body, err := view.ReadTargetNote(notes[0].Path)
	note := oldNote.Note
	for isTaken := true; isTaken && err == nil; {
		note = view.Roster.AssignIdentity(oldNote.Header, format.NormalizeBody(string(body)), format.ParseSlugFromPath(oldNote.Path), note.At.Add(time.Second))
		isTaken, err = r.hasNoteID(upstream, note.ID)
	}
	if err != nil {
		return err
	}
	indexText, err := r.ReadFileAt(base, indexPath)
	if err != nil {
		return err
	}
	send.Message = format.ReplaceSentID(send.Message, oldID, note.ID)
	send.Tree, err = r.Repo.EditTree(send.Tree, git.Edits{
		oldNote.Path: {},
		note.Path:    r.Repo.StageFile(note.Render(note.Body)),
		indexPath:    r.Repo.StageFile(format.AppendLines(indexText, view.Roster.FormatIndexLine(&note))),
	})
	r.Notify(fmt.Sprintf("another checkout sent the same words in the same second, as %s, so this one's note is %s", oldID, note.ID))
	return err
}
