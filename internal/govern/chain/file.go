package chain

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"gitnova/internal/safefile"
)

// A Fingerprint is file metadata that changes when the file is written or replaced.
type Fingerprint struct {
	device, inode     uint64
	size              int64
	modified, changed int64
}

// A file is a log or an anchor, open for appending.
type file struct {
	path   string
	handle *os.File
	// fingerprint is the file's state after the last open or append.
	fingerprint Fingerprint
	watch       *watch
	prefix      *prefixDigest
	// lacksLF is set if the last line is not terminated, as some editors save it.
	lacksLF bool
}

func openFile(path string, flag int, watched bool) (*file, error) {
	handle, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|flag, 0o644)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, handle: handle}
	if watched {
		f.watch = newWatch(path)
	}
	if err := f.inspect(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *file) inspect() (err error) {
	if f.fingerprint, err = ReadFingerprint(f.path); err != nil {
		return err
	}
	opened, err := f.handle.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(f.path); err != nil || !os.SameFile(opened, named) || !opened.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file, or is being replaced", f.path)
	}
	if f.fingerprint.size == 0 {
		return safefile.SyncDir(filepath.Dir(f.path)) // the file may have just been created
	}
	var last [1]byte
	_, err = f.handle.ReadAt(last[:], f.fingerprint.size-1)
	f.lacksLF = last[0] != '\n'
	return err
}

func (f *file) close() {
	if f != nil {
		f.watch.close()
		_ = f.handle.Close() // every write was synced
	}
}

func (f *file) newReader() io.Reader { return io.NewSectionReader(f.handle, 0, f.fingerprint.size) }

func (f *file) isSame(other *file) bool {
	a, errA := f.handle.Stat()
	b, errB := other.handle.Stat()
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// isUnmodified reports whether no other writer has changed the file.
func (f *file) isUnmodified() bool { return !f.watch.hasEvent() && f.matchesFingerprint() }

func (f *file) matchesFingerprint() bool {
	now, err := ReadFingerprint(f.path)
	return err == nil && now == f.fingerprint
}

// append writes and syncs data, or writes nothing on error. f may be nil if data is empty.
func (f *file) append(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if f.lacksLF {
		data = append([]byte{'\n'}, data...)
	}
	before := f.fingerprint
	unlockedWriteErr := fmt.Errorf("%s was written by a program that did not take the log's lock", f.path)
	if !f.matchesFingerprint() {
		return unlockedWriteErr
	}
	_, err := f.handle.Write(data)
	if err == nil {
		f.fingerprint, err = ReadFingerprint(f.path)
	}
	if err == nil {
		err = f.handle.Sync()
	}
	if err != nil {
		return errors.Join(err, os.Truncate(f.path, before.size)) // a full disk leaves no torn line
	}
	if f.fingerprint.inode != before.inode || f.fingerprint.size != before.size+int64(len(data)) {
		return unlockedWriteErr
	}
	f.lacksLF = false
	f.prefix.add(data)
	return nil
}
