// Package varint encodes sequences of integers and length-prefixed strings.
package varint

import "encoding/binary"

// AppendInts appends each of values as a uvarint. A negative value takes ten bytes.
func AppendInts(b []byte, values ...int) []byte {
	for _, value := range values {
		b = binary.AppendUvarint(b, uint64(value))
	}
	return b
}

// AppendString appends the length of text, and text.
func AppendString[T ~string | ~[]byte](b []byte, text T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// A Decoder reads the values in Rest. An invalid value sets Failed, empties Rest and reads as zero.
type Decoder struct {
	Rest   string
	Failed bool
}

// ReadInt returns the next integer.
func (d *Decoder) ReadInt() int {
	if d.Rest != "" && d.Rest[0] < 0x80 {
		value := d.Rest[0]
		d.Rest = d.Rest[1:]
		return int(value)
	}
	value, width := binary.Uvarint([]byte(d.Rest[:min(len(d.Rest), binary.MaxVarintLen64)]))
	if width <= 0 {
		*d = Decoder{Failed: true}
		return 0
	}
	d.Rest = d.Rest[width:]
	return int(value)
}

// ReadString returns the next string, which shares memory with Rest.
func (d *Decoder) ReadString() string {
	text, rest, found := CutField(d.Rest)
	d.Rest, d.Failed = rest, d.Failed || !found
	return text
}
