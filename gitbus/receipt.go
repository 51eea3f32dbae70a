package gitbus

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git/publish"
)

// Receipted is the result of Receipt.
type Receipted struct {
	Lane string
	// Recorded lists the notes that got a receipt, and Already those that had one.
	// Each is an id, or the path of a note without an id.
	Recorded, Already []string
	Outcome
}

// Receipt records and publishes that the participant as has read the notes in
// targets, each an id or a path. If any target is invalid, it records none.
func (b *Bus) Receipt(ctx context.Context, as string, targets []string, route Route) (Receipted, error) {
	if len(targets) == 0 {
		return Receipted{}, newRequestError(CodeMissingValue, FieldNote, "a receipt requires at least one note")
	}
	return b.run(func(op *operation) (receipted Receipted, err error) {
		if as, err = op.resolveParticipant(as); err != nil {
			return receipted, err
		}
		tx, err := op.beginTransaction(ctx, route)
		if err != nil {
			return receipted, err
		}
		defer tx.unlock()
		result, err := tx.publishJob(ctx, laneJob{
			verb: "receipt", author: newAuthorFinder(as), trailer: func() string { return format.ReceiptTrailer },
			build: func(view *store.View, _ publish.Base) (*laneChange, error) {
				return receipted.buildChange(view, as, targets)
			},
		})
		receipted.Outcome = tx.buildOutcome(result)
		return receipted, convertError(err, cmp.Or(receipted.Lane, as))
	})
}

// buildChange fills in r, and returns the change that appends the missing receipts.
func (r *Receipted) buildChange(view *store.View, as string, targets []string) (*laneChange, error) {
	author, err := view.Roster.FindSender(as)
	if format.IsErrorType[*format.NoLaneError](err) {
		return nil, newFailed(Fault{Code: CodeNoLane, Place: as, Reason: err.Error()})
	} else if err != nil {
		return nil, err
	}
	*r = Receipted{Lane: author.Lane} // an earlier call may have failed before a pull
	path := author.Lane + "/" + format.ReceiptsFile
	text, err := view.ReadStateFile(path)
	if err != nil {
		return nil, err
	}
	hasReceipt, now := format.ParseReceiptTargets(text), format.RenderTimestamp(time.Now())
	var lines []string
	var problems []Fault
	for _, target := range targets {
		note, _, err := view.ReadTargetNote(target)
		if failed, ok := errors.AsType[*format.Failed](err); ok {
			problems = append(problems, convertRequestProblems(failed.Problems)...)
			continue
		} else if err != nil {
			return nil, err
		}
		switch name := note.Target(); {
		case format.LaneOf(note.Path) == author.Lane:
			problems = append(problems, Fault{Code: CodeInvalidValue, Place: target, Reason: "this is your own note; a receipt is for another participant's note"})
		case hasReceipt[format.Escape(name)] || hasReceipt[format.Escape(note.Path)]:
			r.Already = append(r.Already, name)
		default:
			hasReceipt[format.Escape(name)] = true
			r.Recorded, lines = append(r.Recorded, name), append(lines, now+" "+format.Escape(name))
		}
	}
	if problems != nil || lines == nil {
		return nil, newFailed(problems...)
	}
	return &laneChange{
		author: author, files: map[string][]byte{path: format.AppendLines(text, lines...)},
		subject: "receipt for " + strings.Join(r.Recorded, ", "),
	}, nil
}
