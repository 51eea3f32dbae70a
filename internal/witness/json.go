package witness

import (
	"bytes"
	"encoding/json/jsontext"
	"math"
	"strconv"
	"strings"
	"unicode"

	"gitnova/internal/jsonutil"
)

// lenientOptions match the JavaScript parser of the harness and of nullius: the
// last of two duplicate names wins, and an unpaired surrogate is accepted.
var lenientOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A value is one raw JSON value, or nil for an absent field. Fields stay undecoded
// because a wrong type is a validation finding, not a parse error.
type value []byte

// An object is the members of a JSON object, in order.
type object jsonutil.Object

// A parser reuses its buffers: each object is valid until the next parse.
type parser struct{ jsonutil.Parser }

func parseObject(text []byte) (object, error) { return new(parser).parse(text) }

func (p *parser) parse(text []byte) (object, error) {
	members, err := p.ParseObject(text, lenientOptions...)
	return object(members), err
}

func (o object) get(name string) value { return value(jsonutil.Object(o).Get(name)) }

// getText returns the first of the named fields that is a non-blank string, or "".
func (o object) getText(names ...string) string {
	for _, name := range names {
		if v := o.get(name); v.isText() {
			return v.asString()
		}
	}
	return ""
}

func (o object) isTrue(name string) bool { return string(o.get(name)) == "true" }

func (v value) kind() jsontext.Kind { return jsontext.Value(v).Kind() }

func (v value) unquote() []byte { return jsonutil.Unquote(jsontext.Value(v)) }

// asString returns the content of a string, or "" for any other value.
func (v value) asString() string { return string(v.unquote()) }

// isText reports whether v is a non-blank string.
func (v value) isText() bool {
	if len(v) > 2 && v[0] == '"' && v[1] > ' ' && v[1] <= '~' && v[1] != '\\' {
		return true // avoids decoding a long reply
	}
	return trimSpace(v.asString()) != ""
}

// isIntegerAtLeast reports whether v is an integer that is not less than minimum.
func (v value) isIntegerAtLeast(minimum float64) bool {
	n, err := strconv.ParseFloat(string(v), 64)
	return err == nil && n >= minimum && n == math.Trunc(n)
}

// asObject returns the members of an object, or nil for any other value.
func (v value) asObject() object {
	members, _ := parseObject(v)
	return members
}

// iterateItems yields the elements of an array, and nothing for any other value.
// An element is valid only until the next one.
func (v value) iterateItems(yield func(value) bool) {
	if v.kind() != '[' {
		return
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(v), lenientOptions...)
	_, _ = decoder.ReadToken() // skips "["
	for {
		if item, err := decoder.ReadValue(); err != nil || !yield(value(item)) {
			return
		}
	}
}

func (v value) hasItems() bool { return v.kind() == '[' && len(bytes.TrimSpace(v[1:len(v)-1])) > 0 }

// isSpace matches JavaScript's String.prototype.trim, which nullius uses to detect blank text.
func isSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }

func trimSpace(text string) string { return strings.TrimFunc(text, isSpace) }

func quote(text string) value { return value(jsonutil.Quote(text)) }

func (o object) with(name string, v value) object {
	return object(jsonutil.Object(o).With(name, jsontext.Value(v)))
}

// withText returns o with a string member added, or o itself if text is empty.
func (o object) withText(name, text string) object {
	if text == "" {
		return o
	}
	return o.with(name, quote(text))
}

func (o object) withTrue(name string) object { return o.with(name, value("true")) }

// encode returns o as compact JSON.
func (o object) encode() value { return value(jsonutil.Object(o).Encode()) }
