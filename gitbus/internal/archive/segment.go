package archive

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/parallel"
	"gitnova/internal/progress"
	"gitnova/internal/ranking"
	"gitnova/internal/varint"
)

// A segment indexes the notes that the tree toTree adds to the tree fromTree.
type segment struct {
	fromTree, toTree string
	// records has one item for each document. That of an omitted file is empty.
	records table
	// order has the other documents, newest first, each as a uint32.
	order []byte
	terms termTable
}

// A record is a note's Unix time as an int64, and then its fields.
type record []byte

const timeBytes = 8

// A Field selects one value of an indexed note.
type Field int

// The fields, in the order of a record. Each Re value follows as another field.
const (
	fieldPath Field = iota
	fieldID
	FieldFrom
	FieldTo
	FieldCc
	fieldBlobID
	fieldFirstRe
)

// encodeRecord returns nil for a file that does not parse, and for a close note.
func encodeRecord(note *store.ParsedNote, blobID git.ID) record {
	if note.Unreadable != "" || format.IsCloseNote(&note.Header) {
		return nil
	}
	data := binary.LittleEndian.AppendUint64(nil, uint64(note.At.Unix()))
	return varint.AppendFields(varint.AppendFields(data, note.Path, note.ID, note.From, note.To, note.Cc, blobID.String()), note.Re...)
}

// skipFields returns the fields from field on.
func (r record) skipFields(field Field) []byte {
	rest := r[timeBytes:]
	for range field {
		_, rest, _ = varint.CutField(rest)
	}
	return rest
}

func (r record) getField(field Field) []byte {
	value, _, _ := varint.CutField(r.skipFields(field))
	return value
}

func (r record) getUnixTime() int64 { return int64(binary.LittleEndian.Uint64(r)) }

func (r record) getPosition() Position {
	return Position{UnixTime: r.getUnixTime(), Path: string(r.getField(fieldPath))}
}

func (s *segment) countDocuments() int { return s.records.countItems() }

// decodeOrder returns order, with firstDocument added to each number.
func (s *segment) decodeOrder(firstDocument int32) []int32 {
	documents := make([]int32, len(s.order)/4)
	for i := range documents {
		documents[i] = firstDocument + int32(binary.LittleEndian.Uint32(s.order[4*i:]))
	}
	return documents
}

func (s *segment) encode() []byte {
	return varint.AppendFields(nil, []byte(s.fromTree), []byte(s.toTree), s.records.ends, s.records.data, s.order)
}

func decodeSegment(data []byte) (s segment, found bool) {
	var fromTree, toTree []byte
	_, found = varint.CutFields(data, &fromTree, &toTree, &s.records.ends, &s.records.data, &s.order)
	s.fromTree, s.toTree = string(fromTree), string(toTree)
	return s, found
}

// A segmentWorker is the state of one goroutine of analyzeNotes.
type segmentWorker struct {
	analyzer ranking.Analyzer
	postings postingsBuilder
	err      error
}

// buildSegment indexes the notes at entries. It has terms only if needsTerms is set.
func buildSegment(revision store.Revision, entries []git.Entry, fromTree, toTree string, needsTerms bool) (s segment, err error) {
	s.fromTree, s.toTree = fromTree, toTree
	records := make([]record, len(entries))
	if needsTerms {
		s.terms, err = analyzeNotes(revision.View, entries, records)
	} else {
		var summaries []store.Summary
		summaries, err = revision.ReadSummaries(entries)
		for i := range summaries {
			records[i] = encodeRecord(&summaries[i].ParsedNote, entries[i].ID)
		}
	}
	s.setRecords(records)
	return s, err
}

// analyzeNotes returns the terms of the notes at entries, and stores their records in records.
func analyzeNotes(view *store.View, entries []git.Entry, records []record) (termTable, error) {
	task := progress.Start(view.Ctx, "Indexing notes", len(entries))
	defer task.End()
	lengths := make([]int, len(entries))
	workers := parallel.Workers(len(entries), func() *segmentWorker { return &segmentWorker{postings: postingsBuilder{}} }, func(w *segmentWorker, i int) {
		if task.Add(1); w.err == nil {
			w.err = view.Ctx.Err()
		}
		if w.err != nil {
			return
		}
		note, body, err := view.ReadNote(entries[i])
		if w.err, records[i] = err, encodeRecord(&note, entries[i].ID); records[i] != nil {
			lengths[i] = w.analyzer.AnalyzeDocument([]byte(note.Subject), body, func(key []byte, weight int) { w.postings.add(key, i, weight) })
		}
	})
	var builders []postingsBuilder
	for _, worker := range workers {
		if worker != nil && worker.err != nil {
			return termTable{}, worker.err
		} else if worker != nil {
			builders = append(builders, worker.postings)
		}
	}
	return buildTermTable(builders, lengths), nil
}

func (s *segment) setRecords(records []record) {
	var order []int
	positions := make([]Position, len(records))
	for i, record := range records {
		if s.records.appendItem(record); record != nil {
			order, positions[i] = append(order, i), record.getPosition()
		}
	}
	slices.SortFunc(order, func(a, b int) int { return positions[a].compare(positions[b]) })
	for _, document := range order {
		s.order = binary.LittleEndian.AppendUint32(s.order, uint32(document))
	}
}

// A Position is the sort key of a note. It stays valid when notes are added.
type Position struct {
	UnixTime int64
	Path     string
}

func (p Position) compare(other Position) int {
	return cmp.Or(cmp.Compare(other.UnixTime, p.UnixTime), strings.Compare(other.Path, p.Path))
}
