package bus

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"gitnova/internal/bench/harness"
)

// Triage measures status and sent --unanswered beside a one-note inbox, with the
// same number of open notes on a short and a long history.
func Triage(b *harness.Bench) error {
	sizes := []int{10_000, 100_000}
	if b.Quick {
		sizes = sizes[:1]
	}
	b.PrintTableHeader("Work", "Ours", "One-note inbox", "Inbox / ours")
	for _, noteCount := range sizes {
		if err := timeTriage(b, noteCount); err != nil {
			return err
		}
	}
	return nil
}

func timeTriage(b *harness.Bench, noteCount int) error {
	const laneCount, openCount = 8, 21
	// A shared store has no working tree to write, which keeps the setup short.
	store := Checkout{Bench: b, Dir: filepath.Join(b.Dir, fmt.Sprint(noteCount, ".git"))}
	if err := Generate(b, store.Dir, Shape{Notes: noteCount, Lanes: laneCount}); err != nil {
		return err
	}
	runAs := func(line int, args ...string) error {
		return store.Run(append(args, "--bus", store.Dir, "--as", fmt.Sprint("Line", line))...)
	}
	sendNote := func(from, to int) error {
		return runAs(from, "send", "--to", fmt.Sprint("Line", to), "--subject", "timing", "-m", fmt.Sprint("Note ", rand.Uint64()))
	}
	err := harness.Run(b.Command(store.Dir, "git", "config", "nova.bus.shared", "true"))
	for line := 0; line < laneCount && err == nil; line++ {
		err = runAs(line, "inbox", "--advance", "--legacy-now")
	}
	for i := 0; i < openCount && err == nil; i++ {
		err = sendNote(0, 1+i%(laneCount-1))
	}
	if err != nil {
		return err
	}
	newCandidate := func(prepare func() error, args ...string) harness.Candidate {
		return harness.Candidate{Prepare: prepare, Run: func() error { return runAs(0, args...) }}
	}
	receiveOne := func() error { return errors.Join(runAs(0, "inbox", "--advance"), sendNote(1, 0)) }
	inbox := newCandidate(receiveOne, "inbox")
	for _, args := range [][]string{{"status"}, {"sent", "--unanswered"}} {
		work := fmt.Sprintf("%d notes: %s, after an advance and a new note", noteCount, args[0])
		if err := b.Compare(work, newCandidate(receiveOne, args...), inbox); err != nil {
			return err
		}
	}
	return nil
}
