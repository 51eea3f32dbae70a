package kit

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"strings"

	"gitnova/internal/textfile"
)

// A span is the byte range of one JSON value in a file.
type span struct{ start, end int }

// A jsonIndex locates the values of a settings file by JSON pointer, so that an
// edit can keep every other byte.
type jsonIndex struct {
	raw string
	// pointers lists the keys of spans in document order.
	pointers []jsontext.Pointer
	spans    map[jsontext.Pointer]span
	// children lists the members or elements of each container, in document order.
	children map[jsontext.Pointer][]jsontext.Pointer
}

func indexJSON(raw string) (jsonIndex, error) {
	const maxDepth = 8 // includes /hooks/EVENT/N/hooks/N/args/N
	text := textfile.TrimBOMString(raw)
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text))
	index := jsonIndex{raw: raw, spans: map[jsontext.Pointer]span{}, children: map[jsontext.Pointer][]jsontext.Pointer{}}
	for {
		kind, size := decoder.PeekKind(), 1
		var err error
		if strings.ContainsRune("{}[]", rune(kind)) {
			_, err = decoder.ReadToken()
		} else {
			var value jsontext.Value
			value, err = decoder.ReadValue()
			size = len(value)
		}
		if errors.Is(err, io.EOF) {
			return index, nil
		} else if err != nil {
			return jsonIndex{}, err
		}
		if decoder.StackDepth() > maxDepth {
			continue
		}
		// A member's name has the pointer of its value, which then overwrites the span.
		pointer, end := decoder.StackPointer(), int(decoder.InputOffset())+len(raw)-len(text)
		previous, exists := index.spans[pointer]
		if !exists {
			index.pointers = append(index.pointers, pointer)
			if pointer != "" {
				index.children[pointer.Parent()] = append(index.children[pointer.Parent()], pointer)
			}
		}
		if kind == '}' || kind == ']' {
			size = end - previous.start
		}
		index.spans[pointer] = span{end - size, end}
	}
}

// getValue returns the JSON text at pointer, or "" if there is none.
func (x jsonIndex) getValue(pointer jsontext.Pointer) string {
	return x.raw[x.spans[pointer].start:x.spans[pointer].end]
}

// getString returns the decoded string at pointer, or "" for any other value.
func (x jsonIndex) getString(pointer jsontext.Pointer) string {
	text, _ := jsontext.AppendUnquote(nil, []byte(x.getValue(pointer)))
	return string(text)
}

// prependElement returns the file with element first in the array or object at pointer.
func (x jsonIndex) prependElement(pointer jsontext.Pointer, element string) string {
	container := x.spans[pointer]
	content := x.raw[container.start+1 : container.end-1]
	if rest := strings.TrimLeft(content, " \t\r\n"); rest != "" {
		element = content[:len(content)-len(rest)] + element + "," // repeats the indentation
	}
	return x.raw[:container.start+1] + element + x.raw[container.start+1:]
}
