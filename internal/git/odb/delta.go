package odb

import (
	"encoding/binary"
	"errors"
	"io"
)

var errCorruptDelta = errors.New("the delta is corrupt")

// A byteStream is a buffered source of bytes.
type byteStream interface {
	io.Reader
	io.ByteReader
}

// A deltaReader yields the result of applying a delta to its base. It holds neither in
// memory, whereas go-git's decoders load the base, or reread it for each backward copy.
type deltaReader struct {
	base         io.ReaderAt
	instructions byteStream
	// remainingBytes of the current instruction come from base at baseOffset if isCopy,
	// and otherwise from instructions.
	remainingBytes, baseOffset int64
	isCopy                     bool
}

// readDeltaHeader returns the sizes of a delta's base and of its result.
func readDeltaHeader(delta io.ByteReader) (baseSize, resultSize int64, err error) {
	base, baseErr := binary.ReadUvarint(delta)
	result, resultErr := binary.ReadUvarint(delta)
	if baseErr != nil || resultErr != nil || max(base, result) > 1<<62 {
		return 0, 0, errCorruptDelta
	}
	return int64(base), int64(result), nil
}

// newDeltaReader returns the result of delta, and the size that delta declares for it.
func newDeltaReader(base io.ReaderAt, baseSize int64, delta byteStream) (*deltaReader, int64, error) {
	expectedBaseSize, resultSize, err := readDeltaHeader(delta)
	if err != nil || expectedBaseSize != baseSize {
		return nil, 0, errCorruptDelta
	}
	return &deltaReader{base: base, instructions: delta}, resultSize, nil
}

func (d *deltaReader) Read(buffer []byte) (total int, err error) {
	for total < len(buffer) {
		if d.remainingBytes == 0 {
			if err := d.readInstruction(); err != nil {
				return total, err
			}
		}
		piece := buffer[total:][:min(int64(len(buffer)-total), d.remainingBytes)]
		var n int
		if d.isCopy {
			n, err = d.base.ReadAt(piece, d.baseOffset)
		} else {
			n, err = io.ReadFull(d.instructions, piece)
		}
		total, d.baseOffset, d.remainingBytes = total+n, d.baseOffset+int64(n), d.remainingBytes-int64(n)
		if errors.Is(err, io.EOF) {
			return total, errCorruptDelta
		} else if err != nil {
			return total, err
		}
	}
	return total, nil
}

// readInstruction returns io.EOF after the last instruction.
func (d *deltaReader) readInstruction() error {
	opcode, err := d.instructions.ReadByte()
	if err != nil {
		return err
	} else if opcode == 0 {
		return errCorruptDelta
	}
	if d.isCopy = opcode&0x80 != 0; !d.isCopy {
		d.remainingBytes = int64(opcode)
		return nil
	}
	// Each of the low bits selects one byte of a 4-byte offset and a 3-byte length.
	var operands int64
	for bit := range 7 {
		if opcode&(1<<bit) != 0 {
			operand, err := d.instructions.ReadByte()
			if err != nil {
				return errCorruptDelta
			}
			operands |= int64(operand) << (8 * bit)
		}
	}
	if d.baseOffset, d.remainingBytes = operands&0xffffffff, operands>>32; d.remainingBytes == 0 {
		d.remainingBytes = 0x10000
	}
	return nil
}
