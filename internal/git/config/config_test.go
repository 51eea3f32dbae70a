package config

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzSetAllPreservesOtherSettings(f *testing.F) {
	for text, value := range map[string]string{
		"[core]\n\tbare = false\n[nova \"bus\"]\n\tname = Old\n": "Ada",
		"\ufeff[nova \"bus\"] name = a\\\n b ; c\r\n[a.B]\nbare": " \"#\\\t",
		"[a]\nb = c\\": "x",
	} {
		if settings, err := Parse([]byte(text), "f"); err != nil || len(settings) == 0 {
			f.Errorf("seed %q parsed as %v, %v", text, settings, err)
		}
		f.Add(text, value)
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		before, err := Parse([]byte(text), "f")
		if err != nil || strings.Contains(value, "\r") || !utf8.ValidString(text) {
			return
		}
		written, err := SetAll(text, "nova", "bus", [][2]string{{"name", value}})
		if err != nil {
			t.Fatal(err)
		}
		after, err := Parse([]byte(written), "f")
		if err != nil || after.Get("nova.bus.name") != value {
			t.Fatalf("%q gives %v, %v", written, after, err)
		}
		for _, s := range before {
			if s.Key != "nova.bus.name" && after.Get(s.Key) != before.Get(s.Key) {
				t.Fatalf("%s changed in %q", s.Key, written)
			}
		}
	})
}
