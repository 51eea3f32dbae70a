package gitcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gitnova/internal/git/config"
	"gitnova/internal/markdown"
	"gitnova/internal/scripttest"
)

const (
	ledgerHead = "| a | b | c | d |\n|---|---|---|---|\n"
	ledgerRow  = "| f | h | g | b |\n"
)

var ledgerCases = []struct{ name, text, expected string }{
	{"a title above", "Title | of it\n" + ledgerHead + ledgerRow, "anchors [4] malformed []"},
	{"two tables", ledgerHead + ledgerRow + "\ntext\n" + ledgerHead + ledgerRow, "anchors [3 8] malformed []"},
	{"another table", "| a | b |\n|-|-|\n| c | d |\n" + ledgerRow, "anchors [] malformed [4]"},
	{"a fence", "````\n" + ledgerHead + "```\n" + ledgerRow + "```` no\n````\n" + ledgerHead + ledgerRow, "anchors [10] malformed []"},
	{"a span is no fence", "```a``` b\n" + ledgerHead + ledgerRow, "anchors [4] malformed []"},
	{"an open fence", ledgerHead + ledgerRow + "~~~\n" + ledgerRow, "anchors [3] malformed [4]"},
	{"a separator among rows", ledgerHead + ledgerHead, "anchors [3] malformed [4]"},
	{"widths differ", "| a | b | c | d |\n|---|---|---|\n" + ledgerRow, "anchors [] malformed [2]"},
	{"a row after a blank line", ledgerHead + ledgerRow + "\n" + ledgerRow, "anchors [3] malformed [5]"},
	{"rows with no table", "| a |\n| b |\n", "anchors [] malformed [1]"},
	{"an indented row", ledgerHead + ledgerRow + "\t" + ledgerRow, "anchors [3] malformed [4]"},
	{"indented code", "text\n\n    " + ledgerRow, "anchors [] malformed []"},
	{"prose", "a | b | c | d\n", "anchors [] malformed []"},
}

func TestLedger(t *testing.T) {
	for _, c := range ledgerCases {
		var anchors, malformed []int
		l := parseLedger(c.text)
		for _, a := range l.anchors {
			anchors = append(anchors, a.line)
		}
		for _, row := range l.malformed {
			malformed = append(malformed, row.line)
		}
		if actual := fmt.Sprint("anchors ", anchors, " malformed ", malformed); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", c.name, actual, c.expected)
		}
	}
}

func FuzzLedger(f *testing.F) {
	for _, c := range ledgerCases {
		f.Add(c.text)
	}
	if anchors := parseLedger(ledgerHead + ledgerRow).anchors; len(anchors) != 1 {
		f.Fatalf("a valid ledger has anchors %+v, expected one", anchors)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		for _, a := range parseLedger(text).anchors {
			if !strings.Contains(lines[a.line-1], a.fragment) {
				t.Errorf("line %d does not contain %q", a.line, a.fragment)
			}
		}
	})
}

func FuzzFloors(f *testing.F) {
	for name, validate := range map[string]func(string) []string{"SEED.md": validateSeed, "SEED-CORE.md": validateCore} {
		text, err := os.ReadFile(filepath.Join(scripttest.Root(), "testdata", "self", name))
		if err != nil {
			f.Fatal(err)
		}
		if problems := validate(string(text)); problems != nil {
			f.Fatalf("seed %s was rejected: %q", name, problems)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if (validateCore(text) == nil || validateSeed(text) == nil) && !strings.Contains(normalizeWords(text), "never grade the self") {
			t.Error("a document without a required floor was accepted")
		}
	})
}

func FuzzSettings(f *testing.F) {
	for seed, expectedCheckCount := range map[string]int{
		"[nocode]\nallow=a/\ndeny-ext=x,y\n[links]\nexclude=**/a\nenabled\n[kernel]\nfile=a\nmax-tokens=3\nbytes-per-token=1e9\n": 3,
		"[floors]\ncore=a\nsource=b\n[corpus]\nledger=a\nroot=.\nmin-anchors=1\n[bus \"x\"]\ny\n":                                 4,
	} {
		written, err := config.Parse([]byte(seed), "seed")
		if err != nil {
			f.Fatal(err)
		}
		if settings, err := parseSettings(written); err != nil || len(settings.Checks) != expectedCheckCount {
			f.Fatalf("seed %q: checks %v, error %v; expected %d checks", seed, settings.Checks, err, expectedCheckCount)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		written, _ := config.Parse([]byte(text), "fuzz")
		if settings, err := parseSettings(written); err == nil && findRelaxedSettings(settings, settings) != nil {
			t.Errorf("equal settings are reported as relaxed: %v", findRelaxedSettings(settings, settings))
		}
	})
}

func FuzzCacheRecord(f *testing.F) {
	seed := &fileSummary{depth: depthAnchors, lineCount: 300, anchors: "a\x00b\x00", links: markdown.Scan([]byte("[a](b\\_c.md)")).Links}
	encoded := string(appendSummary(nil, seed))
	if decoded := decodeSummary(encoded); !reflect.DeepEqual(decoded, seed) {
		f.Fatalf("seed decoded as %+v, expected %+v", decoded, seed)
	}
	f.Add(encoded)
	f.Fuzz(func(t *testing.T, record string) {
		new(summaryCache).parseRecords(record)
		if summary := decodeSummary(record); summary.depth <= depthDirectives && !reflect.DeepEqual(decodeSummary(string(appendSummary(nil, summary))), summary) {
			t.Errorf("%+v changes in an encoding round trip", summary)
		}
	})
}

func TestGetRelativePath(t *testing.T) {
	for _, c := range [][3]string{{"", "a/b", "a/b"}, {"a", "a/b", "b"}, {"a/b", "a/bc", "../bc"}, {"ab/c", "a", "../../a"}, {"a", "a", "."}} {
		if actual := getRelativePath(c[0], c[1]); actual != c[2] {
			t.Errorf("%s from %s: got %s", c[1], c[0], actual)
		}
	}
}
