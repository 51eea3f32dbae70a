package gitbus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/inbox"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git/publish"
)

// The codes of a request that names the wrong note.
const (
	CodeAmbiguousID       = Code(store.CodeAmbiguousID) // several ids start with the prefix
	CodeNotRecipient Code = "not_recipient"             // the note is not addressed to the participant
	CodeNotSender    Code = "not_sender"                // another participant sent the note
)

// The limits of the Re lines of one close note, which keep its header valid.
const (
	maxCloseTargets     = format.MaxHeaderLines - 100
	maxCloseTargetBytes = format.MaxHeaderBytes / 4
)

// CloseOptions select the notes to close. Exactly one of Notes, Before and All must be set.
type CloseOptions struct {
	Route
	// As defaults to the name that Join recorded.
	As string
	// Notes holds ids, unique id prefixes or paths.
	Notes []string
	// Before selects the open notes dated before it, and All every open note.
	Before time.Time
	All    bool
}

// Closed is the result of CloseNotes.
type Closed struct {
	// Count is the number of closed notes, and UnannouncedCount the number of those that no advance had listed.
	Count, UnannouncedCount int
	// AlreadyCount is the number of named notes that were not open.
	AlreadyCount int
	Outcome
}

// CloseNotes removes notes from the participant's open list in one commit, and adds
// nothing to any inbox. If a named note is not addressed to the participant, it closes none.
func (b *Bus) CloseNotes(ctx context.Context, options CloseOptions) (Closed, error) {
	if hasNotes, hasTime := len(options.Notes) > 0, !options.Before.IsZero(); hasNotes && hasTime || (hasNotes || hasTime) == options.All {
		return Closed{}, newRequestError(CodeInvalidValue, "", "select the notes to close in exactly one way: by id, by time, or all")
	}
	return b.run(func(op *operation) (closed Closed, err error) {
		if options.As, err = op.resolveParticipant(options.As); err != nil {
			return closed, err
		}
		tx, err := op.beginTransaction(ctx, options.Route)
		if err != nil {
			return closed, err
		}
		defer tx.unlock()
		nonce := rand.Text()
		result, err := tx.publishJob(ctx, laneJob{
			verb: "close", author: newAuthorFinder(options.As), trailer: func() string { return format.CloseTrailer },
			build: func(view *store.View, base publish.Base) (*laneChange, error) {
				state, err := readInboxState(store.Revision{View: view, Repo: op.repo, Commit: base.Head}, InboxOptions{As: options.As}, nil)
				if err != nil {
					return nil, err
				}
				targets, err := closed.selectTargets(view, state, options)
				if err != nil || len(targets) == 0 {
					return nil, err
				}
				files, err := buildCloseNotes(view, state.Reader, targets)
				return &laneChange{author: state.Reader, files: files, subject: fmt.Sprintf("close %d note(s)", len(targets)), nonce: nonce}, err
			},
		})
		closed.Outcome = tx.buildOutcome(result)
		return closed, convertError(err, options.As)
	})
}

// selectTargets fills in the counts of c, and returns the Re values that close the selected entries.
func (c *Closed) selectTargets(view *store.View, state *inbox.Inbox, options CloseOptions) (targets []string, err error) {
	named, err := resolveNotes(view, options.Notes)
	if err != nil {
		return nil, err
	}
	namedByPath := make(map[string]bool, len(named))
	for _, note := range named {
		namedByPath[note.Path] = true
	}
	*c = Closed{}
	before := format.LegacyCutoff{Text: format.RenderTimestamp(options.Before), At: options.Before}
	for _, entry := range state.Entries {
		if !options.All && !namedByPath[entry.Path] && !before.ExcludesEntry(entry) {
			continue
		}
		delete(namedByPath, entry.Path)
		if file, err := view.LookupNote(entry.Path); err != nil {
			return nil, err
		} else if !file.Exists() { // a Re header cannot name a deleted note
			continue
		}
		if format.LaneOfID(entry.ID) == format.LaneOf(entry.Path) {
			targets = append(targets, entry.ID)
		} else {
			targets = append(targets, format.Escape(entry.Path))
		}
		if c.Count++; entry.New {
			c.UnannouncedCount++
		}
	}
	var problems []Fault
	for _, note := range named {
		if !namedByPath[note.Path] {
			continue
		} else if c.AlreadyCount++; !isRecipient(view.Roster, &note.Note, state.Reader) {
			problems = append(problems, Fault{Code: CodeNotRecipient, Place: note.Target(), Reason: "this note is not addressed to " + state.Reader.Name + "; only a recipient can close it"})
		}
	}
	if problems != nil {
		*c = Closed{}
	}
	return targets, newFailed(problems...)
}

// isRecipient reports whether note is delivered to participant. A group does not deliver to the sender.
func isRecipient(roster *format.Roster, note *format.Note, participant *format.Participant) bool {
	to, cc := roster.ResolveAddress(note.To), roster.ResolveAddress(note.Cc)
	if format.LaneOf(note.Path) == participant.Lane {
		return !format.IsHiddenFromSender(&note.Header, participant) && (to.NamesDirectly(participant) || cc.NamesDirectly(participant))
	}
	return to.Includes(participant) || cc.Includes(participant)
}

// resolveNotes returns the distinct notes that targets name, or a *Failed for every unknown or ambiguous target.
func resolveNotes(view *store.View, targets []string) (notes []store.ParsedNote, err error) {
	var problems []Fault
	visitedPaths := map[string]bool{}
	for _, target := range targets {
		note, _, err := view.ReadTargetNote(target)
		if failed, ok := errors.AsType[*format.Failed](err); ok {
			problems = append(problems, convertRequestProblems(failed.Problems)...)
		} else if err != nil {
			return nil, err
		} else if !visitedPaths[note.Path] {
			visitedPaths[note.Path], notes = true, append(notes, note)
		}
	}
	return notes, newFailed(problems...)
}

// buildCloseNotes returns the files of receipts from author to author that answer
// targets. Every release treats such a note as a reply, and lists it in no inbox.
func buildCloseNotes(view *store.View, author *format.Participant, targets []string) (map[string][]byte, error) {
	var notes []format.Note
	for now := time.Now().UTC().Truncate(time.Second); len(targets) > 0; {
		count := 0
		for byteCount := 0; count < min(len(targets), maxCloseTargets) && byteCount < maxCloseTargetBytes; count++ {
			byteCount += len(targets[count])
		}
		header := format.Header{From: author.Name, To: author.Name, Re: targets[:count], Kind: KindReceipt, Subject: fmt.Sprintf("%s%d note(s)", format.ClosedTag, count)}
		note := view.Roster.AssignIdentity(header, "Closed without a reply.", strings.Trim(format.ClosedTag, "[] "), now)
		notes, targets = append(notes, note), targets[count:]
	}
	return buildNoteFiles(view, author.Lane, notes...)
}
