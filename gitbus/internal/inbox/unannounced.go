package inbox

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/safefile"
)

// getUnannouncedPath returns the file that lists the new notes of each advance
// whose output did not finish, as one quoted path per line. The cursor is pushed
// before the last line of output is written, so it cannot record that failure.
func (inbox *Inbox) getUnannouncedPath(repo *git.Repo) string {
	return filepath.Join(repo.GitDir, "nova", "unannounced-"+inbox.Reader.Lane)
}

// readUnannounced returns the paths in the unannounced file, or nil if there is no file.
func (inbox *Inbox) readUnannounced(repo *git.Repo) (map[string]bool, error) {
	text, err := os.ReadFile(inbox.getUnannouncedPath(repo))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	paths := map[string]bool{}
	for _, line := range format.IterateStateLines(text) {
		if path, err := strconv.Unquote(line); err == nil { // an interrupted write leaves a partial line
			paths[path] = true
		}
	}
	return paths, nil
}

// restoreUnannounced sets New on the entries that the unannounced file lists.
func (inbox *Inbox) restoreUnannounced(revision store.Revision, receiptMaxWords int) (err error) {
	if inbox.restoredPaths, err = inbox.readUnannounced(revision.Repo); len(inbox.restoredPaths) == 0 {
		return err
	}
	droppedPaths := maps.Clone(inbox.restoredPaths)
	for i, entry := range inbox.Entries {
		inbox.Entries[i].New = entry.New || inbox.restoredPaths[entry.Path]
		delete(droppedPaths, entry.Path)
	}
	if len(droppedPaths) == 0 {
		return nil
	}
	return inbox.restoreDroppedEntries(revision, slices.Sorted(maps.Keys(droppedPaths)), receiptMaxWords)
}

// restoreDroppedEntries adds the unanswered notes at paths that are listed once. A later
// advance removes such a note from OPEN if its listing had not been revoked yet.
func (inbox *Inbox) restoreDroppedEntries(revision store.Revision, paths []string, receiptMaxWords int) error {
	var files []git.Entry
	var lanes []string
	for _, path := range paths {
		if file, err := revision.LookupNote(path); err != nil {
			return err
		} else if file.Exists() {
			files, lanes = append(files, file), append(lanes, format.LaneOf(path))
		}
	}
	notes, notesErr := classifyNotes(revision, files, inbox.Reader, receiptMaxWords)
	retractedPaths, retractedErr := revision.ReadRetractedPaths(slices.Values(lanes))
	replies, repliesErr := revision.MapRepliesInLane(inbox.Reader.Lane)
	for _, note := range notes {
		if entry, path := note.entry, format.Escape(note.path); entry != nil && replies[path] == nil && replies[format.Escape(entry.ID)] == nil {
			if entry.New, entry.Retracted = true, retractedPaths[path]; entry.IsListedOnce() {
				inbox.Entries = append(inbox.Entries, *entry)
			}
		}
	}
	return cmp.Or(notesErr, retractedErr, repliesErr)
}

// SaveUnannounced records the listed new entries until ClearUnannounced. It appends, so
// that an interrupted write loses no earlier line.
func (inbox *Inbox) SaveUnannounced(repo *git.Repo) error {
	paths := map[string]bool{}
	for _, entry := range inbox.Entries {
		if entry.New && !entry.Unannounced {
			paths[entry.Path] = true
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return inbox.updateUnannounced(repo, func(filePath string) error {
		file, err := os.OpenFile(filePath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		_, err = file.Write(renderUnannounced(paths))
		return errors.Join(err, file.Close())
	})
}

// ClearUnannounced records that the listing was delivered. It keeps the entries that
// the listing omitted, and those that another listing has recorded since this read.
func (inbox *Inbox) ClearUnannounced(repo *git.Repo) error {
	inbox.saveWithheld(repo)
	if _, err := os.Stat(inbox.getUnannouncedPath(repo)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	isResolved := map[string]bool{}
	maps.Copy(isResolved, inbox.restoredPaths) // those without an entry were answered or deleted
	for _, entry := range inbox.Entries {
		isResolved[entry.Path] = entry.New && !entry.Unannounced
	}
	return inbox.updateUnannounced(repo, func(filePath string) error {
		paths, err := inbox.readUnannounced(repo)
		if paths == nil {
			return err
		}
		if maps.DeleteFunc(paths, func(path string, _ bool) bool { return isResolved[path] }); len(paths) == 0 {
			return os.Remove(filePath)
		}
		return safefile.Replace(filePath, renderUnannounced(paths), 0o666)
	})
}

// updateUnannounced calls update with the path of the unannounced file, under a lock:
// a front end confirms and revokes its listings while other advances run.
func (inbox *Inbox) updateUnannounced(repo *git.Repo, update func(filePath string) error) error {
	const lockTimeout = 30 * time.Second
	filePath := inbox.getUnannouncedPath(repo)
	if err := repo.MakeDir(filepath.Dir(filePath)); err != nil {
		return err
	}
	lockPath := filepath.Join(filepath.Dir(filePath), "unannounced.flock")
	unlock, err := safefile.Lock(context.Background(), lockPath, 0o666, lockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	err = update(filePath)
	// These fail for a removed file, and for one that another user created, which is already shared.
	_, _ = repo.ApplySharedPermissions(lockPath), repo.ApplySharedPermissions(filePath)
	return err
}

// renderUnannounced starts each line with its newline, which ends the partial line of an interrupted write.
func renderUnannounced(paths map[string]bool) (text []byte) {
	for path := range paths {
		text = strconv.AppendQuote(append(text, '\n'), path)
	}
	return text
}
