package gitbus

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/fuse"
)

// The codes of a read that the fuse box stops.
const (
	CodeLockdown      Code = "lockdown"       // the box has a lockdown
	CodeQuarantined   Code = "quarantined"    // the box quarantines the sender of the note
	CodeUnreadableBox Code = "unreadable_box" // the box cannot be read, which is never treated as clear
)

const withheldReason = "the text is withheld because the fuse box quarantines the sender"

// FieldBox is JoinOptions.Box.
const FieldBox Field = "box"

// surfacePrefix starts the name under which a fuse box quarantines a sender.
const surfacePrefix = "bus:"

// A readGate applies the fuse box that Join recorded to one read.
type readGate struct {
	box    *fuse.Box
	roster *format.Roster
	// isQuarantined caches the result for each participant.
	isQuarantined map[*format.Participant]bool
}

// readBox returns the recorded fuse box, or nil if there is none. It returns a
// *Refused if the box has a lockdown or is unreadable.
func (op *operation) readBox() (*fuse.Box, error) {
	path := op.getSetting("box")
	if path == "" {
		return nil, nil
	}
	box, err := fuse.Read(path)
	if err != nil {
		return nil, &Refused{Code: CodeUnreadableBox, Reason: err.Error()}
	} else if box.Lockdown != nil {
		return nil, &Refused{Code: CodeLockdown, Reason: fmt.Sprintf("the fuse box %s has a lockdown, which stops every read of the bus", path)}
	}
	return box, nil
}

// openReadGate returns the errors of readBox. Every operation that returns notes calls it.
func (op *operation) openReadGate(roster *format.Roster) (*readGate, error) {
	box, err := op.readBox()
	return &readGate{box: box, roster: roster, isQuarantined: map[*format.Participant]bool{}}, err
}

// isWithheld reports whether the box quarantines the lane of path, or the sender from.
func (g *readGate) isWithheld(path, from string) bool {
	if g.box == nil || len(g.box.Quarantine) == 0 {
		return false
	}
	return g.checkParticipant(g.roster.LaneOwners[format.LaneOf(path)]) || g.checkParticipant(g.roster.ResolveAddress(from).FindSingleParticipant())
}

func (g *readGate) checkParticipant(participant *format.Participant) bool {
	result, isCached := g.isQuarantined[participant]
	if !isCached && participant != nil {
		result = slices.ContainsFunc(append([]string{participant.Name, participant.Slug()}, participant.Aliases...), func(name string) bool {
			return name != "" && g.box.Check(surfacePrefix+name).State != fuse.Clear
		})
		g.isQuarantined[participant] = result
	}
	return result
}

// redactIdentity returns the id and the sender of a withheld note, without text that its author chose.
func (g *readGate) redactIdentity(id, path string) (safeID, sender string) {
	if format.LaneOfID(id) == format.LaneOf(path) {
		safeID = id
	}
	if owner := g.roster.LaneOwners[format.LaneOf(path)]; owner != nil {
		sender = owner.Name
	}
	return safeID, sender
}

// redactEntry removes the text of a withheld entry. That includes the path, which has words of the subject.
func (g *readGate) redactEntry(entry *Entry) {
	if g.isWithheld(entry.Path, entry.From) {
		entry.ID, entry.From = g.redactIdentity(entry.ID, entry.Path)
		entry.Path, entry.Subject, entry.Withheld = "", "", true
	}
}

// redactNote is redactEntry for a whole note.
func (g *readGate) redactNote(note *Note) {
	if g.isWithheld(note.Path, note.From) {
		redacted := Note{At: note.At, Marks: note.Marks}
		redacted.ID, redacted.From = g.redactIdentity(note.ID, note.Path)
		redacted.Withheld = true
		*note = redacted
	}
}

// redactProblems replaces each problem about a withheld file, since its path and reason quote the file.
func (g *readGate) redactProblems(problems []Fault) []Fault {
	for i, problem := range problems {
		if g.isWithheld(problem.Place, "") {
			problems[i].Place, problems[i].Reason = format.LaneOf(problem.Place), withheldReason
		}
	}
	return problems
}

// redactReasons replaces the reasons that the fuse box withholds. The reservations
// themselves still apply, so a lockdown or an unreadable box is not an error.
func (op *operation) redactReasons(roster *format.Roster, reservations []Reservation) {
	if len(reservations) == 0 {
		return
	}
	gate, err := op.openReadGate(roster)
	for i, held := range reservations {
		if held.Reason != "" && (err != nil || gate.isWithheld("", held.Holder)) {
			reservations[i].Reason = "the fuse box withholds the reason"
		}
	}
}

// resolveBoxPath returns the absolute form of path, or the recorded box if path is empty.
func (op *operation) resolveBoxPath(path string) (string, error) {
	if path == "" {
		return op.getSetting("box"), nil
	}
	path, pathErr := filepath.Abs(path)
	_, readErr := fuse.Read(path)
	if err := cmp.Or(pathErr, readErr); err != nil {
		return "", newRequestError(CodeInvalidValue, FieldBox, "%v", err)
	}
	return path, nil
}
