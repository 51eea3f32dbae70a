package gitcheck

import (
	"fmt"
	"strings"
)

const ledgerColumns = 4

// An anchor is one row of a ledger: a text fragment that the file home must contain.
type anchor struct {
	line                      int
	fragment, home, given, by string
}

type malformedRow struct {
	line         int
	text, reason string
}

// A ledger is parsed by lines and not as Markdown, in order to report each row
// that a Markdown parser would silently treat as something other than a table row.
type ledger struct {
	anchors   []anchor
	malformed []malformedRow
}

type ledgerLine struct {
	number int
	text   string
	cells  []string
}

func (l ledgerLine) isSeparator() bool {
	for _, cell := range l.cells {
		dashes := strings.TrimSuffix(strings.TrimPrefix(cell, ":"), ":")
		if dashes == "" || strings.Trim(dashes, "-") != "" {
			return false
		}
	}
	return true
}

func (l ledgerLine) looksLikeAnchor() bool {
	return len(l.cells) == ledgerColumns && strings.HasPrefix(l.text, "|")
}

func parseLedger(text string) *ledger {
	l := &ledger{}
	var run []ledgerLine
	var fence ledgerLine
	for i, written := range strings.Split(text, "\n") {
		written = trimQuoteMarkers(written)
		line := ledgerLine{number: i + 1, text: strings.TrimSpace(written)}
		indented := strings.HasPrefix(written, "    ") || strings.HasPrefix(strings.TrimLeft(written, " "), "\t")
		marker := parseFenceMarker(line.text)
		switch {
		case fence.text != "":
			if !indented && marker == line.text && strings.HasPrefix(marker, fence.text) {
				fence = ledgerLine{}
			}
		case marker != "" && !indented:
			fence = ledgerLine{number: line.number, text: marker}
		case strings.Contains(line.text, "|"):
			line.cells = splitCells(line.text)
			if !indented {
				run = append(run, line)
				continue
			}
			if len(run) > 0 && line.looksLikeAnchor() {
				l.parseRows(run)
				run = nil
				l.reject(line, "the row is indented, which makes it code and not an anchor")
			}
		}
		l.parseRows(run)
		run = nil
	}
	l.parseRows(run)
	if fence.text != "" {
		l.reject(fence, "the code fence is never closed, which hides each row below it")
	}
	return l
}

// parseRows parses consecutive lines that contain a pipe.
func (l *ledger) parseRows(run []ledgerLine) {
	header := 0
	for header+1 < len(run) && !run[header+1].isSeparator() {
		header++
	}
	if header+1 >= len(run) {
		l.rejectRowsOutsideTable(run)
		return
	}
	l.rejectRowsOutsideTable(run[:header])
	columns, dashes, rows := len(run[header].cells), len(run[header+1].cells), run[header+2:]
	if columns != dashes && (columns == ledgerColumns || dashes == ledgerColumns) {
		l.reject(run[header+1], fmt.Sprintf("the header has %d cells and its separator %d, so no row below is read", columns, dashes))
		return
	}
	for _, row := range rows {
		switch {
		case columns != ledgerColumns && len(row.cells) == ledgerColumns:
			l.reject(row, fmt.Sprintf("a row of four cells in a table of %d columns is not an anchor", columns))
		case columns != ledgerColumns:
		case row.isSeparator():
			l.reject(row, "unexpected separator row inside a table; leave a blank line between tables")
		case len(row.cells) != ledgerColumns:
			l.reject(row, fmt.Sprintf("the row has %d cells, expected fragment, home, given and by; a cell cannot contain a pipe", len(row.cells)))
		default:
			l.anchors = append(l.anchors, anchor{row.number, row.cells[0], row.cells[1], row.cells[2], row.cells[3]})
		}
	}
}

func (l *ledger) rejectRowsOutsideTable(lines []ledgerLine) {
	if len(lines) == 1 && lines[0].looksLikeAnchor() || len(lines) > 1 && strings.HasPrefix(lines[0].text, "|") {
		l.reject(lines[0], "the row is outside a table; expected a header and a separator above it, with no blank line between")
	}
}

func (l *ledger) reject(line ledgerLine, reason string) {
	l.malformed = append(l.malformed, malformedRow{line.number, line.text, reason})
}

func splitCells(row string) []string {
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func trimQuoteMarkers(line string) string {
	for {
		rest, quoted := strings.CutPrefix(strings.TrimLeft(line, " "), ">")
		if !quoted || strings.HasPrefix(line, "    ") {
			return line
		}
		line = strings.TrimPrefix(rest, " ")
	}
}

// parseFenceMarker returns the backticks or tildes that make line a code fence, or "".
func parseFenceMarker(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "" // a code span
	}
	return line[:len(line)-len(info)]
}
