package bus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gitnova/internal/bench/harness"
)

// Suite measures each verb on buses of three sizes, then concurrent writers,
// then a checkout after 2,000 sends and fetches.
func Suite(b *harness.Bench) error {
	sizes := []int{100, 10_000, 100_000}
	if b.Quick {
		sizes = sizes[:2]
	}
	b.PrintTableHeader("Work", "Ours", "Baseline", "Baseline / ours")
	for _, notes := range sizes {
		if err := timeVerbs(b, notes); err != nil {
			return err
		}
	}
	if err := timeConcurrentWriters(b); err != nil || b.Quick {
		return err
	}
	return timeAgedCheckout(b)
}

// A side is one candidate's remote, its reader, and a peer that sends to that reader.
type side struct{ reader, peer Checkout }

func newSide(b *harness.Bench, origin, name, history string) (s side, err error) {
	remote := filepath.Join(b.Dir, name+".git")
	if err = harness.Run(b.Command("", "git", "clone", "-q", "--bare", origin, remote)); err == nil {
		s.reader, err = Clone(b, remote, name, 0)
	}
	if err == nil {
		s.peer, err = Clone(b, remote, name+"-peer", 1)
	}
	if err == nil {
		err = s.reader.Run("inbox", "--advance", history)
	}
	return s, err
}

// receive sends one note to the reader and updates the reader's checkout.
func (s side) receive() error {
	if err := s.peer.Send(); err != nil {
		return err
	}
	return harness.Run(s.reader.Bench.Command(s.reader.Dir, "git", "pull", "-q", "--ff-only"))
}

func (s side) newestID() string {
	index, _ := os.ReadFile(filepath.Join(s.reader.Dir, "from-line1", "INDEX")) // the receipt then fails
	lines := strings.Split(strings.TrimSpace(string(index)), "\n")
	id, _, _ := strings.Cut(lines[len(lines)-1], "\t")
	return id
}

func timeVerbs(b *harness.Bench, notes int) error {
	origin := filepath.Join(b.Dir, fmt.Sprint(notes, ".git"))
	if err := Generate(b, origin, Shape{Notes: notes, Lanes: 8}); err != nil {
		return err
	}
	ours, oursErr := newSide(b, origin, fmt.Sprint("ours-", notes), "--legacy-now")
	theirs, theirsErr := newSide(b, origin, fmt.Sprint("baseline-", notes), "--legacy-now")
	if err := errors.Join(oursErr, theirsErr, harness.Run(b.Command("", "sync"))); err != nil {
		return err
	}
	base := Baseline{theirs.reader}
	verb := func(args ...string) func() error { return func() error { return ours.reader.Run(args...) } }
	var id string
	receiveOne := func(s side) func() error {
		return func() error {
			err := s.receive()
			id = s.newestID()
			return err
		}
	}
	type candidate = harness.Candidate
	for _, row := range []struct {
		work           string
		before         func(side) error
		ours, baseline candidate
	}{
		{"send", nil, candidate{Run: ours.reader.Send}, candidate{Run: base.Send}},
		{"send, checkout behind", nil, candidate{Prepare: ours.peer.Send, Run: ours.reader.Send}, candidate{Prepare: theirs.peer.Send, Run: base.Send}},
		{
			"receipt", nil,
			candidate{Prepare: receiveOne(ours), Run: func() error { return ours.reader.Run("receipt", "--note", id) }},
			candidate{Prepare: receiveOne(theirs), Run: func() error { return base.Receipt(id) }},
		},
		{"inbox --advance", nil, candidate{Prepare: ours.receive, Run: verb("inbox", "--advance")}, candidate{Prepare: theirs.receive, Run: base.Advance}},
		{"inbox, one new note", side.receive, candidate{Run: verb("inbox")}, candidate{Run: base.Inbox}},
		{"check --full, beside git grep", nil, candidate{Run: verb("check", "--full")}, b.NewProcessCandidate(ours.reader.Dir, "git", "grep", "-c", "Subject:")},
	} {
		if row.before != nil {
			if err := errors.Join(row.before(ours), row.before(theirs)); err != nil {
				return err
			}
		}
		if err := b.Compare(fmt.Sprintf("%d notes: %s", notes, row.work), row.ours, row.baseline); err != nil {
			return err
		}
	}
	peak, err := b.MeasurePeakMegabytes(ours.reader.Dir, "git-nova-bus", "check", "--full")
	b.PrintRow(fmt.Sprintf("%d notes: check --full, peak memory", notes), fmt.Sprintf("%.0f MB", peak), "", "")
	return err
}

