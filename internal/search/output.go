package search

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
)

// maxOutputBytes bounds the output of one stage.
const maxOutputBytes = 64 << 20

// A printer accumulates the output of one stage.
type printer struct {
	*stage
	ctx    context.Context
	output []byte
	// prefix is the name of the current input, or "" if it is not printed.
	prefix string
	data   []byte
	// printedEnd is the offset after the last printed line of the input, or -1.
	printedEnd int
	// lineNumber is the number of the line that starts at numberedOffset.
	lineNumber, numberedOffset int
	hasPrinted                 bool
}

func findLineStart(data []byte, offset int) int { return bytes.LastIndexByte(data[:offset], '\n') + 1 }

// findLineEnd returns the offset of the line's terminator, or len(data).
func findLineEnd(data []byte, offset int) int {
	if index := bytes.IndexByte(data[offset:], '\n'); index >= 0 {
		return offset + index
	}
	return len(data)
}

// scanLines calls visit with the byte range of each selected line, until it returns false.
func (p *printer) scanLines(c *content, visit func(start, end int) (bool, error)) error {
	if !p.invert && !p.matcher.prefilter.mayMatch(c) {
		return nil
	}
	findCandidate := p.matcher.prefilter.newScanner(c)
	for start, selectedCount := 0, 0; start < len(c.data) && selectedCount != p.maxCount; {
		candidate := findCandidate(start)
		if !p.invert {
			if candidate == len(c.data) {
				break
			}
			start = findLineStart(c.data, candidate)
		}
		end, isMatch, err := findLineEnd(c.data, start), false, p.ctx.Err()
		if candidate <= end && err == nil {
			isMatch, err = p.matcher.matchLine(p.ctx, c.data[start:end])
		}
		if err != nil {
			return err
		}
		if isMatch != p.invert && !c.excludedOffsets[start] {
			if proceed, err := visit(start, end); !proceed || err != nil {
				return err
			}
			selectedCount++
		}
		start = end + 1
	}
	return nil
}

// printInput appends the output for one input. If isQuiet, it prints no matching lines.
func (p *printer) printInput(c *content, name string, showsName, isQuiet bool) error {
	p.data, p.prefix, p.printedEnd, p.lineNumber, p.numberedOffset = c.data, "", -1, 1, 0
	if showsName {
		p.prefix = name
	}
	count, printsLines := 0, p.mode == modeLines && !isQuiet
	err := p.scanLines(c, func(start, end int) (proceed bool, err error) {
		if p.onlyMatching {
			err = p.matcher.visitMatches(p.ctx, c.data[start:end], func(matchStart, matchEnd int) {
				if count++; printsLines {
					p.printLine(start+matchStart, start+matchEnd, ':')
				}
			})
		} else if count++; printsLines {
			p.printContext(c, start)
			p.printLine(start, end, ':')
		}
		if !printsLines {
			return p.mode == modeCount || p.mode == modeCountMatches, err
		}
		return !p.isComplete() && !p.isOverLimit(), err
	})
	if p.printTrailingContext(c, len(c.data)); p.isOverLimit() {
		return fmt.Errorf("the output exceeds %d MiB", maxOutputBytes>>20)
	}
	switch {
	case p.mode == modeFilesWith && count > 0, p.mode == modeFilesWithout && count == 0:
		p.output = append(append(p.output, name...), '\n')
	case (p.mode == modeCount || p.mode == modeCountMatches) && (count > 0 || !p.isRipgrep):
		if showsName {
			p.output = append(append(p.output, name...), ':')
		}
		p.output = append(strconv.AppendInt(p.output, int64(count), 10), '\n')
	}
	return err
}

func (p *printer) isOverLimit() bool { return len(p.output) > maxOutputBytes }

func (p *printer) isComplete() bool {
	return p.stopsAtFirstOutput && len(bytes.TrimSpace(p.output)) > 0
}

// printTrailingContext prints the lines that follow the last selected line and precede limit.
func (p *printer) printTrailingContext(c *content, limit int) {
	for i := 0; i < p.after && p.printedEnd >= 0 && p.printedEnd < limit; i++ {
		p.printContextLine(c)
	}
}

func (p *printer) printContextLine(c *content) {
	if end := findLineEnd(c.data, p.printedEnd); c.excludedOffsets[p.printedEnd] {
		p.printedEnd = end + 1
	} else {
		p.printLine(p.printedEnd, end, '-')
	}
}

// printContext prints the context lines and the separator that precede the selected line at start.
func (p *printer) printContext(c *content, start int) {
	if !p.hasContext() {
		return
	}
	p.printTrailingContext(c, start)
	first := start
	for i := 0; i < p.before && first > max(p.printedEnd, 0); i++ {
		first = findLineStart(c.data, first-1)
	}
	if p.hasPrinted && first != p.printedEnd {
		p.output = append(p.output, "--\n"...)
	}
	for p.printedEnd = first; p.printedEnd < start; {
		p.printContextLine(c)
	}
}

func (p *printer) printLine(start, end int, separator byte) {
	if p.printedEnd, p.hasPrinted = end+1, true; p.isOverLimit() {
		return
	}
	if p.prefix != "" {
		p.output = append(append(p.output, p.prefix...), separator)
	}
	if p.lineNumbers {
		p.lineNumber, p.numberedOffset = p.lineNumber+bytes.Count(p.data[p.numberedOffset:start], []byte("\n")), start
		p.output = append(strconv.AppendInt(p.output, int64(p.lineNumber), 10), separator)
	}
	if p.byteOffsets {
		p.output = append(strconv.AppendInt(p.output, int64(start), 10), separator)
	}
	p.output = append(append(p.output, p.data[start:end]...), '\n')
}
