package witness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gitnova/internal/safefile"
)

// ErrNotSynced means that a record is in the journal but may not survive a power failure.
var ErrNotSynced = errors.New("the record was written but not synced to disk")

// syncWrites makes this recorder's writes durable, and only then removes the pending
// stops that the journal now contains. It does not need the lock.
func (s *session) syncWrites() (err error) {
	if s.unsynced {
		err = s.journal.Sync()
	}
	if s.created {
		optInDir := filepath.Dir(s.runs.Name())
		err = errors.Join(err, safefile.SyncDir(s.runs.Name()), safefile.SyncDir(optInDir), safefile.SyncDir(filepath.Dir(optInDir)))
	}
	for _, name := range s.unsyncedFiles {
		// Another recorder may already have moved a pending stop to the journal.
		if syncErr := syncFile(s.runs, name); !errors.Is(syncErr, fs.ErrNotExist) {
			err = errors.Join(err, syncErr)
		}
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotSynced, err)
	}
	if s.obsoleteStops != "" {
		_ = s.runs.Remove(s.obsoleteStops) // a stop that is delivered twice is recorded once
	}
	return nil
}

// syncFile makes the file at name durable, with each directory entry from dir down to it.
func syncFile(dir *os.Root, name string) error {
	file, err := dir.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = errors.Join(file.Sync(), file.Close())
	for err == nil && name != "." {
		name = filepath.Dir(name)
		err = safefile.SyncDir(filepath.Join(dir.Name(), name))
	}
	return err
}
