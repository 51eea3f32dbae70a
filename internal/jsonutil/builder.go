package jsonutil

import "encoding/json/jsontext"

// A Builder is an unfinished, compact JSON object. Members appear in the order
// in which they are added, and strings have the canonical form of RFC 8785.
type Builder []byte

// NewBuilder starts an object at the end of buffer.
func NewBuilder(buffer []byte) Builder { return append(buffer, '{') }

func (b Builder) appendString(text string) Builder {
	b, _ = jsontext.AppendQuote(b, text) // replaces invalid UTF-8
	return b
}

func (b Builder) appendName(name string) Builder {
	if b[len(b)-1] != '{' {
		b = append(b, ',')
	}
	return append(b.appendString(name), ':')
}

// Raw adds a value that is already encoded.
func (b Builder) Raw(name string, value []byte) Builder { return append(b.appendName(name), value...) }

// String adds a string.
func (b Builder) String(name, value string) Builder { return b.appendName(name).appendString(value) }

// Nullable adds a string, or null if value is nil.
func (b Builder) Nullable(name string, value *string) Builder {
	if value == nil {
		return append(b.appendName(name), "null"...)
	}
	return b.String(name, *value)
}

// Optional adds a string, or nothing if value is nil.
func (b Builder) Optional(name string, value *string) Builder {
	if value == nil {
		return b
	}
	return b.String(name, *value)
}

// Strings adds an array of strings.
func (b Builder) Strings(name string, values []string) Builder {
	b = append(b.appendName(name), '[')
	for i, value := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = b.appendString(value)
	}
	return append(b, ']')
}

// End closes the object and returns the buffer.
func (b Builder) End() []byte { return append(b, '}') }
