package jsonutil

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"maps"
	"strings"
	"testing"
)

func TestCheckComplexityEnforcesExactLimits(t *testing.T) {
	nest := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, test := range []struct {
		text          string
		maxItemCount  int
		expectedError string
	}{
		{`{"a":[1,{}]}`, 5, ""},
		{`{"a":[1,{}]}`, 4, "limit of 4 keys and values"},
		{`["[,:,:,:"]`, 2, ""},
		{nest(maxDepth), 1000, ""},
		{nest(maxDepth + 1), 1000, "nested more than 128 deep"},
	} {
		err := CheckComplexity([]byte(test.text), test.maxItemCount)
		if (err == nil) != (test.expectedError == "") || err != nil && !strings.Contains(err.Error(), test.expectedError) {
			t.Errorf("%.20s with the limit %d: actual %v, expected %q", test.text, test.maxItemCount, err, test.expectedError)
		}
	}
}

func TestParseObjectLimitsMemberCount(t *testing.T) {
	text := "{" + strings.Repeat(`"":0,`, maxMemberCount) + `"":0}`
	if _, err := ParseObject([]byte(text), jsontext.AllowDuplicateNames(true)); !errors.Is(err, errTooManyMembers) {
		t.Errorf("actual %v, expected %v", err, errTooManyMembers)
	}
}

func FuzzParseObjectAgreesWithUnmarshal(f *testing.F) {
	for _, seed := range []string{`{}`, ` { "a\n" : [1, {"b":null}], "\ud83d\ude00":"c" } `, `{"a":1,"a":2}`, `{"a":1}{}`, `{"a":1,}`, `null`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var expected map[string]jsontext.Value
		isObject := json.Unmarshal(text, &expected) == nil && expected != nil
		object, err := ParseObject(text)
		if (err == nil) != isObject {
			t.Fatalf("ParseObject returned %v, but Unmarshal found an object: %t", err, isObject)
		} else if err != nil {
			return
		}
		var actual map[string]jsontext.Value
		if err := json.Unmarshal(object.Encode(), &actual); err != nil || !maps.EqualFunc(actual, expected, func(a, b jsontext.Value) bool { return bytes.Equal(a, b) }) {
			t.Errorf("the object encodes to %s, with the error %v", object.Encode(), err)
		}
	})
}
