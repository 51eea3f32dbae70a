package markdown

import (
	"slices"
	"strings"
	"testing"
)

func FuzzIterateUnfencedLines(f *testing.F) {
	const seed = "a\r\n````\n```mdx-code-block\nexample\n```\n````\n```mdx-code-block\n b\n```\n```c```\n~~~\nunclosed"
	if lines, expected := slices.Collect(IterateUnfencedLines([]byte(seed))), []string{"a", "b", "```c```"}; !slices.Equal(lines, expected) {
		f.Fatalf("got %q, expected %q", lines, expected)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, source string) {
		if unwrapped := string(unwrapMDXBlocks([]byte(source))); len(unwrapped) != len(source) || strings.Count(unwrapped, "\n") != strings.Count(source, "\n") {
			t.Errorf("positions in %q differ from those in %q", unwrapped, source)
		}
		for line := range IterateUnfencedLines([]byte(source)) {
			if line == "" || strings.HasPrefix(line, "~~~") {
				t.Errorf("got the line %q, expected text outside a fence", line)
			}
		}
	})
}
