package bus

import (
	"fmt"
	"os"

	"gitnova/gitbus"
	"gitnova/internal/bench/harness"
)

// Archive measures search beside git grep, and a page of threads.
func Archive(b *harness.Bench) error {
	sizes := []int{10_000, 100_000}
	if b.Quick {
		sizes = sizes[:1]
	}
	b.PrintTableHeader("Work", "Ours", "Baseline", "Baseline / ours")
	for _, notes := range sizes {
		if err := timeArchive(b, notes); err != nil {
			return err
		}
	}
	return nil
}

func timeArchive(b *harness.Bench, notes int) error {
	origin := b.Path(fmt.Sprint(notes, ".git"))
	if err := Generate(b, origin, Shape{Notes: notes, Lanes: 8, Commits: 50}); err != nil {
		return err
	}
	checkout, err := Clone(b, origin, fmt.Sprint("archive-", notes), 1)
	if err != nil {
		return err
	}
	bus, err := gitbus.Open(checkout.Dir)
	if err != nil {
		return err
	}
	search := b.NewProcessCandidate(checkout.Dir, "git-nova-bus", "search", "shard")
	grep := b.NewProcessCandidate(checkout.Dir, "git", "grep", "-i", "-l", "shard", "HEAD")
	for _, row := range []struct {
		work string
		ours harness.Candidate
	}{
		{"search", search},
		{"search after a new note", harness.Candidate{Prepare: checkout.Send, Run: search.Run}},
		{"ListThreads, in process", harness.Candidate{Run: func() error {
			_, err := bus.ListThreads(b.Context, gitbus.ListOptions{})
			return err
		}}},
	} {
		if err := b.Compare(fmt.Sprintf("%s, %d notes, beside git grep -i", row.work, notes), row.ours, grep); err != nil {
			return err
		}
	}
	return os.RemoveAll(checkout.Dir)
}