// RunConcurrentWriters sends notes from several clones of remote concurrently. It
// returns the total time, the time of the slowest send, and the number of failed sends.
func RunConcurrentWriters(b *harness.Bench, remote string, writers, notes int, send func(Checkout) error) (all, slowest time.Duration, failed int, err error) {
	checkouts, err := CloneAll(b, remote, writers)
	if err == nil {
		all, slowest, failed = SendConcurrently(checkouts, notes, send)
	}
	return all, slowest, failed, err
}

// CloneAll returns a clone of remote for each of the first count participants.
func CloneAll(b *harness.Bench, remote string, count int) ([]Checkout, error) {
	checkouts := make([]Checkout, count)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range checkouts {
		group.Go(func() (err error) {
			checkouts[i], err = Clone(b, remote, fmt.Sprint(filepath.Base(remote), "-", i), i)
			return err
		})
	}
	return checkouts, group.Wait()
}

// SendConcurrently calls send noteCount times for each checkout, with the results of RunConcurrentWriters.
func SendConcurrently(checkouts []Checkout, noteCount int, send func(Checkout) error) (all, slowest time.Duration, failed int) {
	var lock sync.Mutex
	var writers sync.WaitGroup
	start := time.Now()
	for _, c := range checkouts {
		writers.Go(func() {
			for range noteCount {
				began := time.Now()
				err := send(c)
				lock.Lock()
				if slowest = max(slowest, time.Since(began)); err != nil {
					failed++
				}
				lock.Unlock()
			}
		})
	}
	writers.Wait()
	return time.Since(start), slowest, failed
}

// CountNotes counts the notes that a remote holds.
func CountNotes(b *harness.Bench, remote string) (int, error) {
	paths, err := b.Command(remote, "git", "ls-tree", "-r", "--name-only", "main").Output()
	return strings.Count(string(paths), ".md\n"), err
}

// timeConcurrentWriters runs several rounds, because the baseline's back-off is random.
func timeConcurrentWriters(b *harness.Bench) error {
	const writers, notes, initialCount = 16, 5, 100
	rounds := 5
	if b.Quick {
		rounds = 1
	}
	var times [2][]time.Duration
	fewest := [2]int{writers * notes, writers * notes}
	for round := range rounds {
		for i, send := range []func(Checkout) error{Checkout.Send, func(c Checkout) error { return Baseline{c}.Send() }} {
			remote := filepath.Join(b.Dir, fmt.Sprint("concurrent", i, "-", round, ".git"))
			if err := Generate(b, remote, Shape{Notes: initialCount, Lanes: writers}); err != nil {
				return err
			}
			all, _, _, err := RunConcurrentWriters(b, remote, writers, notes, send)
			published, countErr := CountNotes(b, remote)
			if err := errors.Join(err, countErr); err != nil {
				return err
			}
			times[i], fewest[i] = append(times[i], all), min(fewest[i], published-initialCount)
		}
	}
	cell := func(i int) string {
		return fmt.Sprintf("%s, %d of %d land", harness.FormatMilliseconds(harness.Median(times[i])), fewest[i], writers*notes)
	}
	b.PrintRow("16 writers, 5 notes each, at once", cell(0), cell(1), fmt.Sprintf("%.2fx", float64(harness.Median(times[1]))/float64(harness.Median(times[0]))))
	return nil
}

// timeAgedCheckout alternates sends between two checkouts, so that each send also fetches.
func timeAgedCheckout(b *harness.Bench) error {
	origin := filepath.Join(b.Dir, "wear-origin.git")
	if err := Generate(b, origin, Shape{Notes: 100, Lanes: 8}); err != nil {
		return err
	}
	aged, err := newSide(b, origin, "worn", "--legacy-now")
	for i := 0; i < 2000 && err == nil; i++ {
		err = errors.Join(aged.peer.Send(), aged.reader.Send())
	}
	if err != nil {
		return err
	}
	remote := filepath.Join(b.Dir, "fresh.git")
	if err := harness.Run(b.Command("", "git", "clone", "-q", "--bare", "--no-local", filepath.Join(b.Dir, "worn.git"), remote)); err != nil {
		return err
	}
	fresh, err := Clone(b, remote, "fresh", 0)
	if err != nil {
		return err
	}
	return b.Compare("send after 2,000 sends and fetches, beside a fresh clone of a fresh remote", harness.Candidate{Run: aged.reader.Send}, harness.Candidate{Run: fresh.Send})
}
