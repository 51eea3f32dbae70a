package inbox

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gitnova/gitbus/internal/archive"
	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/testbus"
	"gitnova/internal/scripttest"
)

func newTestBus(t *testing.T, files testbus.Files) *randomBus {
	bus := &randomBus{Repo: testbus.NewRepo(t), t: t, random: rand.New(rand.NewPCG(0, 0))}
	bus.commit(testbus.Files{format.RosterFile: testbus.Roster})
	bus.commit(files)
	return bus
}

// readAsCy returns a listing of at most limit notes.
func (b *randomBus) readAsCy(options Options, limit int) *Inbox {
	revision := b.openRevision()
	inbox := scripttest.Must(Read(revision, revision.Roster.FindParticipant("Cy"), options))
	inbox.SelectEntries(Selection{NewOnly: true, Limit: limit})
	return inbox
}

func (b *randomBus) commitState(inbox *Inbox) {
	files := testbus.Files{}
	for path, content := range inbox.RenderState(b.head, time.Now()) {
		files[path] = string(content)
	}
	b.commit(files)
}

func listNewPaths(inbox *Inbox) []string {
	return listSortedPaths(slices.DeleteFunc(slices.Clone(inbox.Entries), func(entry format.Entry) bool { return !entry.New }))
}

func TestCachesDropRemovedText(t *testing.T) {
	const word = "hunter2"
	for _, replacement := range []string{testbus.Deleted, testbus.Note("ada", 0)} {
		files := testbus.Files{}
		for i := range 80 {
			files[fmt.Sprintf("from-ada/%d.md", i)] = testbus.Note("ada", i)
		}
		files["from-ada/0.md"] = strings.Replace(files["from-ada/0.md"], "note 0", word, 1)
		bus := newTestBus(t, files)
		findCachesWithWord := func(needsTerms bool) (names []string) {
			bus.readAll(Options{})
			scripttest.Must(archive.Open(bus.openRevision(), needsTerms))
			scripttest.RequireNoError(t, filepath.WalkDir(bus.GitDir, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && strings.Contains(scripttest.MustReadFile(t, path), word) {
					names = append(names, entry.Name())
				}
				return err
			}))
			return names
		}
		if names := findCachesWithWord(true); len(names) != 3 {
			t.Fatalf("the subject is in %q, expected the summaries, the open lists and the terms", names)
		}
		bus.commit(testbus.Files{"from-ada/0.md": replacement})
		if names := findCachesWithWord(false); names != nil {
			t.Errorf("the removed subject is still in %q", names)
		}
	}
}

func TestRedactedSubjectLeavesOpenList(t *testing.T) {
	bus := newTestBus(t, testbus.Files{"from-ada/1.md": "From: Ada\nTo: Cy\nSubject: hunter2\n\nText.\n"})
	bus.commitState(bus.readAsCy(Options{}, 0))
	bus.commit(testbus.Files{"from-ada/1.md": "From: Ada\nTo: Cy\nSubject: redacted\n\nText.\n"})
	if subject := bus.readAsCy(Options{}, 0).Entries[0].Subject; subject != "redacted" {
		t.Errorf("subject = %q, expected the redacted one", subject)
	}
}

func TestJoinIgnoresUnreadableEarlierRoster(t *testing.T) {
	for _, roster := range []string{strings.Repeat(" ", format.MaxRosterBytes+1), testbus.Submodule} {
		bus := newTestBus(t, testbus.Files{format.RosterFile: roster, "from-ada/1.md": testbus.Note("ada", 1)})
		bus.commit(testbus.Files{format.RosterFile: testbus.Roster})
		if count := len(listNewPaths(bus.readAsCy(Options{StartsAtJoin: true}, 0))); count != 1 {
			t.Errorf("got %d new notes, expected 1", count)
		}
	}
}

func TestUnannouncedFileTracksOnlyListedNotes(t *testing.T) {
	bus := newTestBus(t, testbus.Files{"from-ada/1.md": testbus.Note("ada", 1), "from-ada/2.md": testbus.Note("ada", 2)})
	repo := bus.Repo.Repo
	assertNewPaths := func(step string, expected ...string) {
		t.Helper()
		if actual := listNewPaths(bus.readAsCy(Options{}, 0)); !slices.Equal(actual, expected) {
			t.Errorf("%s: new notes = %q, expected %q", step, actual, expected)
		}
	}
	first := bus.readAsCy(Options{}, 1)
	bus.commitState(first)
	second := bus.readAsCy(Options{}, 1)
	bus.commitState(second)
	scripttest.RequireNoError(t, first.SaveUnannounced(repo))
	assertNewPaths("the first listing is revoked", "from-ada/2.md")

	scripttest.RequireNoError(t, second.SaveUnannounced(repo))
	scripttest.RequireNoError(t, bus.readAsCy(Options{}, 1).ClearUnannounced(repo))
	assertNewPaths("one note is listed, and the cursor's commit fails", "from-ada/1.md")
}

func TestSecondQuarantineListsEditedNote(t *testing.T) {
	bus := newTestBus(t, testbus.Files{"from-ada/1.md": testbus.Note("ada", 1)})
	advance := func(isQuarantined bool) int {
		inbox := bus.readAsCy(Options{IsWithheld: func(string, string) bool { return isQuarantined }}, 0)
		bus.commitState(inbox)
		scripttest.RequireNoError(t, inbox.ClearUnannounced(bus.Repo.Repo))
		return len(listNewPaths(inbox))
	}
	counts := []int{advance(true), advance(true), advance(false), advance(false)}
	bus.commit(testbus.Files{"from-ada/1.md": testbus.Note("ada", 1) + "More text.\n"})
	if counts, expected := append(counts, advance(true)), []int{1, 0, 1, 0, 1}; !slices.Equal(counts, expected) {
		t.Errorf("new notes of each advance = %v, expected %v", counts, expected)
	}
}

func TestConcurrentListingsKeepEachOthersNotes(t *testing.T) {
	bus := newTestBus(t, testbus.Files{})
	repo, reader := bus.Repo.Repo, &format.Participant{Lane: "from-cy"}
	newListing := func(path string) *Inbox {
		return &Inbox{Reader: reader, Entries: []format.Entry{{Path: path, New: true}}}
	}
	const revokedCount = 100
	confirmErr := make(chan error)
	go func() {
		var err error
		for i := 0; i < revokedCount && err == nil; i++ {
			if err = newListing("confirmed").SaveUnannounced(repo); err == nil {
				err = newListing("confirmed").ClearUnannounced(repo)
			}
		}
		confirmErr <- err
	}()
	for i := range revokedCount {
		scripttest.RequireNoError(t, newListing(fmt.Sprint(i)).SaveUnannounced(repo))
		time.Sleep(50 * time.Microsecond)
	}
	scripttest.RequireNoError(t, <-confirmErr)
	if paths := scripttest.Must(newListing("").readUnannounced(repo)); len(paths) != revokedCount {
		t.Errorf("the file has %d paths, expected %d", len(paths), revokedCount)
	}
}
