package witness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"gitnova/internal/safefile"
	"gitnova/internal/textfile"
)

// lockTimeout bounds how long a stuck recorder can delay the harness.
const lockTimeout = 5 * time.Second

// sessionEndLockTimeout leaves time to close the open dispatches before Claude Code
// terminates a SessionEnd hook, 1.5 s after its start.
const sessionEndLockTimeout = time.Second

// A session holds the lock and the open files of one run.
type session struct {
	runs *os.Root
	name string
	// header is written first if the journal is empty.
	header     object
	note, warn func(string)

	// journal is nil while the file does not exist.
	journal *os.File
	size    int64
	index   journalIndex
	unlock  func()
	// unsynced is set by an append, and created by the append of the header.
	unsynced, created bool
	// unsyncedFiles lists the other files to sync, and obsoleteStops is the file to remove after that.
	unsyncedFiles []string
	obsoleteStops string
}

func openSession(ctx context.Context, runs *os.Root, name string, header object, note, warn func(string)) (*session, error) {
	s := &session{runs: runs, name: name, header: header, note: note, warn: warn}
	// Creating the lock file through runs verifies that its path stays inside that directory.
	err := appendFile(runs, s.getStatePath("lock"), nil)
	if errors.Is(err, fs.ErrNotExist) {
		if err = runs.MkdirAll(s.getStatePath(""), privateDirectoryMode); err == nil {
			err = appendFile(runs, s.getStatePath("lock"), nil)
		}
	}
	if err != nil {
		return nil, err
	}
	if s.unlock, err = safefile.Lock(ctx, filepath.Join(runs.Name(), s.getStatePath("lock")), privateFileMode, lockTimeout); err != nil {
		return nil, err
	}
	if err := s.openJournal(0); err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = s.close()
		return nil, err
	}
	return s, nil
}

// close syncs after it unlocks, so that concurrent recorders do not wait for each other's syncs.
func (s *session) close() error {
	s.unlock()
	if s.journal != nil {
		defer s.journal.Close()
	}
	return s.syncWrites()
}

// getStatePath returns the path of an internal state file. It cannot collide with a
// journal, because session names never start with a dot.
func (s *session) getStatePath(name string) string { return filepath.Join(".state", s.name, name) }

// getKeyedStatePath returns the path of the state file for an agent id or a dispatch id.
func (s *session) getKeyedStatePath(directory, id string) string {
	return s.getStatePath(fmt.Sprintf("%s/%016x", directory, hashID(id)))
}

func (s *session) writeState(directory, id, text string) error {
	if err := s.runs.MkdirAll(s.getStatePath(directory), privateDirectoryMode); err != nil {
		return err
	}
	name := s.getKeyedStatePath(directory, id)
	s.unsyncedFiles = append(s.unsyncedFiles, name)
	return s.runs.WriteFile(name, []byte(text), privateFileMode)
}

func (s *session) openJournal(flags int) error {
	file, err := s.runs.OpenFile(s.name+".jsonl", os.O_RDWR|os.O_APPEND|flags, privateFileMode)
	if err != nil {
		return err
	}
	s.journal = file
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if s.size = info.Size(); s.size == 0 {
		return nil
	}
	if err := s.checkOrigin(); err != nil {
		return err
	}
	return s.loadIndex()
}

// checkOrigin rejects a self-reported record in a journal whose origin is hooks.
func (s *session) checkOrigin() error {
	if s.header.getText("origin") == OriginHooks {
		return nil
	}
	line, err := s.readLineAt(0)
	if value(textfile.Decode(line)).asObject().getText("origin") == OriginHooks {
		return fmt.Errorf("the origin of %s.jsonl is %s; a %s record needs a different session_id", s.name, OriginHooks, OriginSelfReported)
	}
	return err
}

// appendRecords appends records in one write, after the header if the journal is empty.
func (s *session) appendRecords(records ...object) error {
	if s.journal == nil {
		if err := s.openJournal(os.O_CREATE); err != nil {
			return err
		}
	}
	if s.size == 0 {
		records, s.created = append([]object{s.header}, records...), true
	}
	s.unsynced = len(records) > 0 || s.unsynced
	var text []byte
	for _, record := range records {
		s.index = s.index.add(newEntry(record, s.size+int64(len(text))))
		text = append(append(text, record.encode()...), '\n')
	}
	s.size += int64(len(text))
	return appendOrRollBack(s.journal, text)
}

// repairLastLine handles a last line without a newline. A complete record gets its
// newline. A partial record from a killed writer is moved to the state file "torn",
// so that it cannot corrupt the next record.
func (s *session) repairLastLine(tail []byte) error {
	if _, err := ParsePayload(tail); err == nil || len(bytes.TrimSpace(tail)) == 0 {
		s.size++
		return appendOrRollBack(s.journal, []byte("\n"))
	}
	if err := appendFile(s.runs, s.getStatePath("torn"), append(tail, '\n')); err != nil {
		return err
	}
	if err := syncFile(s.runs, s.getStatePath("torn")); err != nil {
		return err
	}
	s.warn("an unfinished last line was moved from the journal to " + filepath.Join(s.runs.Name(), s.getStatePath("torn")))
	s.size -= int64(len(tail))
	// Windows cannot truncate through a handle opened with O_APPEND.
	return os.Truncate(s.journal.Name(), s.size)
}

// makeUniqueID returns id, with a numeric suffix if the journal already contains it.
func (s *session) makeUniqueID(id string) string {
	candidate := id
	for n := s.index.len(); s.index.findLast(idField, candidate) >= 0; n++ {
		candidate = fmt.Sprintf("%s#%d", id, n)
	}
	return candidate
}

// findRecord returns the last record with that id (field is idField) or the report
// of that dispatch (field is terminalField). It returns nil if there is none.
func (s *session) findRecord(field int, id string) (object, error) {
	i := s.index.findLast(field, id)
	if i < 0 {
		return nil, nil
	}
	return s.readRecordAt(i)
}

func (s *session) readRecordAt(i int) (object, error) {
	line, err := s.readLineAt(s.index.getOffset(i))
	return value(line).asObject(), err
}
