package jsonutil

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
)

// DecodeObject unmarshals text, which must be one JSON object, into target.
// Its errors are those of ExplainError.
func DecodeObject[T any](text []byte, target *T, options ...json.Options) error {
	if trimmed := bytes.TrimSpace(text); len(trimmed) == 0 {
		return errors.New("expected a JSON object, found empty input")
	} else if trimmed[0] != '{' {
		return fmt.Errorf("expected a JSON object, found %.12q", trimmed)
	}
	return ExplainError(text, json.Unmarshal(text, target, options...))
}

// ExplainError rewords an error from decoding text, so that it names the
// position and the key instead of Go types. errors.Is still matches the cause,
// such as json.ErrUnknownName. It returns nil if err is nil.
func ExplainError(text []byte, err error) error {
	explain := func(offset int64, reason string) error {
		return &decodeError{formatPosition(text, offset) + ": " + reason, err}
	}
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return explain(syntactic.ByteOffset, "duplicate key "+formatKey(syntactic.JSONPointer))
		case errors.Is(err, io.ErrUnexpectedEOF):
			return explain(syntactic.ByteOffset, "invalid JSON: unexpected end of input")
		}
		return explain(syntactic.ByteOffset, fmt.Sprint("invalid JSON: ", syntactic.Err))
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case ok && errors.Is(err, json.ErrUnknownName):
		return explain(semantic.ByteOffset, "unknown key "+formatKey(semantic.JSONPointer))
	case ok && semantic.GoType != nil:
		return explain(semantic.ByteOffset, formatKey(semantic.JSONPointer)+" must be "+describeType(semantic.GoType))
	}
	return err
}

type decodeError struct {
	message string
	cause   error
}

func (e *decodeError) Error() string { return e.message }
func (e *decodeError) Unwrap() error { return e.cause }

// formatPosition omits the line number for single-line text, which is usually
// one record of a JSON Lines file whose reader reports the line itself.
func formatPosition(text []byte, offset int64) string {
	text = bytes.TrimRight(text, "\r\n") // an error at the end of input belongs to the last line
	prefix := text[:min(offset, int64(len(text)))]
	column := len(prefix) - bytes.LastIndexByte(prefix, '\n')
	if !bytes.Contains(text, []byte("\n")) {
		return fmt.Sprintf("column %d", column)
	}
	return fmt.Sprintf("line %d, column %d", 1+bytes.Count(prefix, []byte("\n")), column)
}

func formatKey(pointer jsontext.Pointer) string {
	if pointer == "" {
		return "the top-level value"
	}
	return fmt.Sprintf("%.80q", strings.TrimPrefix(string(pointer), "/"))
}

func describeType(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Pointer:
		return describeType(goType.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "an integer"
	}
}
