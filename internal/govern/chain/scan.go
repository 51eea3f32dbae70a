package chain

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"gitnova/internal/textfile"
)

const (
	maxLineBytes = 1 << 20
	// batchBytes is small so that the last batches keep all cores busy.
	batchBytes = 24 << 10
)

// A line is a non-blank input line and its parse result.
type line[T any] struct {
	number int
	// unterminated marks a last line that has no LF.
	unterminated bool
	text         []byte
	parsed       T
	err          error
}

type batch[T any] struct {
	lines  []line[T]
	text   []byte
	parsed chan struct{}
}

// scan parses the lines of r on all cores and visits them in order, holding
// only a few batches at a time. A line is valid only during its visit.
func scan[T any](ctx context.Context, r io.Reader, parse func([]byte, *T) error, visit func(*line[T]) error) error {
	workers := runtime.GOMAXPROCS(0)
	work := make(chan *batch[T], 4*workers)
	defer close(work)
	for range workers {
		go func() {
			for b := range work {
				for i := range b.lines {
					b.lines[i].err = parse(b.lines[i].text, &b.lines[i].parsed)
				}
				b.parsed <- struct{}{}
			}
		}()
	}
	in := lineReader{in: bufio.NewReaderSize(r, maxLineBytes)}
	var queue []*batch[T]
	for more := true; more || len(queue) > 0; {
		var b *batch[T]
		if more && len(queue) < cap(work) {
			b = &batch[T]{parsed: make(chan struct{}, 1)}
		} else {
			b, queue = queue[0], queue[1:]
			if err := b.visit(visit); err != nil {
				return err
			}
		}
		if !more {
			continue
		}
		err := b.fill(&in)
		if more = err == nil; !more && !errors.Is(err, io.EOF) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		queue = append(queue, b)
		work <- b
	}
	return nil
}

func (b *batch[T]) visit(visit func(*line[T]) error) error {
	<-b.parsed
	for i := range b.lines {
		if err := visit(&b.lines[i]); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch[T]) fill(in *lineReader) error {
	b.lines, b.text = b.lines[:0], b.text[:0]
	for len(b.text) < batchBytes && len(b.lines) < 256 {
		text, err := in.readLine()
		if len(text) > 0 {
			start := len(b.text)
			b.text = append(b.text, text...)
			b.lines = append(b.lines, line[T]{number: in.number, unterminated: err != nil, text: b.text[start:]})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type lineReader struct {
	in     *bufio.Reader
	number int
}

// readLine returns a trimmed line, with io.EOF if it is the last.
func (r *lineReader) readLine() ([]byte, error) {
	text, err := r.in.ReadSlice('\n')
	if r.number++; errors.Is(err, bufio.ErrBufferFull) {
		return nil, fmt.Errorf("line %d is over the limit of %d bytes", r.number, maxLineBytes)
	}
	if r.number == 1 {
		if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
			return nil, errors.New("the file is UTF-16; expected UTF-8")
		}
		text = textfile.TrimBOM(text)
	}
	return bytes.Trim(text, " \t\r\n"), err
}
