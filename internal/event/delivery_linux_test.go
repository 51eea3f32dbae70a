package event

import (
	"errors"
	"io"
	"os"
	"testing"
)

func newPipeWriter(t *testing.T) (writer *Writer, readEnd, writeEnd *os.File) {
	t.Helper()
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = readEnd.Close(), writeEnd.Close() })
	return NewWriter(writeEnd, io.Discard), readEnd, writeEnd
}

func TestReaderThatWaitsForExitGetsAllOutput(t *testing.T) {
	writer, readEnd, writeEnd := newPipeWriter(t)
	for _, token := range []string{"FIRST", "SECOND"} {
		writer.Emit(New(token))
		if err := writer.ConfirmDelivery(); err != nil || !writer.isReaderIdle {
			t.Fatalf("after %s: ConfirmDelivery() = %v, isReaderIdle = %t; expected nil and true", token, err, writer.isReaderIdle)
		}
	}
	_ = writeEnd.Close()
	if output, err := io.ReadAll(readEnd); err != nil || string(output) != "FIRST\nSECOND\n" {
		t.Errorf("read %q, %v; expected both events", output, err)
	}
}

func TestReaderThatClosesAfterTimeoutIsDetected(t *testing.T) {
	writer, readEnd, _ := newPipeWriter(t)
	writer.Emit(New("FIRST"))
	if err := writer.ConfirmDelivery(); err != nil {
		t.Fatal(err)
	}
	_ = readEnd.Close()
	if err := writer.ConfirmDelivery(); !errors.Is(err, ErrUndelivered) {
		t.Errorf("ConfirmDelivery() = %v, expected ErrUndelivered", err)
	}
}
