package chain

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"gitnova/internal/safefile"
	"gitnova/internal/textfile"
)

// A Truncation describes a torn last line that Repair moved out of a file.
type Truncation struct {
	Path, BackupPath string
	Bytes            int
}

// isTorn reports whether tail is what a crash leaves: a prefix of a record, or the
// zeros of an unwritten block. Other corruption may hide whole entries.
func isTorn(tail []byte) bool {
	tail = bytes.TrimSpace(textfile.TrimBOM(tail))
	written := bytes.TrimRight(tail, "\x00")
	if len(written) < len(tail) && (len(written) == 0 || jsontext.Value(written).IsValid()) {
		return true
	}
	_, err := jsontext.NewDecoder(bytes.NewReader(written)).ReadValue()
	return errors.Is(err, io.ErrUnexpectedEOF) && written[0] == '{'
}

// FindTornTail returns the torn last line of text, or nil.
func FindTornTail(text []byte) []byte {
	tail := text[bytes.LastIndexByte(text, '\n')+1:]
	if len(tail) >= maxLineBytes || !isTorn(tail) {
		return nil
	}
	return tail
}

// Repair moves a torn last line of the log or the anchor to FILE.torn. Such a line
// was never acknowledged to a caller. Repair changes nothing unless the remainder
// passes verification, so it cannot drop an anchored entry.
func (l *Log) Repair() (truncations []Truncation, err error) {
	err = l.withLocks(func() error {
		defer l.closeFiles()
		if l.log, err = openFile(l.config.Path, 0, false); err != nil {
			return err
		}
		if l.anchor, err = openFile(l.config.AnchorPath, 0, false); err != nil && l.config.AnchorPath != "" {
			if !errors.Is(err, fs.ErrNotExist) {
				return err
			} else if l.log.fingerprint.size > 0 {
				return ErrAnchorMissing
			}
		}
		truncations, err = l.truncateTornLines()
		return err
	})
	return truncations, err
}

func (l *Log) truncateTornLines() (truncations []Truncation, err error) {
	files := [2]*file{l.log, l.anchor}
	var tails [2][]byte
	var intactReaders [2]io.Reader
	for i, f := range files {
		if f == nil {
			continue
		}
		if tails[i], err = f.readTornTail(); err != nil {
			return nil, err
		}
		intactReaders[i] = io.LimitReader(f.newReader(), f.fingerprint.size-int64(len(tails[i])))
	}
	report, err := Verify(context.Background(), intactReaders[0], intactReaders[1], Trust{})
	if err != nil {
		return nil, err
	}
	if !report.OK() {
		return nil, &VerificationError{report.FormatSummary()}
	}
	for i, f := range files {
		if len(tails[i]) == 0 {
			continue
		}
		truncation, err := f.truncateTail(tails[i])
		if err != nil {
			return truncations, err
		}
		truncations = append(truncations, truncation)
	}
	return truncations, nil
}

func (f *file) readTornTail() ([]byte, error) {
	tail := make([]byte, min(f.fingerprint.size, maxLineBytes))
	if _, err := f.handle.ReadAt(tail, f.fingerprint.size-int64(len(tail))); err != nil {
		return nil, err
	}
	return FindTornTail(tail), nil
}

func (f *file) truncateTail(tail []byte) (Truncation, error) {
	truncation := Truncation{Path: f.path, BackupPath: f.path + ".torn", Bytes: len(tail)}
	saved, err := os.OpenFile(truncation.BackupPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return truncation, err
	}
	if err := errors.Join(safefile.WriteSyncClose(saved, append(tail, '\n')), safefile.SyncDir(filepath.Dir(f.path))); err != nil {
		return truncation, err
	}
	return truncation, errors.Join(os.Truncate(f.path, f.fingerprint.size-int64(len(tail))), f.handle.Sync())
}
