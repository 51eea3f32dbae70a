// Package jsonutil reads and writes JSON objects with ordered members, and
// explains decoding errors to the author of the input.
package jsonutil

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Member is an unquoted name and its undecoded value.
type Member struct {
	Name  []byte
	Value jsontext.Value
}

// An Object is the members of a JSON object, in input order.
type Object []Member

// ErrNotObject means that the input is not exactly one JSON object.
var ErrNotObject = errors.New("expected exactly one JSON object")

// maxMemberCount bounds the memory of an Object. No text of 1 MiB reaches it.
const maxMemberCount = 250_000

var errTooManyMembers = fmt.Errorf("an object has more than the limit of %d members", maxMemberCount)

// ParseObject parses text with the given decoder options. The result aliases text.
func ParseObject(text []byte, options ...jsontext.Options) (Object, error) {
	return new(Parser).ParseObject(text, options...)
}

// A Parser reuses its buffers, so each Object is valid only until the next call.
type Parser struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	members Object
}

// ParseObject parses text with the given decoder options. The result aliases text.
func (p *Parser) ParseObject(text []byte, options ...jsontext.Options) (Object, error) {
	p.input = *bytes.NewBuffer(text)
	p.decoder.Reset(&p.input, options...)
	p.members = slices.Grow(p.members[:0], 8)
	if token, err := p.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, ErrNotObject
	}
	for p.decoder.PeekKind() != '}' {
		if len(p.members) == maxMemberCount {
			return nil, errTooManyMembers
		}
		name, err := p.readValue(text)
		if err != nil {
			return nil, err
		}
		value, err := p.readValue(text)
		if err != nil {
			return nil, err
		}
		p.members = append(p.members, Member{Unquote(name), value})
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return nil, err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, ErrNotObject
	}
	return p.members, nil
}

// readValue returns a slice of text, because the next read invalidates the decoder's slice.
func (p *Parser) readValue(text []byte) (jsontext.Value, error) {
	value, err := p.decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(p.decoder.InputOffset())
	return text[end-len(value) : end : end], nil
}

// Get returns the value of the last member with the given name, or nil.
func (o Object) Get(name string) jsontext.Value {
	for _, member := range slices.Backward(o) {
		if string(member.Name) == name {
			return member.Value
		}
	}
	return nil
}

// Without returns a copy of o that has no member with the given name.
func (o Object) Without(name string) Object {
	return slices.DeleteFunc(append(make(Object, 0, len(o)+1), o...), func(member Member) bool { return string(member.Name) == name })
}

// With returns a copy of o in which name has the given value and is the last member.
func (o Object) With(name string, value jsontext.Value) Object {
	return append(o.Without(name), Member{[]byte(name), value})
}

// Encode returns o as JSON. Values are copied verbatim.
func (o Object) Encode() jsontext.Value {
	size := len("{}")
	for _, member := range o {
		size += len(member.Name) + len(member.Value) + len(`"":,`)
	}
	builder := NewBuilder(make([]byte, 0, size))
	for _, member := range o {
		builder = builder.Raw(string(member.Name), member.Value)
	}
	return builder.End()
}

// Quote returns text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(text string) jsontext.Value { return jsontext.Value(Builder(nil).appendString(text)) }

// Unquote returns the content of a valid JSON string, or nil for any other kind
// of value. The result aliases value if it has no escape sequence.
func Unquote(value jsontext.Value) []byte {
	if len(value) < 2 || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // replaces invalid UTF-8
	return text
}
