package markdown

import (
	"bytes"
	"iter"
	"slices"

	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"gitnova/internal/varint"
)

type blockKind uint8

const (
	paragraphBlock blockKind = iota
	headingBlock
	cellBlock
	htmlBlock
	// A codeBlock is all or part of a code block, including the markers of its containers.
	codeBlock
	// A tabBlock is the first line of a content tab.
	tabBlock
)

// A block is a leaf block: one that contains no other block.
type block struct {
	kind blockKind
	// source is the text from the block's first byte to its last, and start is its offset in the document.
	source []byte
	start  int
	// runs encodes the ranges of source that are content, as opposed to indentation and container markers.
	// It is empty if all of source is.
	runs string
}

// iterateRuns yields each range of adjacent lines. Offsets are relative to b.source.
func (b block) iterateRuns(yield func(text.Segment) bool) {
	if b.runs == "" {
		yield(text.NewSegment(0, len(b.source)))
	}
	for d, stop := (varint.Decoder{Rest: b.runs}), 0; d.Rest != ""; {
		start := stop + d.ReadInt()
		stop = start + d.ReadInt()
		if !yield(text.NewSegmentPadding(start, stop, d.ReadInt())) {
			return
		}
	}
}

// appendLines appends a segment for each line of content. Offsets are relative to b.source.
func (b block) appendLines(lines []text.Segment) []text.Segment {
	lines = slices.Grow(lines, 1+bytes.Count(b.source, []byte{'\n'}))
	for run := range b.iterateRuns {
		for line := range bytes.Lines(b.source[run.Start:run.Stop]) {
			lines = append(lines, text.NewSegmentPadding(run.Start, run.Start+len(line), run.Padding))
			run.Start, run.Padding = run.Start+len(line), 0
		}
	}
	return lines
}

// getContent returns b.source without indentation and container markers.
func (b block) getContent() (content []byte) {
	if b.runs == "" {
		return b.source
	}
	for run := range b.iterateRuns {
		content = append(content, run.Bytes(b.source)...)
	}
	return content
}

// A blockList is the result of the block pass. It takes a few bytes for each block.
type blockList struct {
	source  []byte
	encoded []byte
	// definitions maps each normalized reference label to its destination in source.
	definitions map[string]Span
	// removedLines maps the offset of a long paragraph to the offset and length of each
	// line that was removed after its first keptLineCount.
	removedLines map[int][]byte
	// lastStart is the offset of the last block, to which the next one is relative.
	lastStart int
	// runs is a buffer for add.
	runs []byte
}

const keptLineCount = maxTableLines + 1

// add appends the block whose content is lines. The lines must be in ascending order.
func (l *blockList) add(kind blockKind, lines ...text.Segment) {
	if len(lines) == 0 {
		return
	}
	start, run := lines[0].Start, lines[0]
	previousStop := start
	l.runs = l.runs[:0]
	endRun := func() {
		l.runs = varint.AppendInts(l.runs, run.Start-previousStop, run.Stop-run.Start, run.Padding)
		previousStop = run.Stop
	}
	addLine := func(line text.Segment) {
		if line.Start == run.Stop && line.Padding == 0 {
			run.Stop = line.Stop
		} else {
			endRun()
			run = line
		}
	}
	for i, line := range lines[1:] {
		if addLine(line); i+2 == keptLineCount {
			for d := (varint.Decoder{Rest: util.BytesToReadOnlyString(l.removedLines[start])}); d.Rest != ""; {
				offset := d.ReadInt()
				addLine(text.NewSegment(offset, offset+d.ReadInt()))
			}
			delete(l.removedLines, start)
		}
	}
	if len(l.runs) > 0 || run.Padding > 0 {
		endRun()
	}
	l.encoded = varint.AppendString(varint.AppendInts(l.encoded, int(kind), start-l.lastStart, run.Stop-start), l.runs)
	l.lastStart = start
}

// iterateBlocks yields the blocks in document order.
func (l *blockList) iterateBlocks() iter.Seq[block] {
	return func(yield func(block) bool) {
		var b block
		for d := (varint.Decoder{Rest: util.BytesToReadOnlyString(l.encoded)}); d.Rest != ""; {
			b.kind, b.start = blockKind(d.ReadInt()), b.start+d.ReadInt()
			b.source, b.runs = l.source[b.start:b.start+d.ReadInt()], d.ReadString()
			if !yield(b) {
				return
			}
		}
	}
}
