package gitdir

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/safefile"
)

// GetStatePath returns the path of name in the state directory.
func (w *Writer) GetStatePath(name string) string { return filepath.Join(w.Repo.GitDir, "nova", name) }

// WriteJournal durably stores line as the journal record name.
func (w *Writer) WriteJournal(name, line string) error {
	return cmp.Or(w.StartJournalWrite(name, line), w.WaitForJournal())
}

// StartJournalWrite is WriteJournal with the syncs in the background. The record survives
// a kill at once, and a power failure after WaitForJournal or the next update of a ref.
func (w *Writer) StartJournalWrite(name, line string) error {
	// Rewriting an identical record could lose it if the write were interrupted.
	if stored, err := w.ReadJournal(name); err == nil && stored == line {
		return nil
	}
	directory := w.GetStatePath("")
	if err := w.Repo.MakeDir(directory); err != nil {
		return err
	}
	file, err := safefile.OpenFile(w.GetStatePath(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	if _, err := file.WriteString(line + "\n"); err != nil {
		return errors.Join(err, file.Close())
	}
	// Concurrent syncs share one commit of the file system's journal.
	w.journalMutex.Lock()
	defer w.journalMutex.Unlock()
	w.journalSyncs.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	w.journalSyncs.Go(func() error { return safefile.SyncDir(directory) })
	return nil
}

// WaitForJournal returns when every record that w has written is durable. After a failed
// sync every call fails, because repeating a sync does not restore the lost data.
func (w *Writer) WaitForJournal() error {
	w.journalMutex.Lock()
	defer w.journalMutex.Unlock()
	return w.journalSyncs.Wait()
}

// ReadJournal returns the journal record name, or "" if it is missing or truncated.
func (w *Writer) ReadJournal(name string) (string, error) {
	content, err := safefile.ReadFile(w.GetStatePath(name))
	if line, isComplete := strings.CutSuffix(string(content), "\n"); isComplete {
		return line, nil
	}
	return "", ignoreNotExist(err)
}

// DeleteJournal removes the journal record name, if it exists.
func (w *Writer) DeleteJournal(name string) error {
	_ = w.WaitForJournal() // Windows cannot remove an open file, and the record no longer matters
	return ignoreNotExist(os.Remove(w.GetStatePath(name)))
}
