package inbox

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// A Cursor is a reader's CURSOR file, resolved against the repository.
type Cursor struct {
	// Exists is true if the lane has a CURSOR, even an invalid one.
	Exists bool
	// Commit is the last commit read. Zero requires a full read.
	Commit    git.ID
	Cutoff    format.LegacyCutoff
	openCount int
	writtenAt time.Time
}

// newCursorErrorf reports a CURSOR or OPEN file that only a full advance can repair.
func newCursorErrorf(template string, args ...any) error {
	return &format.Refused{Code: format.CodeInvalidCursor, Reason: fmt.Sprintf(template, args...)}
}

// IsInvalidState reports whether err is about the content or file type of CURSOR
// or OPEN, which a full read does not need, and not an I/O error.
func IsInvalidState(err error) bool { return format.IsErrorType[*format.Refused](err) }

// ReadCursor reads the cursor of reader. With an error, it still returns the fields that it parsed.
func ReadCursor(revision store.Revision, reader *format.Participant) (Cursor, error) {
	if reader.Lane == "" {
		return Cursor{}, nil
	}
	path := git.Join(reader.Lane, format.CursorFile)
	text, err := revision.ReadStateFile(path)
	if text == nil {
		return Cursor{Exists: err != nil}, err
	}
	parsed, err := format.ParseCursor(text)
	cursor := Cursor{Exists: true, Cutoff: parsed.Cutoff, openCount: parsed.OpenCount, writtenAt: parsed.At}
	if err != nil {
		return cursor, newCursorErrorf("%s is malformed: %v", path, err)
	}
	if revision.Repo == nil {
		return cursor, nil
	}
	commit, err := revision.Repo.ResolveID(parsed.Commit)
	isAncestor := false
	if err == nil {
		isAncestor, err = revision.Repo.IsAncestor(commit, revision.Commit)
	}
	if err != nil && !errors.Is(err, git.ErrNoCommit) {
		return cursor, err
	}
	if isAncestor {
		cursor.Commit = commit
		return cursor, nil
	}
	// The commit may be beyond a shallow boundary. A full read then gives the correct list.
	if boundary, err := revision.Repo.ShallowBoundary(); err != nil || len(boundary) > 0 {
		return cursor, err
	}
	return cursor, newCursorErrorf("commit %s in %s is not an ancestor of HEAD: the history was rewritten", parsed.Commit, path)
}

// readOpenList reads the reader's OPEN file and checks it against the cursor's entry count.
func readOpenList(view *store.View, reader *format.Participant, cursor Cursor) ([]format.Entry, error) {
	path := git.Join(reader.Lane, format.OpenFile)
	text, err := view.ReadStateFile(path)
	if err != nil {
		return nil, err
	}
	entries, lineNumber, err := format.ParseOpen(text)
	switch {
	case err != nil:
		return nil, newCursorErrorf("%s:%d: %v", path, lineNumber, err)
	case text == nil && cursor.openCount > 0:
		return nil, newCursorErrorf("CURSOR has open=%d, but %s does not exist", cursor.openCount, path)
	case len(entries) < cursor.openCount:
		return nil, newCursorErrorf("CURSOR has open=%d, but %s has only %d entries", cursor.openCount, path, len(entries))
	}
	return entries, restoreRawTexts(view, entries)
}

func restoreRawTexts(view *store.View, entries []format.Entry) error {
	for i := range entries {
		if err := restoreRawText(view, &entries[i]); err != nil {
			return err
		}
	}
	return nil
}

// restoreRawText replaces the ambiguous fields of a stored entry with its note's
// text. OPEN does not escape a backslash, and stores "-" and "" alike.
func restoreRawText(view *store.View, entry *format.Entry) error {
	mayBeEscaped := func(text string) bool { return strings.Contains(text, `\x`) || strings.Contains(text, `\u`) }
	isReadable := entry.Kind != format.KindUnreadable
	if !mayBeEscaped(entry.Path) && !mayBeEscaped(entry.From) && !mayBeEscaped(entry.Subject) && (entry.Subject != "" || !isReadable) {
		return nil
	}
	file, err := view.LookupNote(entry.Path)
	if err != nil || !file.Exists() {
		return err
	}
	if entry.Path = file.Path; !isReadable {
		return nil
	}
	note, _, err := view.ReadNote(file)
	// An entry keeps its stored text if the note's header was edited.
	if from := view.Roster.ResolveAuthorName(&note.Header); format.JoinFields(from) == format.JoinFields(entry.From) {
		entry.From = from
	}
	if format.JoinFields(note.Subject) == format.JoinFields(entry.Subject) {
		entry.Subject = note.Subject
	}
	return err
}
