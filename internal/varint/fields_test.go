package varint

import "testing"

func FuzzFieldsRoundTrip(f *testing.F) {
	f.Add("", "\x7f")
	f.Add(string(make([]byte, 128)), "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")
	f.Fuzz(func(t *testing.T, first, second string) {
		if field, rest, found := CutField(second); found && len(field)+len(rest) >= len(second) {
			t.Errorf("CutField(%q) consumed no length prefix", second)
		}
		encoded := string(AppendFields(nil, first, second))
		var actualFirst, actualSecond string
		if rest, found := CutFields(encoded, &actualFirst, &actualSecond); !found || rest != "" || actualFirst != first || actualSecond != second {
			t.Errorf("%q was read back as %q and %q", encoded, actualFirst, actualSecond)
		}
		if _, found := CutFields(encoded[:len(encoded)-1], &actualFirst, &actualSecond); found {
			t.Errorf("%q was read without its last byte", encoded)
		}
	})
}
