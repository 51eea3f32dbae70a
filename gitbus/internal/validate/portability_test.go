package validate

import (
	"strings"
	"testing"
)

func TestFindPortabilityProblem(t *testing.T) {
	t.Parallel()
	for expected, paths := range map[string][]string{
		"": {
			"auxiliary", "a.aux", "com", "com0", "com10", "console.log", ".aux", "a b/ c.md", "from-aux/1.md", "日本語.md",
			strings.Repeat("日", 85), strings.Repeat("a/", 511) + "b",
		},
		"device":          {"aux", "AUX.c", "a/Nul.tar.gz", "con/a", "prn .txt", "COM1", "lpt9.md", "lpt0", "com²", "CONIN$", "conout$.x"},
		"character":       {"a<", "a>b", "a/b:c", `a"`, `a\b`, "a|b", "why?", "*", "a\tb", "a\nb/c"},
		"dot or a space":  {"a.", "a ", "a./b", "a/b /c", "..."},
		"has 256 bytes":   {strings.Repeat("a", 256), "a/" + strings.Repeat("日", 85) + "x/b"},
		"has 1024 bytes":  {strings.Repeat("a/", 511) + "bc"},
		"not valid UTF-8": {"caf\xe9"},
	} {
		for _, path := range paths {
			if problem := findPortabilityProblem(path); !strings.Contains(problem, expected) || expected == "" && problem != "" {
				t.Errorf("findPortabilityProblem(%q) = %q, expected %q", path, problem, expected)
			}
		}
	}
}
