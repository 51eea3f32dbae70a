package event

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

// A TableStyle lays out listings for a person at a terminal.
type TableStyle struct {
	// Columns maps the token of each listed event to the keys that are aligned, in order.
	// A key that ends in "=" is shown with its value. Other fields follow the message.
	Columns map[string][]string
	// Omitted lists the keys of fields that a row with an id does not show.
	Omitted []string
	// UsesColor enables ANSI colors.
	UsesColor bool
}

// The parameters of the ANSI color sequences.
const (
	colorBold    = "1"
	colorDim     = "2"
	colorRed     = "31"
	colorYellow  = "33"
	colorCyan    = "36"
	maxCellWidth = 40 // a wider cell does not widen its column
)

var colorsByKey = map[string]string{"id": colorYellow, "from": colorCyan, "to": colorCyan, "name": colorCyan, "holder": colorCyan}

type cell struct{ text, color string }

// A row is one listed event: its aligned cells, and the rest, already rendered.
type row struct {
	cells []cell
	rest  string
}

func (s *TableStyle) paint(c cell) string {
	if !s.UsesColor || c.color == "" {
		return c.text
	}
	return "\x1b[" + c.color + "m" + c.text + "\x1b[0m"
}

// buildRow returns false if e is not part of a listing, or lacks a column.
func (s *TableStyle) buildRow(e *Event, now time.Time) (r row, isListed bool) {
	columns, isListed := s.Columns[e.token]
	if !isListed || e.stderr {
		return r, false
	}
	_, label, _ := strings.Cut(e.token, " ")
	r.cells = append(make([]cell, 0, len(columns)+1), cell{strings.ToLower(cmp.Or(label, e.token)), colorDim})[:len(columns)+1]
	hasID := slices.ContainsFunc(e.parts, func(p part) bool { return p.key == "id" && p.value != "" })
	var message, marks string
	var block []byte
	for _, p := range e.parts {
		if p.truncated {
			p.value = Truncate(p.value)
		}
		columnIndex := slices.IndexFunc(columns, func(column string) bool { return strings.TrimSuffix(column, "=") == p.key })
		switch {
		case p.style == styleHidden:
		case columnIndex >= 0:
			value := formatCell(p, now)
			if column := columns[columnIndex]; column != p.key {
				value.text = column + value.text
			}
			r.cells[columnIndex+1] = value
		case p.style == styleMessage:
			message += "  " + s.paint(cell{Escape(p.value), colorBold})
		case p.style == styleBlock:
			for line := range strings.SplitSeq(strings.TrimSuffix(p.value, "\n"), "\n") {
				block = appendEscaped(append(block, "\n  "+s.paint(cell{"|", colorDim})+" "...), line, unsafeInBlock)
			}
		case hasID && slices.Contains(s.Omitted, p.key), len(p.list) == 0 && (p.value == "" || p.value == "0"):
		default:
			marks += " " + s.paint(cell{string(p.appendText(nil)), colorRed})
		}
	}
	if slices.Contains(r.cells, cell{}) {
		return r, false // an abbreviated event is meant for a program
	}
	// Marks precede the message, which another person wrote and could make long enough to hide them.
	r.rest = marks + message + string(block)
	return r, true
}

func formatCell(p part, now time.Time) cell {
	if at, err := time.Parse(time.RFC3339, p.value); err == nil {
		return cell{formatRelativeTime(at, now), colorDim}
	} else if p.kind == kindList {
		p.value = strings.Join(p.list, ", ")
	}
	return cell{Escape(cmp.Or(p.value, emptyValue)), colorsByKey[p.key]}
}

// formatRelativeTime returns text such as "5m ago" or "in 2h", or the date if at is over 30 days from now.
func formatRelativeTime(at, now time.Time) string {
	const day = 24 * time.Hour
	var amount string
	switch distance := now.Sub(at).Abs(); {
	case distance > 30*day:
		return at.In(now.Location()).Format(time.DateOnly)
	case distance >= 2*day:
		amount = fmt.Sprintf("%dd", distance/day)
	case distance >= 2*time.Hour:
		amount = fmt.Sprintf("%dh", distance/time.Hour)
	case distance >= time.Minute:
		amount = fmt.Sprintf("%dm", distance/time.Minute)
	default:
		amount = fmt.Sprintf("%ds", distance/time.Second)
	}
	if at.After(now) {
		return "in " + amount
	}
	return amount + " ago"
}

// appendRows renders rows with aligned columns.
func (s *TableStyle) appendRows(b []byte, rows []row) []byte {
	widths := map[int]int{}
	for _, r := range rows {
		for i, c := range r.cells {
			if cellWidth := measureWidth(c.text); cellWidth <= maxCellWidth {
				widths[i] = max(widths[i], cellWidth)
			}
		}
	}
	for _, r := range rows {
		for i, c := range r.cells {
			if i > 0 {
				b = append(b, "  "...)
			}
			if b = append(b, s.paint(c)...); i < len(r.cells)-1 || r.rest != "" {
				b = append(b, strings.Repeat(" ", max(widths[i]-measureWidth(c.text), 0))...)
			}
		}
		b = append(append(b, r.rest...), '\n')
	}
	return b
}

// measureWidth returns the number of terminal columns of text.
func measureWidth(text string) (columnCount int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			columnCount += 2
		case !unicode.In(r, unicode.Mn, unicode.Cf):
			columnCount++
		}
	}
	return columnCount
}
