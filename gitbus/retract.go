package gitbus

import (
	"context"
	"slices"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// Retracted is the result of Retract.
type Retracted struct {
	// Note is the note's id, or its path if it has none.
	Note string
	// Already is true if the note had been retracted before.
	Already bool
	Outcome
}

// Retract withdraws the note that target names, which the participant as must have
// sent. The note stays on the bus with [Marks.Retracted]. Each recipient who has it
// open sees it once more, and then it leaves their open list.
func (b *Bus) Retract(ctx context.Context, as, target string, route Route) (Retracted, error) {
	return b.run(func(op *operation) (retracted Retracted, err error) {
		if as, err = op.resolveParticipant(as); err != nil {
			return retracted, err
		}
		tx, err := op.beginTransaction(ctx, route)
		if err != nil {
			return retracted, err
		}
		defer tx.unlock()
		result, err := tx.publishJob(ctx, laneJob{
			verb: "retract", author: newAuthorFinder(as), trailer: func() string { return format.RetractTrailer },
			build: func(view *store.View, _ publish.Base) (*laneChange, error) {
				return retracted.buildChange(view, as, target)
			},
		})
		retracted.Outcome = tx.buildOutcome(result)
		return retracted, convertError(err, target)
	})
}

// buildChange fills in r, and returns the change that records the retraction, or nil if there is a record.
func (r *Retracted) buildChange(view *store.View, as, target string) (*laneChange, error) {
	author, err := view.Roster.FindSender(as)
	if err != nil {
		return nil, err
	}
	note, _, err := view.ReadTargetNote(target)
	switch {
	case err != nil:
		return nil, err
	case format.LaneOf(note.Path) != author.Lane:
		return nil, newFailed(Fault{Code: CodeNotSender, Place: target, Reason: author.Name + " did not send this note; only its sender can retract it"})
	case format.IsCloseNote(&note.Header):
		return nil, newFailed(Fault{Code: CodeInvalidValue, Place: target, Reason: "this note records a close, which cannot be undone"})
	}
	path := git.Join(author.Lane, format.RetractedFile)
	text, err := view.ReadStateFile(path)
	r.Note, r.Already = note.Target(), slices.Contains(format.ParseRetractedPaths(author.Lane, text), format.Escape(note.Path))
	if err != nil || r.Already {
		return nil, err
	}
	files := map[string][]byte{path: format.AppendLines(text, format.RenderRetraction(&note.Note, time.Now()))}
	return &laneChange{author: author, files: files, subject: "retract " + r.Note}, nil
}
