package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// hostKey is a header key of later versions of nova-tools. It is accepted in stored
// notes, and never written.
const hostKey = "Host"

// A headerParser reads the title and header of a note. Lines may end in CRLF.
type headerParser struct {
	// rest is the unread text. After parseHeader, it is the body.
	rest       []byte
	lineNumber int

	header Header
	// seenKeys has an element for each of HeaderKeys, and one for hostKey.
	seenKeys [9]bool
}

func (p *headerParser) peekLine() []byte {
	line, _, _ := bytes.Cut(p.rest, []byte("\n"))
	return bytes.TrimSuffix(line, []byte("\r"))
}

func (p *headerParser) readLine() (line []byte) {
	line, p.rest, _ = bytes.Cut(p.rest, []byte("\n"))
	p.lineNumber++
	return bytes.TrimSuffix(line, []byte("\r"))
}

func (p *headerParser) skipBlankLines() (skipped bool) {
	for len(p.rest) > 0 && len(bytes.TrimSpace(p.peekLine())) == 0 {
		p.readLine()
		skipped = true
	}
	return skipped
}

// parseTitle reads a Markdown title and the blank lines after it.
func (p *headerParser) parseTitle() (title string, found bool) {
	const prefix = "# "
	if !bytes.HasPrefix(p.rest, []byte(prefix)) {
		return "", false
	}
	title = strings.TrimSpace(string(p.readLine()[len(prefix):]))
	p.skipBlankLines()
	return title, true
}

// parseHeader reads lines into p.header up to a blank line. normalizeKey, if not
// nil, is applied to each key.
func (p *headerParser) parseHeader(normalizeKey func(key string) string) (problems []string) {
	byteCount := 0
	for lineCount := 0; ; lineCount++ {
		line := p.readLine()
		byteCount += len(line)
		switch isBlank := len(bytes.TrimSpace(line)) == 0; {
		case isBlank && lineCount == 0:
			return []string{"there is no header; a note starts with From:, To: and Subject: lines"}
		case isBlank:
			return problems
		case lineCount == MaxHeaderLines:
			return []string{DescribeOverLimit("header lines", MaxHeaderLines)}
		case byteCount > MaxHeaderBytes:
			return []string{DescribeOverLimit("bytes of header", MaxHeaderBytes)}
		}
		key, value, hasColon := strings.Cut(strings.TrimPrefix(string(line), "- "), ":")
		if !hasColon {
			return append(problems, fmt.Sprintf("line %d is not \"Key: value\"; a blank line must separate the header from the body", p.lineNumber))
		}
		if normalizeKey != nil {
			if strings.HasPrefix(key, "**") && !strings.HasSuffix(key, "**") {
				value = strings.TrimPrefix(value, "**") // as in "**To:** Bo"
			}
			key = normalizeKey(key)
		}
		if problem := p.setValue(key, strings.TrimSpace(value)); problem != "" {
			problems = append(problems, fmt.Sprintf("line %d: %s", p.lineNumber, problem))
		}
	}
}

func (p *headerParser) setValue(key, value string) (problem string) {
	index := slices.Index(HeaderKeys, key)
	if key == hostKey {
		index = len(HeaderKeys)
	}
	switch {
	case index < 0:
		return formatUnknownKey(key)
	case key == "Re" && value == "":
		return "Re: is empty; name a note's id, or new"
	case key == "Re":
		p.header.Re = append(p.header.Re, value)
	case p.seenKeys[index]:
		return key + ": is given twice"
	case key != hostKey:
		*p.header.Fields()[index] = value
	}
	p.seenKeys[index] = true
	return ""
}

func formatUnknownKey(key string) string {
	return fmt.Sprintf("unknown header key %.60q; the keys are %s", key, strings.Join(HeaderKeys, ", "))
}
