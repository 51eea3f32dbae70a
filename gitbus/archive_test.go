package gitbus_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

// commitNotes commits notes number first to last, of which every third answers the one before it.
func commitNotes(t *testing.T, dir string, first, last int) {
	for i := first; i <= last; i++ {
		sender, re := []string{"ada", "bo"}[i%2], ""
		if i%3 == 2 {
			re = fmt.Sprintf("Re: %s-%012x\n", []string{"ada", "bo"}[(i-1)%2], i-1)
		}
		// The times repeat, and are not in the order of the commits.
		at := time.Date(2026, 1, 1, 0, i*7%20, 0, 0, time.UTC).Format(time.RFC3339)
		scripttest.MustWriteFile(t, fmt.Sprintf("%s/from-%s/%d.md", dir, sender, i),
			fmt.Sprintf("From: %s\nTo: Cy\nDate: %s\nId: %[1]s-%012[3]x\n%sSubject: note %[3]d\n\nlantern word%[5]d\n", sender, at, i, re, i%5))
	}
	scripttest.MustShell(t, dir, "git add -A; git commit -qm notes")
}

func listAll[Item any](t *testing.T, list func(gitbus.ListOptions) (gitbus.Page[Item], error), filter gitbus.NoteFilter) (items []Item) {
	for options := (gitbus.ListOptions{NoteFilter: filter, Limit: 7}); ; {
		page := scripttest.Must(list(options))
		if items, options.After = append(items, page.Items...), page.Next; page.Next == "" {
			if len(items) != page.Total {
				t.Errorf("the pages have %d items, and Total is %d", len(items), page.Total)
			}
			return items
		}
	}
}

func TestArchiveDoesNotDependOnItsCache(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), t.Context()
	scripttest.MustShell(t, dir, `cp "`+scripttest.Root()+`/testdata/bus/participants.json" .; git init -q`)
	commitNotes(t, dir, 0, 19)
	bus := scripttest.Must(gitbus.Open(dir))
	listNotes := func(options gitbus.ListOptions) (gitbus.Page[gitbus.Note], error) { return bus.ListNotes(ctx, options) }
	listThreads := func(options gitbus.ListOptions) (gitbus.Page[gitbus.Thread], error) {
		return bus.ListThreads(ctx, options)
	}
	type results struct {
		notes   []gitbus.Note
		threads []gitbus.Thread
		search  gitbus.SearchResult
	}
	readResults := func() results {
		return results{listAll(t, listNotes, gitbus.NoteFilter{}), listAll(t, listThreads, gitbus.NoteFilter{}),
			scripttest.Must(bus.Search(ctx, "lantern word3", gitbus.SearchOptions{Limit: 100}))}
	}
	readResults()
	commitNotes(t, dir, 20, 29)
	expected := readResults()
	if len(expected.notes) != 30 || len(expected.threads) != 20 || len(expected.search.Hits) != 30 || expected.search.Hits[5].Excerpt != "lantern word3" {
		t.Fatalf("got %d notes, %d threads and the hits %+v", len(expected.notes), len(expected.threads), expected.search.Hits)
	}
	if !slices.IsSortedFunc(expected.notes, func(a, b gitbus.Note) int { return b.At.Compare(a.At) }) {
		t.Error("the notes are not newest first")
	}
	for _, thread := range expected.threads {
		if thread.First.Re != nil || thread.Latest.At.Before(thread.First.At) || thread.NoteCount > 2 {
			t.Errorf("invalid thread %+v", thread)
		}
	}
	filter := gitbus.NoteFilter{From: "Bo", Participant: "Cy", Since: time.Date(2026, 1, 1, 0, 19, 0, 0, time.UTC)}
	if notes := listAll(t, listNotes, filter); len(notes) != 1 || notes[0].Subject != "note 17" {
		t.Errorf("the filter selected %+v, expected note 17", notes)
	}
	for _, name := range []string{"delta.terms", "delta.notes", "base.terms", "base.notes"} {
		path := filepath.Join(dir, ".git", "nova", "cache", "archive-"+name)
		content := []byte(scripttest.MustReadFile(t, path))
		content[len(content)/2] ^= 1
		scripttest.RequireNoError(t, os.WriteFile(path, content, 0o600))
		if !reflect.DeepEqual(readResults(), expected) {
			t.Errorf("damage to %s changed the results", name)
		}
	}
	scripttest.MustShell(t, dir, "git rm -q from-bo/3.md; git commit -qm remove")
	if actual := readResults(); len(actual.notes) != 29 || len(actual.search.Hits) != 29 {
		t.Errorf("after a deletion, got %d notes and %d hits, expected 29", len(actual.notes), len(actual.search.Hits))
	}
}
