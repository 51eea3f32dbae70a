package inbox

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/gitbus/internal/testbus"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/scripttest"
)

// A randomBus grows by random commits. Dana joins it late.
type randomBus struct {
	*testbus.Repo
	t      *testing.T
	random *rand.Rand
	head   git.ID
	paths  []string
	// resetTargets holds the commits to which a rewrite of the history can return.
	resetTargets []git.ID
}

func (b *randomBus) pick(values ...string) string { return values[b.random.IntN(len(values))] }

func (b *randomBus) commit(files testbus.Files) {
	b.head = b.Commit("ada", "change", files, slices.DeleteFunc([]git.ID{b.head}, git.ID.IsZero)...).ID
}

func (b *randomBus) generateNote(path string) string {
	if b.random.IntN(40) == 0 {
		return b.pick("no header", testbus.Symlink+"a.md")
	}
	return fmt.Sprintf("From: %s\nTo: %s\n%sSubject: %s\n\n%s\n", strings.TrimPrefix(format.LaneOf(path), "from-"), b.pick("Ada", "Bo", "All", "Cy; Dana", "Eve"),
		b.pick("", "Cc: Ada\n", "Kind: receipt\n", "Date: 2026-01-02T03:04:05.5Z\n", "Re: "+b.pick(b.paths...)+"\nRe: new\n"),
		b.pick("s", "[fyi] s", `a\x41`, strings.Repeat("long ", 40)), b.pick("Why?", "Heard.", "Received, thanks. More follows tomorrow."))
}

func (b *randomBus) openRevision() store.Revision {
	view := scripttest.Must(store.NewView(b.t.Context(), scripttest.Must(snapshot.FromCommit(b.Repo.Repo, b.head))))
	return store.Revision{View: view, Repo: b.Repo.Repo, Commit: b.head}
}

func (b *randomBus) applyRandomChange(options Options) {
	files := testbus.Files{}
	switch kind := b.random.IntN(8); {
	case kind < 3 || b.paths == nil:
		for range []int{1, 3, 70}[b.random.IntN(3)] {
			path := fmt.Sprintf("from-%s/%d.md", b.pick("ada", "bo", "cy"), len(b.paths))
			b.paths = append(b.paths, path)
			files[path] = b.generateNote(path)
		}
	case kind == 3:
		path := b.pick(b.paths...)
		files[path] = b.pick(testbus.Deleted, b.generateNote(path))
	case kind == 4:
		for range maxUncachedCommits {
			b.commit(nil)
		}
	case kind == 5 && b.resetTargets != nil:
		b.head = b.resetTargets[b.random.IntN(len(b.resetTargets))]
	case kind == 6 && b.resetTargets != nil:
		files[format.RosterFile] = strings.Replace(testbus.Roster, "Bo Quill", b.pick("Eve", "Bo Quill"), 1)
	default:
		revision := b.openRevision()
		inbox := scripttest.Must(Read(revision, revision.Roster.FindParticipant(b.pick("Ada", "Bo")), options))
		for path, content := range inbox.RenderState(b.head, time.Now()) {
			files[path] = string(content)
		}
	}
	b.commit(files)
}

// readAll returns the inbox and the open list of each participant.
func (b *randomBus) readAll(options Options) (inboxes map[string]*Inbox, lists map[string][]format.Entry) {
	inboxes, lists = map[string]*Inbox{}, map[string][]format.Entry{}
	for reader, entries := range scripttest.Must(ReadOpenLists(b.openRevision(), options)) {
		revision := b.openRevision()
		inboxes[reader.Name] = scripttest.Must(Read(revision, revision.Roster.FindParticipant(reader.Name), options))
		for _, entry := range entries {
			entry.Unannounced = false // it is only the stored form of New
			lists[reader.Name] = append(lists[reader.Name], entry)
		}
		slices.SortFunc(lists[reader.Name], comparePaths)
	}
	return inboxes, lists
}

func comparePaths(a, b format.Entry) int { return strings.Compare(a.Path, b.Path) }

func listSortedPaths(entries []format.Entry) []string {
	paths := map[string]bool{}
	for _, entry := range entries {
		paths[entry.Path] = true
	}
	return slices.Sorted(maps.Keys(paths))
}

func TestCachedReadsEqualUncachedReads(t *testing.T) {
	const joinStep = 6
	for seed := range uint64(2) {
		bus := &randomBus{Repo: testbus.NewRepo(t), t: t, random: rand.New(rand.NewPCG(seed, 0))}
		bus.commit(testbus.Files{format.RosterFile: strings.ReplaceAll(testbus.Roster, "Dana", "Flo")})
		cacheDirectory := filepath.Join(bus.GitDir, "nova")
		var pathsBeforeJoin []string
		for step := range 20 {
			options := Options{StartsAtJoin: true, ReceiptMaxWords: 4}
			if bus.applyRandomChange(options); step == joinStep {
				bus.commit(testbus.Files{format.RosterFile: testbus.Roster})
				pathsBeforeJoin = slices.Clone(bus.paths)
			}
			if step >= joinStep {
				bus.resetTargets = append(bus.resetTargets, bus.head)
			}
			inboxes, lists := bus.readAll(options)
			scripttest.RequireNoError(t, os.Rename(cacheDirectory, cacheDirectory+"-kept"))
			// A file in place of the directory disables every cache.
			scripttest.RequireNoError(t, os.WriteFile(cacheDirectory, nil, 0o666))
			for name, inbox := range inboxes {
				revision := bus.openRevision()
				expected, _, err := buildOpenList(newNoteSource(revision, false), revision.Roster.FindParticipant(name), options)
				scripttest.RequireNoError(t, err)
				if expected.removeAnnouncedEntries(); !reflect.DeepEqual(inbox.Entries, expected.Entries) || !slices.Equal(inbox.Unreadable, expected.Unreadable) {
					t.Fatalf("seed %d, step %d: inbox of %s = %+v, expected %+v", seed, step, name, inbox.Entries, expected.Entries)
				} else if actual, expected := listSortedPaths(lists[name]), listSortedPaths(expected.Entries); !slices.Equal(actual, expected) {
					t.Fatalf("seed %d, step %d: open list of %s = %q, expected %q", seed, step, name, actual, expected)
				}
			}
			uncachedLists := scripttest.Must(ReadOpenLists(bus.openRevision(), options))
			for reader, expected := range uncachedLists {
				if slices.SortFunc(expected, comparePaths); !slices.Equal(lists[reader.Name], expected) {
					t.Fatalf("seed %d, step %d: open list of %s = %+v, expected %+v", seed, step, reader.Name, lists[reader.Name], expected)
				}
			}
			if slices.ContainsFunc(lists["Dana"], func(entry format.Entry) bool { return slices.Contains(pathsBeforeJoin, entry.Path) }) {
				t.Fatalf("seed %d, step %d: the open list of Dana has a note from before she joined", seed, step)
			}
			scripttest.RequireNoError(t, os.Remove(cacheDirectory))
			scripttest.RequireNoError(t, os.Rename(cacheDirectory+"-kept", cacheDirectory))
		}
		revision := bus.openRevision()
		scripttest.Must(Read(revision, revision.Roster.FindParticipant("Cy"), Options{}))
		if parsedCount := revision.ParsedCount.Load(); parsedCount > 64 || len(bus.paths) <= 64 {
			t.Errorf("seed %d: a repeated full read parsed %d of %d notes, expected at most 64", seed, parsedCount, len(bus.paths))
		}
	}
}
