package inbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/util"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/scripttest"
)

const testRoster = `{"participants": [
	{"name": "Ada", "lane": "from-ada", "git_name": "Ada", "git_email": "ada@example.com"},
	{"name": "Bo", "lane": "from-bo", "git_name": "Bo", "git_email": "bo@example.com"}
], "groups": [{"name": "all", "members": ["Ada", "Bo"]}]}`

// fileSet maps paths to contents.
type fileSet map[string]string

func formatNote(from, to string, headers ...string) string {
	return fmt.Sprintf("From: %s\nTo: %s\n%s\n\nWhy?\n", from, to, strings.Join(append(headers, "Subject: s"), "\n"))
}

func newView(t *testing.T, files fileSet) *store.View {
	t.Helper()
	filesystem := memfs.New()
	scripttest.RequireNoError(t, util.WriteFile(filesystem, format.RosterFile, []byte(testRoster), 0o666))
	for path, content := range files {
		scripttest.RequireNoError(t, util.WriteFile(filesystem, path, []byte(content), 0o666))
	}
	return scripttest.Must(store.NewView(t.Context(), snapshot.FromFilesystem(filesystem)))
}

// readAsAda reads the inbox of Ada from an in-memory bus.
func readAsAda(t *testing.T, files fileSet, options Options) (*Inbox, error) {
	t.Helper()
	view := newView(t, files)
	options.ReceiptMaxWords = 40
	return Read(store.Revision{View: view}, view.Roster.FindParticipant("Ada"), options)
}

