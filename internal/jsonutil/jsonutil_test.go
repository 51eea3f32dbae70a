package jsonutil

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"
	"testing"
)

func TestDecodeObjectExplainsErrors(t *testing.T) {
	type document struct {
		Name  string `json:"name"`
		Sizes []int  `json:"sizes"`
	}
	for text, expected := range map[string]string{
		"\n":                       "expected a JSON object, found empty input",
		"[1]":                      `expected a JSON object, found "[1]"`,
		`{"name":"a"`:              "column 12: invalid JSON: unexpected end of input",
		"{\n\"name\":x}":           "line 2, column 8: invalid JSON: invalid character 'x'",
		`{"name":"a","name":"b"}`:  `column 13: duplicate key "name"`,
		`{"other":1}`:              `column 2: unknown key "other"`,
		`{"name":1}`:               `column 9: "name" must be a string`,
		`{"sizes":[1,"2"]}` + "\n": `column 13: "sizes/1" must be an integer`,
	} {
		err := DecodeObject([]byte(text), new(document), json.RejectUnknownMembers(true))
		if err == nil || !strings.HasPrefix(err.Error(), expected) || errors.Is(err, json.ErrUnknownName) != strings.Contains(expected, "unknown") {
			t.Errorf("%q: actual %v, expected %s", text, err, expected)
		}
	}
	var decoded document
	if err := DecodeObject([]byte(`{"name":"a"}`), &decoded); err != nil || decoded.Name != "a" {
		t.Errorf("a valid object decoded as %v, %v", decoded, err)
	}
}

func TestObjectPreservesOrderAndValues(t *testing.T) {
	object, err := ParseObject([]byte(` {"b": 1.0, "\u0061": [ 1 ], "b": "x\n"} `), jsontext.AllowDuplicateNames(true))
	if err != nil || string(Unquote(object.Get("b"))) != "x\n" || object.Get("c") != nil {
		t.Fatalf("parsed as %s, %v", object.Encode(), err)
	}
	if actual := string(object.With("b", Quote(`"`)).Encode()); actual != `{"a":[ 1 ],"b":"\""}` {
		t.Errorf("With returned %s", actual)
	}
	if actual := string(object.Encode()); actual != `{"b":1.0,"a":[ 1 ],"b":"x\n"}` {
		t.Errorf("Encode returned %s", actual)
	}
	for _, text := range []string{"", "[]", "{", `{"a"}`, `{"a":1,}`, `{1:1}`, "{}{}", `{"a":1,"a":2}`} {
		if _, err := ParseObject([]byte(text)); err == nil {
			t.Errorf("ParseObject accepted %q", text)
		}
	}
}

func TestBuilder(t *testing.T) {
	actual := NewBuilder([]byte("x")).Optional("a", nil).Nullable("b", nil).Optional("c", new("<é")).Strings("d", []string{"1", "2"}).End()
	if string(actual) != `x{"b":null,"c":"<é","d":["1","2"]}` {
		t.Errorf("actual %s", actual)
	}
}
