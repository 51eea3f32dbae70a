package claims

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gitnova/internal/textfile"
)

func FuzzParse(f *testing.F) {
	const claim = "**Evidence:** `a.go:1` — `package a`"
	for document, expectedLines := range map[string][]int{
		claim:                              {1},
		"<!--\n" + claim + "\n-->":         {2},
		"- ```\n  " + claim + "\n" + claim: {3},
		"1. a\n\t- " + claim + "\n\n\t\t\t" + claim: {2},
		"# Title\n    " + claim:                     nil,
		"- **Evidence:** `a.go:1@ABCDEF0`\n\n  ~~~\n  " + claim + "\n  ~~~\n**Evidence:** `rg a` -> 1 result": {1, 6},
	} {
		var lines []int
		for parsed := range Parse(document) {
			if parsed.Kind != KindMalformed {
				lines = append(lines, parsed.Line)
			}
		}
		if !slices.Equal(lines, expectedLines) {
			f.Errorf("%q has claims at the lines %v, expected %v", document, lines, expectedLines)
		}
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, document string) {
		for parsed := range Parse(document) {
			if parsed.Kind != KindPresence || strings.ContainsAny(document, "\r\ufeff") || !utf8.ValidString(document) {
				continue
			}
			if matches, _ := newSourceFile([]byte(strings.Join(parsed.Quote, "\n"))).findMatches(parsed.Quote); !slices.Equal(matches, []int{1}) {
				t.Errorf("the quote %q matches itself at the lines %v", parsed.Quote, matches)
			}
		}
	})
}

func TestSuffixArrayAgreesWithScan(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "\t value  %d; value %[1]d;\u00a0\r\n", i)
	}
	file := newSourceFile([]byte(text.String()))
	for i := range 500 {
		if matches, _ := file.findMatches([]string{fmt.Sprintf("value %d;", i)}); !slices.Equal(matches, []int{i + 1}) {
			t.Fatalf("value %d matches the lines %v", i, matches)
		}
	}
}

func TestCorrectLineNumbersKeepsEncoding(t *testing.T) {
	for name, encode := range map[string]func(string) string{
		"BOM and CRLF": func(text string) string { return textfile.BOM + strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":           func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"UTF-16":       func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" },
	} {
		const format = "a.go:9\n**Evidence:** `a.go:%s@ABCDEF0` - `a.go:09`\n"
		raw := []byte(encode(fmt.Sprintf(format, "09")))
		actual, err := CorrectLineNumbers(raw, []Result{{Claim: slices.Collect(Parse(string(textfile.Decode(raw))))[0], CorrectedLine: 12}})
		if expected := encode(fmt.Sprintf(format, "12")); err != nil || string(actual) != expected {
			t.Errorf("%s: got %q and error %v, expected %q", name, actual, err, expected)
		}
	}
}

func TestParseLimitsQuoteLengthAndListDepth(t *testing.T) {
	formatQuote := func(lineCount int) string {
		return "**Evidence:** `a.go:1`\n```\n" + strings.Repeat("a\n", lineCount) + "```\n"
	}
	formatList := func(depth int) string { return strings.Repeat("- ", depth) + "**Binds at:** `build-time`\n" }
	for document, expected := range map[string][]Kind{
		formatQuote(maxQuoteLineCount): {KindPresence}, formatQuote(maxQuoteLineCount + 1): {KindMalformed},
		formatList(maxListDepth): {KindMoment}, formatList(maxListDepth + 1): nil,
	} {
		var actual []Kind
		for parsed := range Parse(document) {
			actual = append(actual, parsed.Kind)
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("a document of %d bytes has the claims %v, expected %v", len(document), actual, expected)
		}
	}
}

func TestPlanPayloadAcceptsUnpairedSurrogate(t *testing.T) {
	if request, err := ParsePlanPayload([]byte(`{"tool_input":{"plan":"a\ud83d b"}}`)); err != nil || request.Text != "a\ufffd b" {
		t.Errorf("actual plan %q and error %v", request.Text, err)
	}
}

func TestConfigLimitsBraceExpansion(t *testing.T) {
	if _, err := ParseConfig([]byte(`{"docs":["` + strings.Repeat("{a,b}", 10) + `"]}`)); err == nil || !strings.Contains(err.Error(), "limit of 1000 patterns") {
		t.Errorf("actual error %v, expected the limit of brace expansion", err)
	}
}

func TestQuoteMatchesInEitherUnicodeForm(t *testing.T) {
	for _, forms := range [][2]string{{"caf\u00e9", "cafe\u0301"}, {"cafe\u0301", "caf\u00e9"}} {
		claim := slices.Collect(Parse("**Evidence:** `a:1` - `" + forms[0] + "`"))[0]
		if matches, _ := newSourceFile([]byte(forms[1])).findMatches(claim.Quote); len(matches) != 1 {
			t.Errorf("%+q does not match %+q", forms[0], forms[1])
		}
	}
}
