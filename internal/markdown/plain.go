package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// The methods in this file read the lines whose meaning is evident from their first
// bytes, without goldmark. Those are most lines of most files.

// skipToFence skips the lines of fenced code before the next one that may close it.
func (p *blockPass) skipToFence(reader text.Reader, fenceChar byte) {
	_, line := reader.Position()
	rest := p.source[line.Start:]
	if end := bytes.Index(rest, []byte{fenceChar, fenceChar, fenceChar}); end >= 0 {
		rest = rest[:end]
	}
	if length := 1 + bytes.LastIndexByte(rest, '\n'); length > 0 {
		p.add(codeBlock, text.NewSegment(line.Start, line.Start+length))
		seekLine(reader, line.Start+length)
	}
}

// readPlainBlocks reads the following top-level blocks while each has its plainest form.
// No block may be open.
func (p *blockPass) readPlainBlocks(reader text.Reader) {
	_, first := reader.Position()
	offset := first.Start
	for previous := -1; previous < offset && offset < len(p.source); {
		switch previous = offset; p.source[offset] {
		case '\n':
			offset++
		case '#':
			offset = p.readPlainHeading(offset)
		case '[':
			offset = p.readPlainDefinitions(offset)
		default:
			if offset = p.readPlainFence(offset); offset == previous {
				offset = p.readPlainParagraph(offset)
			}
		}
	}
	if offset > first.Start {
		seekLine(reader, offset)
	}
}

// The next four methods return the offset after the block that starts at start. They
// return start if the block is not plain, or if the line after it could change its meaning.

func (p *blockPass) readPlainHeading(start int) int {
	line := p.getLine(start)
	title, found := findPlainHeading(line)
	if !found {
		return start
	}
	p.add(headingBlock, text.NewSegment(start+title.Start, start+title.End))
	return start + len(line)
}

func (p *blockPass) readPlainFence(start int) int {
	line := p.getLine(start)
	if !isPlainFence(line) {
		return start
	}
	codeStart := start + len(line)
	end := codeStart + bytes.Index(p.source[codeStart:], []byte(plainFence))
	if end <= codeStart || !bytes.HasPrefix(p.source[end-1:], []byte("\n"+plainFence+"\n")) {
		return start
	}
	p.add(codeBlock, text.NewSegment(codeStart, end))
	return end + len(plainFence+"\n")
}

func (p *blockPass) readPlainDefinitions(start int) int {
	end := start
	for _, destination, found := findPlainDefinition(p.source[end:]); found; _, destination, found = findPlainDefinition(p.source[end:]) {
		end += destination.End + 1
	}
	if next := p.getLine(end); !endsParagraph(next) && (!isPlainLine(next, false) || next[0] == '"' || next[0] == '(') {
		return start // it may be a title
	}
	for start < end {
		label, destination, _ := findPlainDefinition(p.source[start:])
		p.addDefinition(label, Span{start + destination.Start, start + destination.End})
		start += destination.End + 1
	}
	return end
}

// readPlainParagraph also reads a list item that has no other content than the paragraph.
func (p *blockPass) readPlainParagraph(start int) int {
	line := p.getLine(start)
	markerLength := measureListMarker(line)
	if !isPlainLine(line[markerLength:], false) {
		return start
	}
	end := start + len(line)
	p.lines = append(p.lines[:0], text.NewSegment(start+markerLength, end))
	for line = p.getLine(end); p.continuesParagraph(util.TrimLeftSpace(line)); line = p.getLine(end) {
		if last, indent := &p.lines[len(p.lines)-1], util.TrimLeftSpaceLength(line); indent == 0 {
			last.Stop += len(line)
		} else {
			p.lines = append(p.lines, text.NewSegment(end+indent, end+len(line)))
		}
		end += len(line)
	}
	isItem := markerLength > 0
	startsItem := measureListMarker(line) > 0 && isPlainLine(line[measureListMarker(line):], false) && (isItem || line[1] == ' ')
	if rest := bytes.TrimLeft(p.source[end:], "\n"); !startsItem && !endsParagraph(line) || isItem && len(rest) > 0 && rest[0] <= ' ' {
		return start
	}
	p.lines[len(p.lines)-1] = p.lines[len(p.lines)-1].TrimRightSpace(p.source)
	p.add(paragraphBlock, p.lines...)
	return end
}

