package format

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func loadExampleRoster(t testing.TB) *Roster {
	t.Helper()
	text, err := os.ReadFile("../../../testdata/bus/participants.json")
	if err != nil {
		t.Fatal(err)
	}
	roster, err := ParseRoster(text)
	if err != nil {
		t.Fatal(err)
	}
	return roster
}

func TestIDVectors(t *testing.T) {
	roster := loadExampleRoster(t)
	for _, c := range []struct {
		header             Header
		body, at, id, path string
	}{
		{Header{From: "Cy", To: "Ada", Subject: "Lamp oil"}, "We are low.", "2026-10-05T08:03:09Z",
			"cy-feb6aa083628", "from-cy/2026-10-05T0803Z-lamp-oil-feb6aa083628.md"},
		{Header{From: "the archivist (night desk)", To: "Cy and Bo Quill", Cc: "Everybody on the bus", Re: []string{"cy-feb6aa083628"}, Kind: "note", Subject: "Café: 2 crates!"},
			"Ordered.  \r\n\r\n\tDue Friday.\r\n\r\n", "2026-10-14T21:40:00Z",
			"ada-5686c5aae2d1", "from-ada/2026-10-14T2140Z-caf-2-crates-5686c5aae2d1.md"},
		{Header{From: "Bo", To: "Ada", Re: []string{"cy-feb6aa083628", "ada-5686c5aae2d1"}, Kind: "receipt", Subject: "✓"}, "Noted.", "2026-12-31T23:59:59Z",
			"bo-e76d53144b35", "from-bo/2026-12-31T2359Z-note-e76d53144b35.md"},
	} {
		at, _ := time.Parse(time.RFC3339, c.at)
		note := roster.AssignIdentity(c.header, NormalizeBody(c.body), "", at)
		if note.ID != c.id || note.Path != c.path {
			t.Errorf("actual %s at %s, expected %s at %s", note.ID, note.Path, c.id, c.path)
		}
		if parsed, _, err := ParseNote("", note.Render(note.Body)); err != nil || !parsed.At.Equal(at) || parsed.ID != c.id {
			t.Errorf("read back as %+v, %v", parsed, err)
		}
	}
}

