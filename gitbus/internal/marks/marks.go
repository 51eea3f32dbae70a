// Package marks finds the reasons to distrust a note: a missing or invalid
// signature, text edited or retracted after sending, and a sender who does not own the lane.
package marks

import (
	"context"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
)

// Marks holds the results for one note. The zero value means no problem.
type Marks struct {
	// Signature is empty or one of policy's Signature constants.
	Signature string
	Edited    bool
	WrongLane bool
	Retracted bool
	// Withheld is set by the caller, which knows the reader.
	Withheld bool
}

// Find returns the marks of notes by path. senders maps each note's path to its From value.
func Find(ctx context.Context, revision store.Revision, senders map[string]string) (map[string]Marks, error) {
	signatures, err := policy.FindSignatureMarks(revision.View, revision.Repo, revision.Commit, senders)
	if err != nil {
		return nil, err
	}
	paths, lanes := make([]string, 0, len(senders)), make([]string, 0, len(senders))
	for path := range senders {
		paths, lanes = append(paths, path), append(lanes, format.LaneOf(path))
	}
	retracted, err := revision.ReadRetractedPaths(slices.Values(lanes))
	if err != nil {
		return nil, err
	}
	edited, err := FindEditedNotes(ctx, revision, paths)
	if err != nil {
		return nil, err
	}
	marks := make(map[string]Marks, len(senders))
	for path, from := range senders {
		sender := revision.Roster.ResolveAddress(from).FindSingleParticipant()
		marks[path] = Marks{
			Signature: signatures[path], Edited: edited[path], WrongLane: sender == nil || sender.Lane != format.LaneOf(path),
			Retracted: retracted[format.Escape(path)],
		}
	}
	return marks, nil
}
