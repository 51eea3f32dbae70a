package event

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// A Writer is the Sink of the command line. It buffers output but preserves the
// order of lines across stdout and stderr. It is safe for concurrent use.
type Writer struct {
	// JSON selects one JSON object per line, all on stdout.
	JSON bool
	// Table, if not nil, replaces the text form of listed events.
	Table *TableStyle

	mu             sync.Mutex
	stdout, stderr *bufio.Writer
	line           []byte
	// rows holds the consecutive listed events whose column widths are not yet known.
	rows []row
	// stdoutFile is nil unless stdout is a file.
	stdoutFile *os.File
	// lastWriteTime is when buffered output last reached stdout.
	lastWriteTime time.Time
	// isReaderIdle is set once ConfirmDelivery has timed out, so that it waits at most once.
	isReaderIdle bool
}

// NewWriter returns a Writer that renders the text form.
func NewWriter(stdout, stderr io.Writer) *Writer {
	stdoutFile, _ := stdout.(*os.File)
	return &Writer{stdout: bufio.NewWriterSize(stdout, 32<<10), stderr: bufio.NewWriter(stderr), stdoutFile: stdoutFile}
}

// Emit writes one event. Flush reports any write error.
func (w *Writer) Emit(e *Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Table != nil && !w.JSON {
		if r, isListed := w.Table.buildRow(e, time.Now()); isListed {
			w.rows = append(w.rows, r)
			return
		}
	}
	if w.JSON {
		w.line = e.AppendJSON(w.line[:0])
	} else {
		w.line = e.appendText(w.line[:0])
	}
	w.line = append(w.line, '\n')
	_, _ = w.selectStream(e.stderr && !w.JSON).Write(w.line)
}

// Write writes a document, such as a draft or a help page, to stdout unescaped.
func (w *Writer) Write(document []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.selectStream(false).Write(document)
}

// WriteUntrusted is Write for another person's text. A file or a pipe gets the exact
// bytes, and a terminal gets control characters escaped, since it would execute them.
func (w *Writer) WriteUntrusted(document []byte) error {
	if w.IsTerminal() {
		document = appendEscaped(nil, string(document), func(r rune) bool { return r != '\n' && unsafeInBlock(r) })
	}
	_, err := w.Write(document)
	return err
}

// IsTerminal reports whether stdout is a terminal.
func (w *Writer) IsTerminal() bool {
	return w.stdoutFile != nil && term.IsTerminal(int(w.stdoutFile.Fd()))
}

// EmitUsageError reports one reason why command could not run, with an optional hint.
func (w *Writer) EmitUsageError(command, reason, hint string) {
	if w.JSON {
		w.Emit(New("ERROR").Str("command", command).Str("reason", reason).Str("hint", hint))
		return
	}
	w.Emit(New(Escape(command)).Message("reason", reason).Stderr())
	if hint != "" {
		w.Emit(New(" ").Word(hint).Stderr())
	}
}

// selectStream returns one buffer after flushing the other. A bufio.Writer
// retains its first error, which Flush reports.
func (w *Writer) selectStream(stderr bool) *bufio.Writer {
	if w.writeRows(); stderr {
		_ = w.flushStdout()
		return w.stderr
	}
	_ = w.stderr.Flush()
	return w.stdout
}

func (w *Writer) writeRows() {
	if rows := w.rows; rows != nil {
		w.rows = nil
		_, _ = w.selectStream(false).Write(w.Table.appendRows(nil, rows))
	}
}

// Flush writes the buffered output and returns the first write error of each stream.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writeRows()
	return errors.Join(w.flushStdout(), w.stderr.Flush())
}

func (w *Writer) flushStdout() error {
	if w.stdout.Buffered() > 0 {
		defer func() { w.lastWriteTime = time.Now() }()
	}
	return w.stdout.Flush()
}

// drainTimeout is how long after a write a pipe's reader may take to read it. A
// reader that takes longer may be waiting for this process to exit.
const drainTimeout = 250 * time.Millisecond

// ErrUndelivered means that stdout accepted output that no process read.
var ErrUndelivered = errors.New("stdout was closed before all output was read")

// ConfirmDelivery is Flush for output that must not be lost. A write to a pipe
// succeeds even if the reader then exits, so it briefly waits for the reader.
func (w *Writer) ConfirmDelivery() error {
	if err := w.Flush(); err != nil || w.stdoutFile == nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var deadline time.Time
	if !w.isReaderIdle {
		deadline = w.lastWriteTime.Add(drainTimeout)
	}
	err := confirmDelivery(w.stdoutFile, deadline)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		w.isReaderIdle = true
		return nil // the output stays in the pipe for the reader
	}
	return err
}