func TestSlugIsTruncatedAtAWord(t *testing.T) {
	for subject, expected := range map[string]string{
		strings.Repeat("abcdefghi ", 7): strings.Repeat("abcdefghi-", 5) + "abcdefghi",
		strings.Repeat("x", 70):         strings.Repeat("x", 60),
	} {
		if actual := MakeSlug(subject); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}

func TestAddresses(t *testing.T) {
	roster := loadExampleRoster(t)
	for line, expected := range map[string]string{
		"bo quill; ADA":                    "Bo Ada",
		"Ada, Bo, and Cy":                  "Ada Bo Cy",
		"Ada AND for Bo & Cy — Dana":       "Ada Bo Cy Dana",
		"Ada (Bo, Cy) (again)":             "Ada",
		"Ada night shift":                  "Ada",
		"Cy; Everybody on the bus":         "Cy Ada Bo Dana",
		"Ada Bo":                           "?Ada Bo",
		"Ada Bo at home":                   "?Ada Bo at home",
		"Adam; (nobody); Bo Quill at home": "Bo ?Adam",
	} {
		a := roster.ResolveAddress(line)
		actual := a.Names()
		for _, unknown := range a.Unknown {
			actual = append(actual, "?"+unknown)
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%q resolves to %v, expected %s", line, actual, expected)
		}
	}
	for _, from := range []string{"Bo, at home", "Everybody on the bus", "Bo; Bo"} {
		if roster.ResolveAddress(from).FindSingleParticipant() != nil {
			t.Errorf("From: %s names one sender", from)
		}
	}
}

func TestInvalidRosters(t *testing.T) {
	const sender = `"git_name":"A","git_email":"a@example.com"`
	for text, expected := range map[string]string{
		`{"participants":[{"name":"A"}]} {}`:              "invalid JSON",
		`{"participants":[{"name":"A","name":"B"}]}`:      `duplicate key "participants/0/name"`,
		`{"participants":[{"name":"A","Name":"B"}]}`:      `duplicate key "participants/0/Name"`,
		`{"participants":{}}`:                             "must be an array",
		`{"participants":[{"name":"A"}],"LaneOwners":{}}`: `unknown key "LaneOwners"; a roster has`,
		`null`:                               "no participants",
		`{"participants":[{"name":" "}]}`:    "empty",
		`{"participants":[{"name":"A\nB"}]}`: "not one line",
		`{"participants":[{"name":"A"},{"name":"B","aliases":["a"]}]}`:                                               "twice",
		`{"participants":[{"name":"A","lane":"from-../x",` + sender + `}]}`:                                          "is not from-",
		`{"participants":[{"name":"A","lane":"from-a"}]}`:                                                            "needs both",
		`{"participants":[{"name":"A",` + sender + `}]}`:                                                             "no lane",
		`{"participants":[{"name":"A"}],"groups":[{"name":"G"}]}`:                                                    "no members",
		`{"participants":[{"name":"A"}],"groups":[{"name":"G","members":["A"]},{"name":"H","members":["G"]}]}`:       "not a participant",
		`{"participants":[{"name":"A","lane":"from-a",` + sender + `},{"name":"B","lane":"from-a",` + sender + `}]}`: "share the lane",
	} {
		if _, err := ParseRoster([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %s", text, err, expected)
		}
	}
}

func TestBareReceipts(t *testing.T) {
	for body, expected := range map[string]bool{
		"Heard, thanks.": true, "(ACK)": true, "Heard?": false, "Unheard of.": false, "ack_1 failed": false, "one two three noted": false,
	} {
		if actual := IsBareReceipt("", CountAcknowledgementWords([]byte(body)), 4); actual != expected {
			t.Errorf("%q: %v", body, actual)
		}
	}
	if IsBareReceipt(KindNote, CountAcknowledgementWords([]byte("Heard.")), 4) || !IsBareReceipt(KindReceipt, CountAcknowledgementWords([]byte("Why?")), 1) {
		t.Error("Kind does not override the body")
	}
}

func FuzzDraftBecomesAReadableNote(f *testing.F) {
	seeds := [][]byte{
		[]byte("\ufeff\n# Title\r\n\r\n**From:** Ada\nto: Bo (x), and Cy\nRe: new\n\nBody.\r\n"),
		[]byte("From: Bo\nTo: Ada\nSubject: - a: b\n\n\n# x"),
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	roster := loadExampleRoster(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		d := ParseDraft(text)
		d.Body = NormalizeBody(d.Body)
		if sender := roster.ResolveAddress(d.From).FindSingleParticipant(); d.Problems != nil || sender == nil || roster.ValidateHeader(&d.Header) != nil ||
			slices.ContainsFunc(d.Values(), func(value *string) bool { return HasLineBreak(*value) }) {
			if slices.ContainsFunc(seeds, func(seed []byte) bool { return slices.Equal(seed, text) }) {
				t.Fatalf("a seed is rejected: %+v", d)
			}
			return
		}
		note := roster.AssignIdentity(d.Header, d.Body, "", time.Unix(0, 0).UTC())
		parsed, _, err := ParseNote(note.Path, note.Render(note.Body))
		if _, ok := ParseIndexLine(roster.FormatIndexLine(&parsed)); err != nil || !ok || string(parsed.Render("")) != string(note.Render("")) {
			t.Fatalf("%+v was read back as %+v, %v", note, parsed, err)
		}
	})
}

func FuzzStateFiles(f *testing.F) {
	cursorSeed := []byte("abcdef0 2026-01-01T00:00:00Z legacy=2026-01-01 open=2\r\n")
	openSeed := []byte("# c\nOPEN v2\nbo-111111111111\tnote\theard\tBo\tto\t-\tfrom-bo/a b.md\ts\n")
	rosterSeed := []byte(`{"participants":[{"name":"A"}]}`)
	_, cursorErr := ParseCursor(cursorSeed)
	entries, _, openErr := ParseOpen(openSeed)
	_, rosterErr := ParseRoster(rosterSeed)
	if err := errors.Join(cursorErr, openErr, rosterErr); err != nil || len(entries) != 1 {
		f.Fatalf("a seed is rejected: %v; OPEN has %d entries", err, len(entries))
	}
	f.Add(cursorSeed)
	f.Add(openSeed)
	f.Add(rosterSeed)
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = ParseRoster(text) // it must only not panic
		if c, err := ParseCursor(text); err == nil && !c.At.IsZero() {
			if parsed, err := ParseCursor(c.Render()); err != nil || parsed.Commit != c.Commit || parsed.OpenCount != c.OpenCount || parsed.Cutoff != c.Cutoff {
				t.Fatalf("%+v was read back as %+v, %v", c, parsed, err)
			}
		}
		if entries, _, err := ParseOpen(text); err == nil {
			if parsed, _, err := ParseOpen(RenderOpen(entries)); err != nil || len(parsed) != len(entries) {
				t.Fatalf("%+v was read back as %+v, %v", entries, parsed, err)
			}
		}
	})
}
