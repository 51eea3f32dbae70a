package gitbus

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/pathglob"
	"gitnova/gitbus/internal/reservation"
	"gitnova/gitbus/internal/store"
)

// CodeNotHolder means that a release names another holder, and is not forced.
const CodeNotHolder Code = "not_holder"

// ReleaseOptions select the reservations to end.
type ReleaseOptions struct {
	// Route.NoPush is ignored.
	Route
	As string
	// Patterns are given as they were to Reserve. All selects every reservation instead.
	Patterns []string
	All      bool
	// Directory is the base of relative patterns, by default the current directory.
	Directory string
	// IsStored means that each pattern is a [Reservation.Pattern], so Directory does not apply.
	IsStored bool
	// Holder is As by default. Another holder requires Force, and is sent a note.
	Holder string
	Force  bool
}

// Released is the result of Release.
type Released struct {
	Holder string
	// Patterns lists the reservations that ended, and NotHeld the requested patterns that Holder did not have.
	Patterns, NotHeld []string
	// NoteID identifies the note that told another holder of a forced release.
	NoteID string
	Outcome
}

// Release ends reservations before their expiry. Repeating it is not an error.
func (b *Bus) Release(ctx context.Context, options ReleaseOptions) (Released, error) {
	if options.All == (len(options.Patterns) > 0) {
		return Released{}, newRequestError(CodeInvalidValue, "", "a release requires either patterns or all reservations, and not both")
	} else if options.Force && options.Holder == "" {
		return Released{}, newRequestError(CodeMissingValue, FieldHolder, "a forced release requires the name of the holder")
	}
	return b.run(func(op *operation) (_ Released, err error) {
		if options.As, err = op.resolveParticipant(options.As); err != nil {
			return Released{}, err
		}
		project, err := op.locateProject(options.Directory)
		if err != nil {
			return Released{}, err
		}
		r := &releaseOperation{operation: op, options: options, folding: project.Folding}
		resolve := project.ResolvePattern
		if options.IsStored {
			resolve = func(text string) (pathglob.Pattern, error) { return pathglob.Pattern{Text: text}, nil }
		}
		if r.patterns, err = resolvePatterns(project, options.Patterns, resolve); err != nil {
			return Released{}, err
		}
		outcome, err := op.publishReservationChange(ctx, options.Route, options.As, r.buildChange)
		if r.result.Outcome = outcome; err != nil {
			return Released{Outcome: outcome}, err
		}
		return r.result, nil
	})
}

// A releaseOperation is the state of one Release.
type releaseOperation struct {
	*operation
	options  ReleaseOptions
	patterns []pathglob.Pattern
	folding  pathglob.Folding
	result   Released
}

func (r *releaseOperation) buildChange(view *store.View, author *format.Participant) (*reservationChange, error) {
	holder := view.Roster.FindParticipant(cmp.Or(r.options.Holder, author.Name))
	if holder == nil {
		return nil, newRequestError(CodeUnknownParticipant, FieldHolder, "participant %.100q is not in the roster", r.options.Holder)
	} else if holder != author && !r.options.Force {
		return nil, newRequestError(CodeNotHolder, FieldHolder, "%s is another participant", holder.Name)
	}
	set, err := r.loadReservations(view, time.Now())
	if err != nil {
		return nil, err
	}
	r.result = Released{Holder: holder.Name}
	released, kept := r.partitionGrants(set.ListGrants(holder))
	if released == nil {
		return nil, nil
	} else if holder == author {
		return &reservationChange{grants: kept, subject: "release " + summarizePatterns(r.result.Patterns), trailer: format.ReleaseTrailer}, nil
	}
	change := &reservationChange{grants: set.ListGrants(author)}
	for _, grant := range released {
		grant.Mode, grant.Reason = format.ModeRevoked, ""
		change.grants = append(change.grants, grant)
	}
	return change, r.addNote(change, view, author, released)
}

// partitionGrants separates the grants that the request selects, and records them in r.result.
func (r *releaseOperation) partitionGrants(grants []format.Grant) (released, kept []format.Grant) {
	// A pattern is escaped only while a file has its name, which may have changed since the grant.
	normalize := func(pattern string) string {
		if reservation.IsTask(pattern) {
			return pattern
		}
		return r.folding.Apply(strings.ReplaceAll(pattern, `\`, ""))
	}
	isHeld := map[string]bool{}
	for _, pattern := range r.patterns {
		isHeld[normalize(pattern.Text)] = false
	}
	for _, grant := range grants {
		key := normalize(grant.Pattern.Text)
		if _, isRequested := isHeld[key]; grant.Mode == format.ModeRevoked || !isRequested && !r.options.All {
			kept = append(kept, grant)
			continue
		}
		released, r.result.Patterns, isHeld[key] = append(released, grant), append(r.result.Patterns, grant.Pattern.Text), true
	}
	for _, pattern := range r.patterns {
		if !isHeld[normalize(pattern.Text)] {
			r.result.NotHeld = append(r.result.NotHeld, pattern.Text)
		}
	}
	r.result.NotHeld = slices.Compact(r.result.NotHeld)
	return released, kept
}

// addNote makes change also send a note to the holder, so that no forced release lacks one.
func (r *releaseOperation) addNote(change *reservationChange, view *store.View, author *format.Participant, released []format.Grant) (err error) {
	var body strings.Builder
	fmt.Fprintf(&body, "%s ended these reservations of yours. Reserve them again before you change their paths.\n\n", author.Name)
	for _, grant := range released { // the grant's id makes the note, and so its id, unique
		fmt.Fprintf(&body, "    %s (grant %s)\n", format.Escape(grant.Pattern.Text), format.Escape(grant.ID))
	}
	header := format.Header{From: author.Name, To: r.result.Holder, Subject: fmt.Sprintf("Forced release of %d reservation(s)", len(released))}
	note := view.Roster.AssignIdentity(header, body.String(), "", time.Now().UTC())
	change.files, err = buildNoteFiles(view, author.Lane, note)
	change.subject, change.trailer, r.result.NoteID = note.Subject, format.SendTrailer+note.ID, note.ID
	return err
}
