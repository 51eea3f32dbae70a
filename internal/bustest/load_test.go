package bustest

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

// newWriters creates a bus with size participants, and a checkout for each.
func newWriters(t *testing.T, size int) (*bus, []*checkout) {
	var names []string
	for n := range size {
		names = append(names, fmt.Sprint("W", n))
	}
	b := newBus(t, names...)
	var writers []*checkout
	for _, name := range names {
		writers = append(writers, b.join(name))
	}
	return b, writers
}

// sendConcurrently makes all writers send concurrently with default flags, and returns the subjects.
func sendConcurrently(t *testing.T, to string, writers []*checkout, notesPerWriter int) []string {
	subjects, times := make([]string, len(writers)*notesPerWriter), make([]time.Duration, len(writers)*notesPerWriter)
	var senders sync.WaitGroup
	for w, writer := range writers {
		senders.Go(func() {
			for n := w * notesPerWriter; n < (w+1)*notesPerWriter; n++ {
				subjects[n] = fmt.Sprint("n", n)
				started := time.Now()
				if output, code := writer.run(buildSendArgs(to, subjects[n])...); code != 0 || !sentLine.MatchString(output) {
					t.Errorf("send %d: exit code %d\n%s", n, code, output)
				}
				times[n] = time.Since(started)
			}
		})
	}
	senders.Wait()
	t.Logf("the slowest of %d sends took %v", len(times), slices.Max(times).Round(time.Millisecond))
	return subjects
}

func TestManyWritersThroughTheHook(t *testing.T) {
	t.Parallel()
	b, writers := newWriters(t, selectCount(32, 6))
	runGit(t, b.directory, "config", "nova.guard.kind", "bus")
	runGit(t, b.directory, "config", "nova.guard.branch", "main")
	b.setPreReceiveHook("exec " + busProgram + " pre-receive")
	b.assertNotes(sendConcurrently(t, "W0", writers, selectCount(3, 2))...)
}

// Writers to a local path are serialized by the push lock; over a network they race.
func TestWritersThatRaceOverHTTPS(t *testing.T) {
	t.Parallel()
	b, writers := newWriters(t, selectCount(6, 3))
	s := startHTTPS(b)
	for _, writer := range writers {
		writer.setConfig(append(s.settings, "remote.origin.url", s.formatURL("ada:"+password+"@"+s.address))...)
	}
	b.assertNotes(sendConcurrently(t, "W0", writers, 3)...)
}

func TestGarbageCollectionOnBothSides(t *testing.T) {
	t.Parallel()
	b, writers := newWriters(t, 2)
	var sending atomic.Bool
	var collectors sync.WaitGroup
	sending.Store(true)
	for _, directory := range []string{b.directory, writers[0].directory} {
		collectors.Go(func() {
			for collected := false; sending.Load() || !collected; {
				// git gc fails if a push holds a ref lock.
				output, code := scripttest.Exec(t, directory, "git", "gc", "--quiet")
				if collected = collected || code == 0; !collected && !sending.Load() && code != 0 {
					t.Errorf("git gc: %s", output)
					return
				}
			}
		})
	}
	subjects := sendConcurrently(t, "W0", writers, selectCount(20, 4))
	listing, code := writers[0].run("inbox", "--advance")
	sending.Store(false)
	collectors.Wait()
	if assertContains(t, listing, fmt.Sprintf("INBOX OK as=W0 carrying=%d ", len(subjects))); code != 0 {
		t.Errorf("exit code %d:\n%s", code, listing)
	}
	b.assertNotes(subjects...)
	writers[0].assertCleanCheckout()
}
