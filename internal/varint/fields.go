package varint

import "encoding/binary"

// AppendFields appends each of fields to data, preceded by its length.
func AppendFields[Text ~string | ~[]byte](data []byte, fields ...Text) []byte {
	for _, field := range fields {
		data = AppendString(data, field)
	}
	return data
}

// CutField returns the first field that AppendFields wrote to data.
func CutField[Text ~string | ~[]byte](data Text) (field, rest Text, found bool) {
	if len(data) > 0 && data[0] < 0x80 && int(data[0]) < len(data) { // most lengths take one byte
		return data[1 : 1+data[0]], data[1+data[0]:], true
	}
	length, prefixLength := binary.Uvarint([]byte(data[:min(len(data), binary.MaxVarintLen64)]))
	if prefixLength <= 0 || length > uint64(len(data)-prefixLength) {
		return field, rest, false
	}
	return data[prefixLength:][:length], data[prefixLength:][length:], true
}

// CutFields fills fields from the start of data. found is false if data has fewer.
func CutFields[Text ~string | ~[]byte](data Text, fields ...*Text) (rest Text, found bool) {
	for _, field := range fields {
		if *field, data, found = CutField(data); !found {
			break
		}
	}
	return data, found
}
