package pathglob

import (
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestOverlaps(t *testing.T) {
	for _, c := range []struct {
		a, b     string
		folding  Folding
		expected bool
	}{
		{"a*.go", "*z.go", 0, true}, {"c/*/x.go", "c/y/*.go", 0, true}, {"a/**", "a/x/y.go", 0, true},
		{"*.go", "*.md", 0, false}, {"src/a", "src/ab", 0, false}, {"**/*.go", "**/*.md", 0, false},
		{"src", "src/a/b", 0, true}, {"src/**", "*", 0, false}, {`\[id]`, "i", 0, false}, {`\[id]`, "[[]id]/x", 0, true},
		{".*", "?", 0, false}, {".*", "*.", 0, true}, {"x[.-0]", "x[!.0]", 0, false},
		{"Src/*.GO", "src/a.go", 0, false}, {"Src/*.GO", "src/a.go", FoldCase, true},
		{"[a-c]", "[B-D]", FoldCase, true}, {"[a-c]", "D", FoldCase, false}, {"[\u212a]", "k", FoldCase, true},
		{"caf\u00e9", "cafe\u0301", FoldCase, false}, {"caf?", "cafe\u0301", FoldUnicode, true},
	} {
		a, b := &Pattern{Text: c.a, Folding: c.folding}, &Pattern{Text: c.b}
		if a.Overlaps(b) != c.expected || b.Overlaps(a) != c.expected {
			t.Errorf("%q and %q with folding %d: expected overlap = %v", c.a, c.b, c.folding, c.expected)
		}
	}
}

// matchNames is an independent matcher for one path, built on path.Match.
func matchNames(pattern, names []string) bool {
	switch {
	case len(pattern) == 0 || len(names) == 0:
		return len(pattern) == len(names)
	case pattern[0] == "**":
		return len(pattern) == 1 || matchNames(pattern[1:], names) || matchNames(pattern, names[1:])
	}
	isMatch, _ := path.Match(pattern[0], names[0])
	return isMatch && matchNames(pattern[1:], names[1:])
}

func matchPath(pattern string, names []string) bool {
	segments := strings.Split(pattern, "/")
	if IsPlain(pattern) {
		names = names[:min(len(names), len(segments))]
	}
	return matchNames(segments, names)
}

// enumerate returns every sequence of 1 to maxLength elements.
func enumerate(elements []string, maxLength int) (sequences [][]string) {
	sequences = [][]string{nil}
	for i := 0; len(sequences[i]) < maxLength; i++ {
		for _, element := range elements {
			sequences = append(sequences, append(slices.Clone(sequences[i]), element))
		}
	}
	return sequences[1:]
}

// compareWithEnumeration requires paths to contain a common match of any two overlapping patterns.
func compareWithEnumeration(t *testing.T, texts []string, paths [][]string) {
	t.Helper()
	patterns, matches := make([]*Pattern, len(texts)), make([][]bool, len(texts))
	for i, text := range texts {
		patterns[i] = &Pattern{Text: text}
		for _, names := range paths {
			matches[i] = append(matches[i], matchPath(text, names))
		}
	}
	index, skipNone := NewIndex(patterns, 0), func(int) bool { return false }
	for i, pattern := range patterns {
		overlaps := index.FindOverlaps(pattern, skipNone)
		for j := range patterns {
			expected := false
			for k := 0; k < len(paths) && !expected; k++ {
				expected = matches[i][k] && matches[j][k]
			}
			if slices.Contains(overlaps, j) != expected {
				t.Fatalf("%q and %q: expected overlap = %v", texts[i], texts[j], expected)
			}
		}
	}
	for k := 0; k < len(paths); k += 1 + k/50 {
		overlaps := index.FindOverlaps(&Pattern{Text: strings.Join(paths[k], "/"), IsFile: true}, skipNone)
		for i := range patterns {
			if slices.Contains(overlaps, i) != matches[i][k] {
				t.Fatalf("%q and the file %q: expected match = %v", texts[i], paths[k], matches[i][k])
			}
		}
	}
}

func generatePatterns(elements []string, maxLength int, separator string) (texts []string) {
	random := rand.New(rand.NewPCG(16, 1))
	for len(texts) < 200 {
		parts := make([]string, 1+random.IntN(maxLength))
		for i := range parts {
			parts[i] = elements[random.IntN(len(elements))]
		}
		if text := strings.Join(parts, separator); Validate(text) == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

func TestNameOverlapAgreesWithEnumeration(t *testing.T) {
	var paths [][]string
	for _, chars := range enumerate([]string{"a", "b", "c", "."}, 6) {
		if name := strings.Join(chars, ""); name != "." && name != ".." {
			paths = append(paths, []string{name})
		}
	}
	compareWithEnumeration(t, generatePatterns([]string{"a", "b", ".", "*", "*", "?", "[a-b]", "[^a]"}, 4, ""), paths)
}

func TestPathOverlapAgreesWithEnumeration(t *testing.T) {
	texts := generatePatterns([]string{"a", "b", "ab", "*", "a*", "*b", "**", "**"}, 3, "/")
	compareWithEnumeration(t, texts, enumerate([]string{"a", "b", "ab"}, 7))
}

func FuzzValidate(f *testing.F) {
	for _, seed := range []string{"src", "**/*.go", "[!a-z]?", `\[id]/{x}`, "[]]"} {
		if err := Validate(seed); err != nil {
			f.Fatalf("Validate(%q) = %v", seed, err)
		}
		f.Add(seed)
	}
	for _, seed := range []string{"", "a//b", "[z-a]", "[a", "**.go", `a\`, "{a,b}", "[[:digit:]]", strings.Repeat("?", MaxWildcards+1), strings.Repeat("a", MaxBytes+1)} {
		if Validate(seed) == nil {
			f.Fatalf("Validate(%q) = nil", seed)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, b := &Pattern{Text: text, Folding: FoldCase | FoldUnicode}, &Pattern{Text: "**/a*"}
		if Validate(text) == nil && a.Overlaps(b) != b.Overlaps(a) {
			t.Errorf("the overlap of %q and %q is asymmetric", a.Text, b.Text)
		}
	})
}
