package witness

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
)

// A FindingList stores findings compactly. A two-byte line can produce a
// finding, so a slice of Finding would be many times the size of the journal.
type FindingList struct {
	// encoded has two varints for each finding that was added in line order: the
	// difference from the previous line number, and an index into messages.
	encoded  []byte
	lastLine int
	// messages holds each distinct finding once, with Line set to 0.
	messages       []Finding
	messageIndexes map[Finding]int
	// deferred holds the findings that were added after one on a later line.
	deferred []Finding
	count    int
}

func (l *FindingList) add(finding Finding) {
	l.count++
	if finding.Line < l.lastLine {
		l.deferred = append(l.deferred, finding)
		return
	}
	l.encoded = binary.AppendUvarint(l.encoded, uint64(finding.Line-l.lastLine))
	l.lastLine, finding.Line = finding.Line, 0
	index, exists := l.messageIndexes[finding]
	if !exists {
		if l.messageIndexes == nil {
			l.messageIndexes = map[Finding]int{}
		}
		index = len(l.messages)
		l.messages, l.messageIndexes[finding] = append(l.messages, finding), index
	}
	l.encoded = binary.AppendUvarint(l.encoded, uint64(index))
}

// Len returns the number of findings.
func (l *FindingList) Len() int { return l.count }

// All yields the findings, stably sorted by line.
func (l *FindingList) All() iter.Seq[Finding] {
	slices.SortStableFunc(l.deferred, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return func(yield func(Finding) bool) {
		// Each deferred finding precedes lastLine, so none remains after the loop.
		deferred, line := l.deferred, 0
		for encoded := l.encoded; len(encoded) > 0; {
			lineDelta, deltaSize := binary.Uvarint(encoded)
			index, indexSize := binary.Uvarint(encoded[deltaSize:])
			encoded, line = encoded[deltaSize+indexSize:], line+int(lineDelta)
			for ; len(deferred) > 0 && deferred[0].Line < line; deferred = deferred[1:] {
				if !yield(deferred[0]) {
					return
				}
			}
			finding := l.messages[index]
			finding.Line = line
			if !yield(finding) {
				return
			}
		}
	}
}
