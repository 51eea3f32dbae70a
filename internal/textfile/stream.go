package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// Lines scans the lines that Decode would produce, without loading all of r.
// It stops with bufio.ErrTooLong at a line that exceeds limit bytes.
func Lines(r io.Reader, limit int) *bufio.Scanner {
	scanner := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(r, 64<<10), newDecoder()))
	scanner.Buffer(nil, limit)
	scanner.Split((&lineSplitter{terminator: '\n', limit: limit}).split)
	return scanner
}

type lineSplitter struct {
	terminator byte
	limit      int
	foundLF    bool
	// searchedSize is the length of the incomplete line that was already searched.
	// Skipping it after each read keeps the time linear in the line length.
	searchedSize int
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	index := bytes.IndexByte(data[s.searchedSize:], s.terminator)
	if index < 0 && !s.foundLF && s.terminator == '\n' && (atEOF || len(data) >= s.limit) {
		s.terminator, s.searchedSize = '\r', 0
		return s.split(data, atEOF)
	}
	switch {
	case index >= 0:
		index += s.searchedSize
		advance, line = index+1, bytes.TrimSuffix(data[:index], []byte("\r"))
	case atEOF && len(data) > 0:
		advance, line = len(data), data
	default:
		s.searchedSize = len(data)
		return 0, nil, nil
	}
	s.searchedSize, s.foundLF = 0, s.terminator == '\n'
	if !s.foundLF && bytes.IndexByte(line, '\n') >= 0 {
		return 0, nil, bufio.ErrTooLong // the text does use LF, so its first line exceeded the limit
	}
	return advance, line, nil
}
