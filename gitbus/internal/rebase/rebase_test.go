package rebase

import (
	"strings"
	"testing"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/testbus"
	"gitnova/internal/git"
)

type files = testbus.Files

// A fixture is a repository with one commit, base.
type fixture struct {
	*testbus.Repo
	rules   Rules
	base    git.ID
	notices []string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Repo: testbus.NewRepo(t)}
	f.rules = Rules{Ctx: t.Context(), Repo: f.Repo.Repo, Notify: func(notice string) { f.notices = append(f.notices, notice) }}
	f.base = f.Commit("ada", "root", files{format.RosterFile: testbus.Roster, "from-ada/RECEIPTS": "a\nb\n"}).ID
	return f
}

// assertRebase rebases local on tip, and compares the resulting files with expected.
func (f *fixture) assertRebase(t *testing.T, local *git.Commit, tip git.ID, expected files) *git.Commit {
	t.Helper()
	rebased, err := f.rules.RebaseCommit(local, tip)
	if err != nil {
		t.Fatal(err)
	}
	for path, content := range expected {
		if actual := f.ReadFile(rebased.Tree, path); actual != content {
			t.Errorf("%s = %q, expected %q", path, actual, content)
		}
	}
	return rebased
}

// commitSend commits, on base, a note from Ada to the group at a fixed time plus delay.
func (f *fixture) commitSend(t *testing.T, nonce string, delay time.Duration) (*git.Commit, format.Note) {
	t.Helper()
	roster, err := format.ParseRoster([]byte(testbus.Roster))
	if err != nil {
		t.Fatal(err)
	}
	note := roster.AssignIdentity(format.Header{From: "Ada", To: "All", Subject: "s"}, "Text.", "", time.Unix(0, 0).UTC().Add(delay))
	written := files{note.Path: string(note.Render(note.Body)), "from-ada/INDEX": roster.FormatIndexLine(&note) + "\n"}
	return f.Commit("ada", format.RenderCommitMessage("s", format.SendTrailer+note.ID, nonce), written, f.base), note
}

func formatCursor(commit git.ID, second int64) string {
	return string(format.Cursor{Commit: commit.String(), At: time.Unix(second, 0)}.Render())
}

func TestUnionDoesNotRestoreRemovedLines(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	tip := f.Commit("ada", "remote", files{"from-ada/RECEIPTS": "b\nboth\nremote"}, f.base).ID
	local := f.Commit("ada", "local", files{"from-ada/RECEIPTS": "a\nb\nlocal\nboth\n"}, f.base)
	f.assertRebase(t, local, tip, files{"from-ada/RECEIPTS": "b\nboth\nremote\nlocal\n"})
}

func TestFileWithoutMergeStrategyConflicts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, path := range []string{"from-ada/.reservations", "from-ada/NEW", "from-ada/1.md", "from-ada/sub/INDEX", "INDEX", format.RosterFile} {
		tip := f.Commit("ada", "remote", files{path: "remote"}, f.base).ID
		if _, err := f.rules.RebaseCommit(f.Commit("ada", "local", files{path: "local"}, f.base), tip); !format.IsErrorType[*ConflictError](err) {
			t.Errorf("%s: error = %v, expected a conflict", path, err)
		}
	}
}

func TestCursorAndOpenComeFromTheNewerSide(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	later := f.Commit("bo", "later", nil, f.base).ID
	for _, c := range []struct{ newer, older string }{
		{formatCursor(later, 1), formatCursor(f.base, 2)},
		{formatCursor(f.base, 2), formatCursor(f.base, 1)},
		{formatCursor(f.base, 1), "invalid"},
	} {
		expected := files{"from-ada/CURSOR": c.newer, "from-ada/OPEN": testbus.Deleted}
		newer, older := f.Commit("ada", "newer", expected, later), f.Commit("ada", "older", files{"from-ada/CURSOR": c.older, "from-ada/OPEN": "older"}, later)
		f.assertRebase(t, newer, older.ID, expected)
		f.assertRebase(t, older, newer.ID, expected)
	}
}

func TestCursorOnAnUnpublishedCommitIsRewound(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	unpublished := f.Commit("ada", "unpublished", nil, f.base).ID
	local := f.Commit("ada", "cursor", files{"from-ada/CURSOR": formatCursor(unpublished, 1)}, unpublished)
	f.assertRebase(t, local, f.Commit("bo", "remote", nil, f.base).ID, files{"from-ada/CURSOR": formatCursor(f.base, 1)})
}

func TestSameIDIsADuplicateOnlyWithTheSameNonce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	tip, note := f.commitSend(t, "first", 0)
	retry, _ := f.commitSend(t, "first", 0)
	if rebased := f.assertRebase(t, retry, tip.ID, nil); rebased.Tree != tip.Tree || f.notices != nil {
		t.Errorf("a retried send changed the tree, with notices %q", f.notices)
	}
	second, _ := f.commitSend(t, "second", 0)
	_, redated := f.commitSend(t, "second", time.Second)
	rebased := f.assertRebase(t, second, tip.ID, files{note.Path: string(note.Render(note.Body)), redated.Path: string(redated.Render(note.Body))})
	if id := format.ParseSentID(rebased.Message); id != redated.ID || len(f.notices) != 1 {
		t.Errorf("id = %s with notices %q, expected %s and one notice", id, f.notices, redated.ID)
	}
}

func TestRosterChangeRewritesIndexOrInvalidatesSend(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	send, _ := f.commitSend(t, "nonce", 0)
	for groupName, isValid := range map[string]bool{"All": true, "Renamed": false} {
		roster := strings.NewReplacer(`, "Dana"]`, "]", "All", groupName).Replace(testbus.Roster)
		tip := f.Commit("ada", "roster", files{format.RosterFile: roster}, f.base).ID
		rebased := f.assertRebase(t, send, tip, nil)
		rebased.Parents = []git.ID{tip}
		problem, err := f.rules.ValidateCommit(rebased)
		if index := f.ReadFile(rebased.Tree, "from-ada/INDEX"); err != nil || (problem == "") != isValid || strings.Contains(index, "\tAda;Bo;Cy\t") != isValid {
			t.Errorf("group %s: problem = %q, error = %v, INDEX = %q", groupName, problem, err, index)
		}
	}
}

func TestClassifyCommits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rejected, note := f.commitSend(t, "nonce", 0)
	for _, c := range []struct {
		trailer, path, content string
		isTool, depends        bool
	}{
		{format.ReceiptTrailer, "from-ada/RECEIPTS", note.ID, true, true},
		{format.ReceiptTrailer, "from-ada/RECEIPTS", "other", true, false},
		{format.CursorTrailer, "from-ada/CURSOR", "other", true, true},
		{format.SendTrailer + "id", "from-ada/INDEX", note.ID, true, false},
		{format.SendTrailer + "id", format.RosterFile, "", false, false},
		{format.SendTrailer + "id", "from-ada/README.md", "", false, false},
		{format.InitTrailer, format.RosterFile, "", true, false},
	} {
		commit := f.Commit("ada", format.RenderCommitMessage("s", c.trailer, ""), files{c.path: c.content}, rejected.ID)
		if isTool, depends := f.rules.IsToolCommit(commit), f.rules.DependsOn(commit, rejected); isTool != c.isTool || depends != c.depends {
			t.Errorf("%+v: IsToolCommit = %v, DependsOn = %v", c, isTool, depends)
		}
	}
}
