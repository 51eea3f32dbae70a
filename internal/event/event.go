// Package event defines the output of every tool. A verb builds typed events and
// emits them to a Sink. Writer renders each as a line of text or a JSON object,
// and escapes and truncates the values.
package event

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

// emptyValue is the text form of an empty string or list.
const emptyValue = "-"

// An Event is a token such as "SEND OK" and its parts, in output order.
// Each builder method appends one part and returns the event.
type Event struct {
	token  string
	stderr bool
	parts  []part
}

// style is how a part appears in text.
type style uint8

const (
	styleField       style = iota // key=value, field-escaped
	styleConstant                 // key=value, spaces kept
	styleQuoted                   // key="a";"b"
	styleArgument                 // value
	styleAttached                 // :value
	stylePunctuation              // value, without a preceding space
	styleMessage                  // : value
	styleParentheses              // (value)
	styleSnippet                  // "value"
	styleBlock                    // prefixed lines below the event
	styleHidden                   // JSON only
)

// kind is how a part appears in JSON.
type kind uint8

const (
	kindString  kind = iota // null when empty
	kindLiteral             // a number or a boolean
	kindList
	kindNone // text only
)

type part struct {
	key   string
	value string
	list  []string
	style style
	kind  kind
	// truncated limits the text form to maxValueBytes.
	truncated bool
}

// New returns an event without parts. The text form of a token that ends in FAIL or REFUSED goes to stderr.
func New(token string) *Event {
	return &Event{
		token:  token,
		stderr: strings.HasSuffix(token, " FAIL") || strings.HasSuffix(token, " REFUSED"),
		parts:  make([]part, 0, 8),
	}
}

// Token returns the event's token, such as "SEND OK".
func (e *Event) Token() string { return e.token }

func (e *Event) add(p part) *Event {
	e.parts = append(e.parts, p)
	return e
}

// Stderr sends the text form to stderr regardless of the token.
func (e *Event) Stderr() *Event {
	e.stderr = true
	return e
}

// Stdout sends the text form to stdout regardless of the token.
func (e *Event) Stdout() *Event {
	e.stderr = false
	return e
}

// Str adds key=value. An empty value prints as "-" and is null in JSON.
func (e *Event) Str(key, value string) *Event {
	return e.add(part{key: key, value: value})
}

// Int adds key=n.
func (e *Event) Int(key string, n int) *Event { return e.Int64(key, int64(n)) }

// Int64 adds key=n.
func (e *Event) Int64(key string, n int64) *Event {
	return e.add(part{key: key, value: strconv.FormatInt(n, 10), kind: kindLiteral})
}

// Float adds key=x with the given number of decimals; -1 selects the shortest exact form.
func (e *Event) Float(key string, x float64, decimals int) *Event {
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return e.Str(key, text) // JSON cannot represent NaN or infinity
	}
	return e.add(part{key: key, value: text, kind: kindLiteral})
}

// Bool adds key=true or key=false.
func (e *Event) Bool(key string, b bool) *Event {
	return e.add(part{key: key, value: strconv.FormatBool(b), kind: kindLiteral})
}

// Duration adds key=d in Go's notation.
func (e *Event) Duration(key string, d time.Duration) *Event { return e.Str(key, d.String()) }

// Constant adds key=value without escaping spaces. value must not be user input.
func (e *Event) Constant(key, value string) *Event {
	return e.add(part{key: key, value: value, style: styleConstant})
}

// List adds key=a,b, which is an array in JSON.
func (e *Event) List(key string, values []string) *Event {
	return e.add(part{key: key, value: strings.Join(values, ","), list: values, kind: kindList})
}

// Quoted adds key="value", for values that users copy into a command.
func (e *Event) Quoted(key, value string) *Event {
	return e.add(part{key: key, value: value, style: styleQuoted})
}

// QuotedList adds key="a";"b", which is an array in JSON.
func (e *Event) QuotedList(key string, values []string) *Event {
	return e.add(part{key: key, list: values, style: styleQuoted, kind: kindList})
}

// Arg adds a positional value without escaping spaces. key appears only in JSON.
func (e *Event) Arg(key, value string) *Event {
	return e.add(part{key: key, value: value, style: styleArgument})
}

// FieldArg adds a positional value that is escaped like a field value, so that
// it parses as one word and never as key=value.
func (e *Event) FieldArg(key, value string) *Event {
	return e.Word(EscapeField(value)).Str(key, value).JSONOnly()
}

// Attach appends ":n" to the previous part, as in file:12.
func (e *Event) Attach(key string, n int) *Event {
	return e.add(part{key: key, value: strconv.Itoa(n), style: styleAttached, kind: kindLiteral})
}

// Location adds file:line, or the file alone when line is 0.
func (e *Event) Location(file string, line int) *Event {
	if e.Arg("file", file); line > 0 {
		e.Attach("line", line)
	}
	return e
}

