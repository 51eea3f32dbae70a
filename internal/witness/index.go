package witness

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"

	"gitnova/internal/cachefile"
)

// A journalIndex has one entry for each line of a journal, so that the recorder can
// look up ids without parsing the journal. It is only a cache: each process appends
// entries for new lines, and rebuilds an index that does not match the journal.
type journalIndex []byte

// An entry has three 64-bit fields, at these byte offsets.
const (
	// idField is the hash of the record's id.
	idField = 0
	// terminalField is the hash of a report's dispatch id, or dispatchMarker for a dispatch.
	terminalField = 8
	offsetField   = 16
	entrySize     = 24

	dispatchMarker = 1
)

var byteOrder = binary.LittleEndian

func hashID(id string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // never fails
	return hash.Sum64()
}

func newEntry(record object, offset int64) []byte {
	entry := make([]byte, entrySize)
	byteOrder.PutUint64(entry[idField:], hashID(record.getText("id")))
	switch record.getText("kind") {
	case kindDispatch:
		byteOrder.PutUint64(entry[terminalField:], dispatchMarker)
	case kindReport:
		byteOrder.PutUint64(entry[terminalField:], hashID(record.getText("dispatch")))
	}
	byteOrder.PutUint64(entry[offsetField:], uint64(offset))
	return entry
}

func (x journalIndex) add(entry []byte) journalIndex { return append(x, entry...) }
func (x journalIndex) len() int                      { return len(x) / entrySize }
func (x journalIndex) getField(i, field int) uint64  { return byteOrder.Uint64(x[i*entrySize+field:]) }
func (x journalIndex) getOffset(i int) int64         { return int64(x.getField(i, offsetField)) }

// findLast returns the index of the last entry whose field is the hash of id, or -1.
func (x journalIndex) findLast(field int, id string) int {
	hash, i := hashID(id), x.len()-1
	for i >= 0 && x.getField(i, field) != hash {
		i--
	}
	return i
}

// listOpenDispatches returns the entry indexes of the dispatches that have no report.
func (x journalIndex) listOpenDispatches() []int {
	ended := make(map[uint64]struct{}, x.len()/2)
	for i := range x.len() {
		if terminal := x.getField(i, terminalField); terminal > dispatchMarker {
			ended[terminal] = struct{}{}
		}
	}
	var open []int
	for i := range x.len() {
		if x.getField(i, terminalField) != dispatchMarker {
			continue
		}
		if _, ok := ended[x.getField(i, idField)]; !ok {
			open = append(open, i)
			ended[x.getField(i, idField)] = struct{}{} // list a duplicate id only once
		}
	}
	return open
}

// loadIndex reads the cached index and extends it to the end of the journal. Only
// the new entries are written back.
func (s *session) loadIndex() error {
	cache := cachefile.File{Root: s.runs, Path: s.getStatePath("index"), Key: "witness-index/1", Perm: privateFileMode}
	var offset int64
	s.index, offset = s.validateStoredIndex(cache.Load())
	storedSize := len(s.index)
	if err := s.indexLinesFrom(offset); err != nil || len(s.index) == storedSize {
		return err
	}
	// Write errors are ignored: the next process rebuilds the index.
	if storedSize == 0 {
		_ = cache.Replace(s.index)
	} else {
		_ = cache.Append(s.index[storedSize:])
	}
	return nil
}

// validateStoredIndex returns x and the offset of the first journal line after its
// entries. It returns nil and 0 if the last entry does not match its line.
func (s *session) validateStoredIndex(x journalIndex) (journalIndex, int64) {
	if len(x) == 0 || len(x)%entrySize != 0 {
		return nil, 0
	}
	offset := x.getOffset(x.len() - 1)
	line, _ := s.readLineAt(offset)
	if !bytes.HasSuffix(line, []byte("\n")) || !bytes.HasSuffix(x, newEntry(value(line).asObject(), offset)) {
		return nil, 0
	}
	return x, offset + int64(len(line))
}

func (s *session) indexLinesFrom(offset int64) error {
	var p parser
	for lines := s.newReaderAt(offset); offset < s.size; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			if err := s.repairLastLine(line); err != nil {
				return err
			}
			return s.indexLinesFrom(offset)
		} else if err != nil {
			return err
		}
		record, _ := p.parse(line) // a malformed line gets an entry too; Validate reports it
		s.index = s.index.add(newEntry(record, offset))
		offset += int64(len(line))
	}
	return nil
}

func (s *session) newReaderAt(offset int64) *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(s.journal, offset, max(s.size-offset, 0)))
}

func (s *session) readLineAt(offset int64) ([]byte, error) {
	line, err := s.newReaderAt(offset).ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}