// describeInbox returns one line for each entry and problem.
func describeInbox(inbox *Inbox) []string {
	var lines []string
	for _, entry := range inbox.Entries {
		line := fmt.Sprint(entry.Path, " ", entry.Kind, " ", entry.Addr)
		if entry.Heard {
			line += " heard"
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	for _, problem := range inbox.Unreadable {
		lines = append(lines, "unreadable: "+problem.Path)
	}
	for _, problem := range inbox.Unaddressed {
		lines = append(lines, "unaddressed: "+problem.Path)
	}
	return lines
}

func TestReadOpenList(t *testing.T) {
	const receiptTime = "2026-01-01T00:00:00Z "
	question := formatNote("Bo", "Ada", "Id: bo-0123456789ab")
	for name, test := range map[string]struct {
		files    fileSet
		expected []string
	}{
		"to":                 {fileSet{"from-bo/a.md": question}, []string{"from-bo/a.md note to"}},
		"cc":                 {fileSet{"from-bo/a.md": formatNote("Bo", "Bo", "Cc: Ada")}, []string{"from-bo/a.md note cc"}},
		"group":              {fileSet{"from-bo/a.md": formatNote("Bo", "all")}, []string{"from-bo/a.md note to"}},
		"other recipient":    {fileSet{"from-bo/a.md": formatNote("Bo", "Bo")}, nil},
		"own note to group":  {fileSet{"from-ada/a.md": formatNote("Ada", "all")}, nil},
		"own note to self":   {fileSet{"from-ada/a.md": formatNote("Ada", "Ada")}, []string{"from-ada/a.md note to"}},
		"receipt kind":       {fileSet{"from-bo/a.md": formatNote("Bo", "Ada", "Kind: receipt")}, []string{"from-bo/a.md receipt to"}},
		"unknown recipient":  {fileSet{"from-bo/a.md": formatNote("Bo", "Eve")}, []string{"unaddressed: from-bo/a.md"}},
		"reply by id":        {fileSet{"from-bo/a.md": question, "from-ada/b.md": formatNote("Ada", "Bo", "Re: bo-0123456789ab")}, nil},
		"reply by path":      {fileSet{"from-bo/a.md": question, "from-ada/b.md": formatNote("Ada", "Bo", "Re: from-bo/a.md")}, nil},
		"reply from another": {fileSet{"from-bo/a.md": question, "from-bo/b.md": formatNote("Bo", "Bo", "Re: from-bo/a.md")}, []string{"from-bo/a.md note to"}},
		"receipted":          {fileSet{"from-bo/a.md": question, "from-ada/RECEIPTS": receiptTime + "bo-0123456789ab\n"}, []string{"from-bo/a.md note to heard"}},
		"unreadable":         {fileSet{"from-bo/a.md": "no header"}, []string{"from-bo/a.md unreadable", "unreadable: from-bo/a.md"}},
		"unreadable and receipted": {
			fileSet{"from-bo/a.md": "no header", "from-ada/RECEIPTS": receiptTime + "from-bo/a.md\n"}, []string{"unreadable: from-bo/a.md"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if actual := describeInbox(scripttest.Must(readAsAda(t, test.files, Options{}))); !slices.Equal(actual, test.expected) {
				t.Errorf("inbox = %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestCutoffExcludesOnlyEarlierDatedFiles(t *testing.T) {
	inbox := scripttest.Must(readAsAda(t, fileSet{
		"from-bo/before.md":            formatNote("Bo", "Ada", "Date: 2026-01-01T23:59:59Z"),
		"from-bo/exact.md":             formatNote("Bo", "Ada", "Date: 2026-01-02T00:00:00Z"),
		"from-bo/undated.md":           formatNote("Bo", "Ada"),
		"from-bo/2026-01-01-broken.md": "no header",
	}, Options{Cutoff: scripttest.Must(format.ParseLegacyCutoff("2026-01-02"))}))
	expected := []string{"from-bo/exact.md note to", "from-bo/undated.md note to", "unreadable: from-bo/2026-01-01-broken.md"}
	if actual := describeInbox(inbox); !slices.Equal(actual, expected) || inbox.LegacyNoteCount != 1 || inbox.LegacyUnreadableCount != 1 {
		t.Errorf("inbox = %q with %d and %d excluded, expected %q with 1 and 1", actual, inbox.LegacyNoteCount, inbox.LegacyUnreadableCount, expected)
	}
}

func TestInvalidStateRequiresFullRead(t *testing.T) {
	const cursor = "0123456789ab 2026-01-01T00:00:00Z open=1\n"
	for expected, files := range map[string]fileSet{
		"CURSOR is malformed":          {"from-ada/CURSOR": "text\n"},
		"from-ada/OPEN does not exist": {"from-ada/CURSOR": cursor},
		"has only 0 entries":           {"from-ada/CURSOR": cursor, "from-ada/OPEN": "OPEN v2\n"},
		"from-ada/OPEN:2: ":            {"from-ada/CURSOR": cursor, "from-ada/OPEN": "OPEN v2\ntext\n"},
	} {
		files["from-bo/a.md"] = formatNote("Bo", "Ada")
		if _, err := readAsAda(t, files, Options{}); !IsInvalidState(err) || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected an invalid state with %q", err, expected)
		}
		if inbox, err := readAsAda(t, files, Options{Full: true}); err != nil || len(inbox.Entries) != 1 {
			t.Errorf("%s: full read = %+v, %v, expected one entry", expected, inbox, err)
		}
	}
}

func TestRenderedStateRestoresRawTextAndClearsNew(t *testing.T) {
	files := fileSet{"from-bo/a\tb.md": formatNote("Bo", "Ada")}
	first := scripttest.Must(readAsAda(t, files, Options{}))
	for path, content := range first.RenderState(git.HashBlob(nil), time.Now()) {
		files[path] = string(content)
	}
	maps.Copy(files, fileSet{"from-bo/c.md": formatNote("Bo", "Ada")})
	second := scripttest.Must(readAsAda(t, files, Options{}))
	if len(listNewPaths(first)) != 1 || len(second.Entries) != 2 || second.Entries[0].New || !second.Entries[1].New {
		t.Errorf("entries = %+v, then %+v; expected each note to be new once", first.Entries, second.Entries)
	}
}

func TestSelectEntries(t *testing.T) {
	inbox := &Inbox{Entries: []format.Entry{
		{Path: "undated", New: true},
		{Path: "old", At: "2026-01-01T00:00:00Z", New: true},
		{Path: "carried", At: "2026-01-03T00:00:00Z"},
		{Path: "recent", At: "2026-01-02T00:00:00Z", New: true},
		{Path: "heard", Kind: format.KindReceipt, Heard: true},
		{Path: "receipt", Kind: format.KindReceipt, New: true},
		{Path: "broken", Kind: format.KindUnreadable},
	}}
	for _, test := range []struct {
		isFull, newOnly bool
		limit           int
		expected        string
	}{
		{expected: "carried recent old undated 4/0; heard 1/0; receipt 1/0; broken 1/0; "},
		{newOnly: true, expected: "recent old undated 4/0; 1/0; receipt 1/0; 1/0; "},
		{newOnly: true, limit: 1, expected: "recent 4/2; 1/0; receipt 1/0; 1/0; "},
		{newOnly: true, limit: 1, isFull: true, expected: "recent 4/3; heard 1/0; receipt 1/0; broken 1/0; "},
	} {
		inbox.Full = test.isFull
		var actual strings.Builder
		for _, section := range inbox.SelectEntries(Selection{NewOnly: test.newOnly, Limit: test.limit}) {
			for _, entry := range section.Entries {
				actual.WriteString(entry.Path + " ")
			}
			fmt.Fprintf(&actual, "%d/%d; ", section.OpenCount, section.OmittedCount)
		}
		if actual.String() != test.expected {
			t.Errorf("%+v: sections = %q", test, actual.String())
		}
	}
}

func TestExcerptLimits(t *testing.T) {
	const header, bodyBytes = "From: Bo\nTo: Ada\nSubject: s\n\n", maxExcerptBytes + 100
	reader := ExcerptReader{View: newView(t, fileSet{"from-bo/a.md": header + strings.Repeat("x", bodyBytes)})}
	assertExcerpt := func(path string, expectedBytes, expectedOmitted int) {
		t.Helper()
		if excerpt, omitted, err := reader.ReadExcerpt(path); err != nil || len(excerpt) != expectedBytes || omitted != expectedOmitted {
			t.Errorf("excerpt has %d bytes and omits %d (%v), expected %d and %d", len(excerpt), omitted, err, expectedBytes, expectedOmitted)
		}
	}
	assertExcerpt("from-bo/deleted.md", 0, 0)
	for range maxTotalExcerptBytes / maxExcerptBytes {
		assertExcerpt("from-bo/a.md", maxExcerptBytes, 100)
	}
	assertExcerpt("from-bo/a.md", 0, len(header)+bodyBytes)
}
