package memory

import (
	"slices"
	"strings"
	"testing"
)

func TestSnippet(t *testing.T) {
	for text, expected := range map[string]string{
		"> **Café**,\n  `a_b`":              "café, a b",
		"[lamp](w.md)":                      "lamp w.md",
		"灯台灯台":                              "灯台灯…",
		strings.Repeat("# ", 500) + "Late.": "late.",
	} {
		if actual := FormatSnippet([]byte(text), 10); actual != expected {
			t.Errorf("%q gives %q, expected %q", text, actual, expected)
		}
	}
}

func FuzzGold(f *testing.F) {
	const seed = "# rows\nred fox\ta.md, b\n\n\"a, \"\"b\"\"\"\t\"c,d\"\n"
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := ParseGold("gold", []byte(text))
		if text == seed && (err != nil || len(rows) != 2 || rows[1].Query != `a, "b"`) {
			t.Fatalf("the seed gives rows %q and error %v", rows, err)
		}
		for _, row := range rows {
			if err == nil && (row.Query == "" || len(row.Expected) == 0 || slices.Contains(row.Expected, "")) {
				t.Fatalf("accepted %q", row)
			}
		}
	})
}
