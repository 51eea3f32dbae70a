package inbox

import (
	"cmp"
	"errors"
	"io/fs"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// Exclusions identifies the notes that are addressed to a reader, but that the reader's inbox omits.
type Exclusions struct {
	cutoff format.LegacyCutoff
	// backlog is nil unless the reader joined a project bus after its creation.
	backlog *snapshot.Snapshot
}

// ReadExclusions returns the exclusions of reader at revision.
func ReadExclusions(revision store.Revision, reader *format.Participant) (*Exclusions, error) {
	text, cursorErr := revision.ReadStateFileOrEmpty(git.Join(reader.Lane, format.CursorFile))
	cursor, _ := format.ParseCursor(text) // a missing or invalid cursor has no cutoff
	exclusions := &Exclusions{cutoff: cursor.Cutoff}
	var err error
	if revision.Repo.Project != nil {
		exclusions.backlog, err = newNoteSource(revision, false).openBacklog(reader)
	}
	return exclusions, cmp.Or(cursorErr, err)
}

// Contains reports whether note precedes the reader's legacy cutoff, or the commit that added the reader.
func (e *Exclusions) Contains(note *format.Note) (bool, error) {
	if isLegacy := e.cutoff.ExcludesTime(note.At, note.Path); isLegacy || e.backlog == nil {
		return isLegacy, nil
	}
	_, err := e.backlog.Lookup(note.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, err
}
