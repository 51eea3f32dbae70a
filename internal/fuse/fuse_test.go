package fuse

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

// expectedByContent maps file content to "clear", "blown" or a substring of the error.
var expectedByContent = map[string]string{
	`{}`:                                  "clear",
	`{"lockdown":null,"quarantine":null}`: "clear",
	`{"note":"mine","quarantine":{}}`:     "clear",
	`{"lockdown":null,"quarantine":{},"last_lockdown":{"reason":"x"}}`: "clear",
	`{"lockdown":{}}`:                     "blown",
	`{"Lock_Down":{}}`:                    "blown",
	"\ufeff{\r\n\"lockdown\":{}\r\n}\r\n": "blown",
	"":                                    "empty",
	"\x00\x01":                            "binary",
	`null`:                                "expected a JSON object",
	`[]`:                                  "expected a JSON object",
	`{"lockdown":false}`:                  `"lockdown" must be an object`,
	`{"quarantine":["a"]}`:                `"quarantine" must be an object`,
	`{"quarantine":{"a":{"at":1}}}`:       `"quarantine/a/at" must be a string`,
	`{"lockdown":{},"lockdown":null}`:     "duplicate",
	`{"lockdown":{},"LOCKDOWN":null}`:     "duplicate",
	`{"lockdown":null}{"lockdown":{}}`:    "invalid JSON",
	`{"lockdown":null`:                    "invalid JSON",
	"{\"lockdown\":\n":                    "column 13: invalid JSON",
	`{"lockdwon":{}}`:                     "misspelling",
	`{"lockdown":null,"quarantine":{},"lockdwon":{}}`:          "misspelling",
	`{"lockdown":null,"quarantine":{},"Quarantined":{"a":{}}}`: "misspelling",
	`{"locked":true,"quarantine":{}}`:                          "may replace",
	`{"lockdown":null,"blocked":["a"]}`:                        "may replace",
	`{"name":"some-package","version":"1.0.0"}`:                "neither",
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "box.json")
	for content, expected := range expectedByContent {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		actual := "clear"
		if box, err := readBox(path); err != nil {
			actual = err.Error()
		} else if box.Lockdown != nil {
			actual = "blown"
		}
		if !strings.Contains(actual, expected) {
			t.Errorf("%q: actual %q, expected %q", content, actual, expected)
		}
	}
}

func TestOversizedBoxErrorNamesPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "box.json")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, maxBoxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), path+" is over the limit") {
		t.Errorf("error = %v, expected a size limit error that names the path", err)
	}
}

func TestFindSpellings(t *testing.T) {
	for stored, query := range map[string]string{
		"café": "CAFE\u0301", "straße": "STRASSE", "οδος": "ΟΔΟΣ", "istanbul": "I\u0307stanbul",
		"forum": "ｆｏｒｕｍ", "wiki": "wi\u200bki\u00ad", "a b": "a\u00a0\x01b\n", "a\ufffd": "a\xff",
	} {
		box := Box{Quarantine: map[string]Fuse{stored: {}, "cafe": {}}}
		if actual := box.FindSpellings(NormalizeSurface(query)); len(actual) != 1 || actual[0] != stored {
			t.Errorf("%q finds %q, expected %q", query, actual, stored)
		}
	}
}

func TestNormalizeReason(t *testing.T) {
	for reason, expected := range map[string]string{" Two\n\tLines ": "Two Lines", "\x01\x02": `\x01\x02`, " \n": ""} {
		if actual := NormalizeReason(reason); actual != expected {
			t.Errorf("%q: actual %q, expected %q", reason, actual, expected)
		}
	}
}

func TestAnyQuarantinedNameIsFoundInAnyForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.String().Filter(func(s string) bool { return NormalizeSurface(s) != "" }).Draw(t, "name")
		// nova-tools stores a name in lower case, without Unicode normalization.
		for _, stored := range []string{NormalizeSurface(name), strings.ToLower(collapseWhitespace(name))} {
			text, err := (&Box{Quarantine: map[string]Fuse{stored: {}}}).encode()
			if err != nil {
				t.Fatal(err)
			}
			box, err := parseBox(text)
			if err != nil {
				t.Fatal(err)
			}
			for _, form := range []string{name, norm.NFD.String(name), norm.NFC.String(name), " " + name + "\n"} {
				if len(box.FindSpellings(NormalizeSurface(form))) != 1 {
					t.Fatalf("%+q does not find %+q", form, stored)
				}
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for content := range expectedByContent {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		box, err := parseBox(text)
		if err != nil {
			// The seed with a BOM is valid only after textfile has decoded it.
			if expected := expectedByContent[string(text)]; (expected == "clear" || expected == "blown") && text[0] == '{' {
				t.Fatalf("valid box %q was rejected: %v", text, err)
			}
			return
		}
		written, err := box.encode()
		if err != nil {
			t.Fatal(err)
		}
		reparsed, err := parseBox(written)
		if err != nil {
			t.Fatal(err)
		}
		rewritten, _ := reparsed.encode()
		if !bytes.Equal(written, rewritten) || (box.Lockdown == nil) != (reparsed.Lockdown == nil) || len(box.Quarantine) != len(reparsed.Quarantine) {
			t.Fatalf("a write changed the box:\n%s\n%s", text, written)
		}
	})
}

func TestCheck(t *testing.T) {
	quarantines := map[string]Fuse{"wiki": {Reason: "second"}, "Wiki": {Reason: "first"}, "": {Reason: "blank"}}
	for _, test := range []struct {
		lockdown                    *Fuse
		surface, reason, storedName string
		state                       State
	}{
		{nil, "", "", "", Clear},
		{nil, "forum", "", "", Clear},
		{nil, "WIKI", "first", "Wiki", Quarantined},
		{&Fuse{Reason: "all"}, "", "all", "", LockedDown},
		{&Fuse{Reason: "all"}, "wiki", "all", "", LockedDown},
	} {
		actual := (&Box{Lockdown: test.lockdown, Quarantine: quarantines}).Check(test.surface)
		if actual.State != test.state || actual.Fuse.Reason != test.reason || actual.StoredName != test.storedName {
			t.Errorf("actual %+v, expected %+v", actual, test)
		}
	}
}
