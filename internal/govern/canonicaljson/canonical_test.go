package canonicaljson

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"
	"testing"
)

func TestCanonical(t *testing.T) {
	for text, expected := range map[string]string{
		`{ "b" : [1, {"d":null,"c":true}], "a":"" }`:                   `{"a":"","b":[1,{"c":true,"d":null}]}`,
		`{"\ud83c\udf50":1,"\uff5e":2}`:                                `{"～":2,"🍐":1}`,
		`"\u003c\/\u2028\u007f\u001F\u0008"`:                           "\"</\u2028\x7f\\u001f\\b\"",
		`[9007199254740993,18446744073709551615,-9223372036854775808]`: `[9007199254740993,18446744073709551615,-9223372036854775808]`,
		`[1.0,1e2,0.50,-0,1e16,1.5e-7,0.00001]`:                        `[1.0,100.0,0.5,-0.0,1e16,1.5e-7,0.00001]`,
	} {
		if actual, err := Canonicalize([]byte(text)); string(actual) != expected {
			t.Errorf("%s: actual %s, %v; expected %s", text, actual, err, expected)
		}
	}
	for _, text := range []string{`18446744073709551616`, `1e999`, `{"a":1,"a":2}`, `"\ud800"`, strings.Repeat("[", 200) + strings.Repeat("]", 200)} {
		if actual, err := Canonicalize([]byte(text)); err == nil {
			t.Errorf("%.30s was accepted as %.30s", text, actual)
		}
	}
}

func TestDecodeHexRejectsNonCanonicalText(t *testing.T) {
	for text, expected := range map[string]bool{"x:09af": true, "x:09aF": false, "x:09a": false, "y:09af": false, "x:09ag": false} {
		if actual := DecodeHex(make([]byte, 2), text, "x:"); actual != expected {
			t.Errorf("%s: %v", text, actual)
		}
	}
}

func FuzzCanonical(f *testing.F) {
	seed := []byte(`{"b":[1.5e300,"\u00e9",{}],"a":-0,"{":{"":[]}}`)
	if _, err := Canonicalize(seed); err != nil {
		f.Fatalf("the seed is rejected: %v", err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text []byte) {
		once, err := Canonicalize(text)
		if err != nil {
			return
		}
		if twice, err := Canonicalize(once); err != nil || !bytes.Equal(once, twice) || !jsontext.Value(once).IsValid() {
			t.Fatalf("%q became %q and then %q, %v", text, once, twice, err)
		}
	})
}