// getLine returns the rest of the line from offset, with its newline.
func (p *blockPass) getLine(offset int) []byte {
	rest := p.source[offset:]
	if length := 1 + bytes.IndexByte(rest, '\n'); length > 0 {
		return rest[:length]
	}
	return rest
}

const plainFence = "```"

// isPlainFence reports whether line opens a code block with exactly three backticks.
func isPlainFence(line []byte) bool {
	info, found := bytes.CutPrefix(line, []byte(plainFence))
	return found && bytes.IndexByte(info, '`') < 0
}

// endsParagraph returns true only if line is empty, a heading or a fence.
func endsParagraph(line []byte) bool {
	_, isHeading := findPlainHeading(line)
	return isHeading || len(line) == 0 || line[0] == '\n' || isPlainFence(line)
}

// measureListMarker returns the length of the "- ", "* " or "1. " that starts line, or 0.
func measureListMarker(line []byte) int {
	switch {
	case len(line) > 2 && (line[0] == '-' || line[0] == '*') && line[1] == ' ':
		return 2
	case len(line) > 3 && util.IsNumeric(line[0]) && line[1] == '.' && line[2] == ' ':
		return 3
	}
	return 0
}

// findPlainHeading returns the range of the text in "## text\n".
func findPlainHeading(line []byte) (title Span, found bool) {
	const maxLevel = 6
	level, end := 0, len(line)-1
	for level < end && line[level] == '#' {
		level++
	}
	title = Span{level + 1, end}
	return title, 0 < level && level <= maxLevel && title.Start < end && line[level] == ' ' && line[end] == '\n' &&
		line[title.Start] > ' ' && line[end-1] > ' ' && line[end-1] != '#'
}

// findPlainDefinition returns the label and the range of the destination in a text that starts with "[label]: destination\n".
func findPlainDefinition(text []byte) (label []byte, destination Span, found bool) {
	if len(text) < 2 || text[0] != '[' || text[1] <= ' ' || text[1] == '^' {
		return nil, destination, false
	}
	labelEnd := 1 + slices.IndexFunc(text[1:], func(c byte) bool { return c == '[' || c == ']' || c == '\\' || c == '\n' })
	start := labelEnd + len("]: ")
	if labelEnd < 2 || !bytes.HasPrefix(text[labelEnd:], []byte("]: ")) {
		return nil, destination, false
	}
	length := slices.IndexFunc(text[start:], func(c byte) bool { return c <= ' ' || c == '<' || c == '(' || c == ')' })
	return text[1:labelEnd], Span{start, start + length}, length > 0 && text[start+length] == '\n'
}

// continueParagraph appends each following plain line to paragraph, which may be in any
// containers: a line that does not continue them is a lazy continuation.
func (p *blockPass) continueParagraph(reader text.Reader, paragraph *ast.Paragraph) {
	for len(paragraph.Source()) != maxTableLines { // tableSplitter must see that line
		p.compactParagraph(paragraph)
		_, line := reader.PeekLine()
		if line = line.TrimLeftSpace(p.source); !p.continuesParagraph(p.source[min(line.Start, line.Stop):line.Stop]) {
			return
		}
		paragraph.AppendSource(line)
		reader.AdvanceLine()
	}
}

// continuesParagraph also accepts ": definition", which only Python-Markdown parses as a container.
func (p *blockPass) continuesParagraph(line []byte) bool {
	definition, isDefinition := bytes.CutPrefix(line, []byte(": "))
	if isDefinition && p.syntax&PythonMarkdown == 0 {
		line = definition
	}
	return isPlainLine(line, true)
}

// isPlainLine returns true only if line is paragraph text in every dialect.
func isPlainLine(line []byte, isContinuation bool) bool {
	const maxMarkers = 2 // three may be a fence or a thematic break
	for i, c := range line[:min(len(line), maxMarkers+1)] {
		if c != '*' && c != '_' && c != '`' {
			// A bracket may start a reference definition, which cannot interrupt a paragraph, or a footnote.
			return 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80 || c == '(' || c == '"' || c == '{' ||
				c == '[' && isContinuation && !bytes.HasPrefix(line[i:], []byte("[^"))
		}
	}
	return false
}

// seekLine moves reader to offset, which is the start of a line or the end of the source.
func seekLine(reader text.Reader, offset int) {
	number, _ := reader.Position()
	reader.SetPosition(number, text.NewSegment(offset, offset))
	reader.AdvanceLine()
}
