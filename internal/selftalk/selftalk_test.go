package selftalk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitnova/internal/markdown"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

type example struct{ text, expected string }

func loadExamples(t testing.TB) (all []example) {
	data, err := os.ReadFile(filepath.Join(scripttest.Root(), "testdata", "selftalk", "sentences.txt"))
	if err != nil {
		t.Fatal(err)
	}
	expected := ""
	for line := range strings.SplitSeq(string(data), "\n") {
		switch {
		case line == "" || line[0] == '#' && !strings.Contains(line, `\n`):
		case line[0] == '[':
			expected = strings.Trim(line, "[]")
		default:
			all = append(all, example{strings.ReplaceAll(line, `\n`, "\n"), expected})
		}
	}
	return all
}

func scanShapes(text string) string {
	var found []string
	for _, claim := range scan(passageReader, []byte(text)) {
		found = append(found, string(claim.Shape))
	}
	return strings.Join(found, " ")
}

func TestSentences(t *testing.T) {
	for _, e := range loadExamples(t) {
		for _, text := range []string{e.text, e.text + "\n", "\ufeff" + strings.ReplaceAll(e.text+"\n", "\n", "\r\n")} {
			if actual := scanShapes(text); actual != e.expected {
				t.Errorf("%q: actual [%s], expected [%s]", text, actual, e.expected)
				break
			}
		}
	}
}

func TestExemptionsApplyToEveryShape(t *testing.T) {
	for _, e := range loadExamples(t) {
		if e.expected == "" || e.expected == "DATED" || strings.ContainsAny(e.text, "\n\"<>;") {
			continue
		}
		for _, template := range []string{`She wrote "%"`, "Rule: %", "Never say %", "I want to stop saying %", "```\n%\n```", "`%`"} {
			if text := strings.Replace(template, "%", e.text, 1); scanShapes(text) != "" {
				t.Errorf("%q: actual [%s]", text, scanShapes(text))
			}
		}
	}
}

func TestLinesAndText(t *testing.T) {
	page := "---\nname: x\nabout: >\n  I am\n  fallible.\n---\n# Sums\nFine [so\nfar](a.md\n'title'). I am *bad*\nat `long` sums.\n\n" +
		"<div>\n<pre>\nx\n</pre>\nI have no map.\n</div>\n\n> - Good.\n>   Haste is my chief vice (sadly).\n"
	expected := []Claim{
		{Standing, 4, "I am fallible."}, {Standing, 10, "I am bad at long sums."},
		{Foreclosure, 17, "I have no map."}, {VerdictIdiom, 21, "Haste is my chief vice (sadly)."},
	}
	if actual := scan(passageReader, []byte(page)); !slices.Equal(actual, expected) {
		t.Errorf("actual %v\nexpected %v", actual, expected)
	}
}

var unfilteredReader = markdown.NewPassageReader(func([]byte) bool { return true })

func TestPrefilterDoesNotChangeResults(t *testing.T) {
	pieces := []string{"", "", "plain", "é", "===", "---", "```", "- a", "2. a", "> a", "    a", "| a | b |", "|-|-|", "[a]: b", "<div>", "[^1]: a"}
	line := rapid.OneOf(rapid.SampledFrom(pieces), rapid.Map(rapid.SampledFrom(loadExamples(t)), func(e example) string { return e.text }))
	rapid.Check(t, func(t *rapid.T) {
		page := []byte(strings.Join(rapid.SliceOfN(line, 1, 20).Draw(t, "lines"), "\n"))
		if actual, expected := scan(passageReader, page), scan(unfilteredReader, page); !slices.Equal(actual, expected) {
			t.Fatalf("%q:\nactual %v\nexpected %v", page, actual, expected)
		}
	})
}

func TestInvalidNotationIsRejected(t *testing.T) {
	for _, text := range []string{"word", "[a]\n<b>", "[a]\nx <a>", "[a]\n[a]", "[a]\nx//y", "[a]\n!"} {
		if _, err := parseSections(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzScan(f *testing.F) {
	expectedByText := map[string]string{}
	for _, e := range loadExamples(f) {
		f.Add(e.text)
		expectedByText[e.text] = e.expected
	}
	f.Fuzz(func(t *testing.T, text string) {
		if expected, isSeed := expectedByText[text]; isSeed && scanShapes(text) != expected {
			t.Errorf("actual [%s], expected [%s]", scanShapes(text), expected)
		}
		lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
		for _, claim := range scan(passageReader, []byte(text)) {
			if claim.Line < 1 || claim.Line > lines || claim.Text == "" {
				t.Errorf("%+v in %d lines", claim, lines)
			}
		}
	})
}

func FuzzPatterns(f *testing.F) {
	const seedNotation, seedText = "[a]\nI, _ly\n[b]\n!x <a>* am/is? _ $", "I really am fine"
	f.Add(seedNotation, seedText)
	f.Fuzz(func(t *testing.T, notation, text string) {
		patterns, err := parseSections(notation)
		tokens := tokenize(nil, markdown.Passage{Text: text})
		if notation == seedNotation && text == seedText && (err != nil || patterns["a"].match(tokens) == 0) {
			t.Fatalf("the seed does not match; error: %v", err)
		}
		for name, p := range patterns {
			if p.match(tokens)>>(len(tokens)+1) != 0 {
				t.Errorf("[%s] matches past the end", name)
			}
		}
	})
}
