package canonicaljson

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// MarshalLine encodes value as one line of JSON, terminated by LF.
func MarshalLine[T any](value T) ([]byte, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true))
	return append(text, '\n'), err
}

// NilIfEmpty converts text for a field that encodes the empty string as null.
func NilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
