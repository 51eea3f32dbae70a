// Package markdown reads Markdown as GitHub renders it: CommonMark with tables,
// footnotes and YAML front matter. A Dialect adds the syntax of another renderer.
//
// Goldmark is the parser, but its syntax tree takes over 100 bytes for each byte of
// short blocks, so no whole tree is built. The block pass (blockpass.go) encodes each
// leaf block as soon as it is closed. The inline pass (inlinepass.go) then parses one
// block at a time, and only those that the caller selects.
package markdown

import (
	"bytes"
	"path"
	"strings"

	"gitnova/internal/textfile"
)

// IsFile reports whether name has a Markdown extension, ignoring case.
func IsFile(name string) bool {
	extension := path.Ext(name)
	return strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown")
}

// A Span is the byte range [Start, End) of a text.
type Span struct{ Start, End int }

// A document maps offsets in a text to lines of its file. It is not safe for concurrent use.
type document struct {
	// source is the text after the front matter.
	source []byte
	// firstLine is the file's line number of the first line of source.
	firstLine int
	// checkpoints holds the position of each multiple of checkpointInterval, up to the highest offset requested.
	checkpoints []linePosition
}

const checkpointInterval = 512

// A linePosition is a line's index and start offset in the source.
type linePosition struct{ index, start int }

// newDocument accepts data with any byte order mark and line endings. The result may
// share memory with data.
func newDocument(data []byte) *document {
	text := decodeSource(data)
	_, body := cutFrontMatter(text)
	above := text[:len(text)-len(body)]
	return &document{source: body, firstLine: 1 + bytes.Count(above, []byte{'\n'})}
}

func decodeSource(data []byte) []byte {
	text := textfile.Decode(data)
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	// CommonMark ends a line at a lone CR too, and goldmark does not.
	return bytes.ReplaceAll(text, []byte{'\r'}, []byte{'\n'})
}

// getLineNumber returns the file's line number of source[offset].
func (d *document) getLineNumber(offset int) int {
	line, _ := d.getPosition(offset)
	return line
}

// getPosition returns the file's line number of source[offset], and its byte offset in that line.
func (d *document) getPosition(offset int) (line, column int) {
	if d.checkpoints == nil {
		d.checkpoints = make([]linePosition, 1, 1+len(d.source)/checkpointInterval)
	}
	index := offset / checkpointInterval
	for last := len(d.checkpoints) - 1; last < index; last++ {
		d.checkpoints = append(d.checkpoints, d.findLine(last, (last+1)*checkpointInterval))
	}
	position := d.findLine(index, offset)
	return d.firstLine + position.index, offset - position.start
}

// findLine returns the line of offset, searching from the checkpoint at checkpointIndex.
func (d *document) findLine(checkpointIndex, offset int) linePosition {
	position, start := d.checkpoints[checkpointIndex], checkpointIndex*checkpointInterval
	if count := bytes.Count(d.source[start:offset], []byte{'\n'}); count > 0 {
		return linePosition{position.index + count, start + 1 + bytes.LastIndexByte(d.source[start:offset], '\n')}
	}
	return position
}
