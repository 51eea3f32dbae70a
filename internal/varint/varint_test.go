package varint

import "testing"

func FuzzDecoder(f *testing.F) {
	f.Add(-1, "")
	f.Add(300, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")
	f.Fuzz(func(t *testing.T, number int, text string) {
		encoded := string(AppendString(AppendInts(nil, number), text))
		if d := (Decoder{Rest: encoded}); d.ReadInt() != number || d.ReadString() != text || d != (Decoder{}) {
			t.Errorf("%q does not decode to %d and %q", encoded, number, text)
		}
		if d := (Decoder{Rest: encoded[:len(encoded)-1]}); d.ReadInt() != number || d.ReadString() != "" || !d.Failed {
			t.Errorf("%q decodes without its last byte", encoded)
		}
		for d := (Decoder{Rest: text}); d.Rest != ""; {
			d.ReadString()
		}
	})
}