// Message adds ": text", the free text that follows an event's fields.
func (e *Event) Message(key, text string) *Event {
	return e.add(part{key: key, value: text, style: styleMessage})
}

// Paren adds "(text)".
func (e *Event) Paren(key, text string) *Event {
	return e.add(part{key: key, value: text, style: styleParentheses})
}

// Snippet adds text as a quoted Go string.
func (e *Event) Snippet(key, text string) *Event {
	return e.add(part{key: key, value: text, style: styleSnippet})
}

// Word adds fixed text that the JSON form omits.
func (e *Event) Word(text string) *Event {
	return e.add(part{value: text, style: styleArgument, kind: kindNone})
}

// Colon adds a ":" that the JSON form omits.
func (e *Event) Colon() *Event {
	return e.add(part{value: ":", style: stylePunctuation, kind: kindNone})
}

// Comma adds a "," that the JSON form omits.
func (e *Event) Comma() *Event {
	return e.add(part{value: ",", style: stylePunctuation, kind: kindNone})
}

// Block adds multi-line text below the event. Each line is prefixed with "| ",
// so that it never parses as an event.
func (e *Event) Block(key, text string) *Event {
	if text == "" {
		return e
	}
	return e.add(part{key: key, value: text, style: styleBlock})
}

// Truncated applies Truncate to the last part in the text form. The JSON form
// keeps the complete value.
func (e *Event) Truncated() *Event {
	e.parts[len(e.parts)-1].truncated = true
	return e
}

// JSONOnly omits the last part from the text form.
func (e *Event) JSONOnly() *Event {
	e.parts[len(e.parts)-1].style = styleHidden
	return e
}

// String returns the text form, without a trailing newline.
func (e *Event) String() string { return string(e.appendText(nil)) }

func (e *Event) appendText(b []byte) []byte {
	b = append(b, e.token...)
	for _, p := range e.parts {
		b = p.appendText(b)
	}
	for _, p := range e.parts {
		if p.style != styleBlock {
			continue
		}
		for line := range strings.SplitSeq(strings.TrimSuffix(p.value, "\n"), "\n") {
			b = appendEscaped(append(b, "\n| "...), line, unsafeInBlock)
		}
	}
	return b
}

func (p part) appendText(b []byte) []byte {
	if p.truncated {
		p.value = Truncate(p.value)
	}
	switch p.style {
	case styleField:
		return appendEscaped(p.appendKey(b), cmp.Or(p.value, emptyValue), unsafeInField)
	case styleConstant:
		return appendEscaped(p.appendKey(b), cmp.Or(p.value, emptyValue), unsafeInLine)
	case styleQuoted:
		if p.kind == kindString {
			return strconv.AppendQuoteToGraphic(p.appendKey(b), p.value)
		}
		return appendQuotedList(p.appendKey(b), p.list)
	case styleArgument:
		return appendEscaped(append(b, ' '), cmp.Or(p.value, emptyValue), unsafeInLine)
	case styleAttached:
		return append(append(b, ':'), p.value...)
	case stylePunctuation:
		return append(b, p.value...)
	case styleMessage:
		return appendEscaped(append(b, ": "...), cmp.Or(p.value, emptyValue), unsafeInLine)
	case styleParentheses:
		return append(appendEscaped(append(b, " ("...), p.value, unsafeInLine), ')')
	case styleSnippet:
		return strconv.AppendQuote(append(b, ' '), p.value)
	default:
		return b
	}
}

func (p part) appendKey(b []byte) []byte {
	return append(append(append(b, ' '), p.key...), '=')
}

func appendQuotedList(b []byte, values []string) []byte {
	if len(values) == 0 {
		return append(b, emptyValue...)
	}
	for i, value := range values {
		if i > 0 {
			b = append(b, ';')
		}
		b = strconv.AppendQuoteToGraphic(b, value)
	}
	return b
}

// MarshalJSON returns the JSON form, as --json prints it.
func (e *Event) MarshalJSON() ([]byte, error) { return e.AppendJSON(nil), nil }

// AppendJSON appends the JSON form to b, without a trailing newline.
func (e *Event) AppendJSON(b []byte) []byte {
	b = appendJSONString(append(b, `{"event":`...), e.token)
	for _, p := range e.parts {
		if p.kind != kindNone {
			b = append(appendJSONString(append(b, ','), p.key), ':')
			b = p.appendJSON(b)
		}
	}
	return append(b, '}')
}

func (p part) appendJSON(b []byte) []byte {
	switch {
	case p.kind == kindLiteral:
		return append(b, p.value...)
	case p.kind == kindList:
		b = append(b, '[')
		for i, value := range p.list {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSONString(b, value)
		}
		return append(b, ']')
	case p.value == "":
		return append(b, "null"...)
	default:
		return appendJSONString(b, p.value)
	}
}
