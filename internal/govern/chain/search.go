package chain

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"gitnova/internal/jsonutil"
)

// WalkLines calls visit with each non-blank line of the log at path and its 1-based
// position. It verifies nothing. A line is valid only during its visit.
func WalkLines(ctx context.Context, path string, visit func(position int, line []byte)) error {
	snapshot, err := OpenSnapshot(ctx, path, "")
	if err != nil {
		return err
	}
	defer snapshot.Close()
	in := lineReader{in: bufio.NewReaderSize(snapshot.Log, maxLineBytes)}
	for position := 0; err == nil; {
		var line []byte
		if line, err = in.readLine(); len(line) > 0 {
			position++
			visit(position, line)
		}
		if err == nil {
			err = ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// ParseEntry decodes one line of a log.
func ParseEntry(line []byte) (*Entry, error) {
	var entry Entry
	return &entry, jsonutil.DecodeObject(line, &entry)
}

// A Trace is a decision's receipt and its outcome. Each is nil if the log lacks it.
type Trace struct {
	Receipt *Entry `json:"receipt"`
	Outcome *Entry `json:"outcome"`
}

// FindTrace checks the log, and returns the decision with the receipt id and its outcome.
func (l *Log) FindTrace(ctx context.Context, id string) (trace Trace, err error) {
	if _, wellFormed := parseID(id); !wellFormed {
		return trace, nil
	}
	if err := l.Check(); err != nil {
		return trace, err
	}
	idBytes := []byte(id)
	err = WalkLines(ctx, l.config.Path, func(_ int, line []byte) {
		if !bytes.Contains(line, idBytes) {
			return
		}
		switch entry, err := ParseEntry(line); {
		case err != nil:
		case entry.IsOutcome() && entry.DecisionID == id:
			trace.Outcome = entry
		case !entry.IsOutcome() && entry.ID == id:
			trace.Receipt = entry
		}
	})
	return trace, err
}

// A Status describes the end of a log and its writer's key.
type Status struct {
	KeyID      *string `json:"key_id"`
	EntryCount int     `json:"receipt_count"`
	Head       *string `json:"head_receipt_id"`
}

// GetStatus fails if the log accepts no append.
func (l *Log) GetStatus() (status Status, err error) {
	if l.config.Key != nil {
		status.KeyID = &l.config.Key.ID
	}
	err = l.withLocks(func() error {
		if err := l.refresh(); err != nil {
			return err
		}
		if status.EntryCount = l.checked.count; status.EntryCount > 0 {
			status.Head = new(l.checked.head)
		}
		return nil
	})
	return status, err
}
