// Package remote times git nova-bus against a shared remote: over ssh, through
// the pre-receive hook, and with many writers.
package remote

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/harness"
	"gitnova/internal/bustest/loopback"
)

// Suite needs OpenSSH's client and server for its ssh rows.
func Suite(b *harness.Bench) error {
	loopback.UnsetUserEnvironment()
	sizes := []int{100, 10_000, 100_000}
	if b.Quick {
		sizes = sizes[:2]
	}
	for _, notes := range sizes {
		if err := bus.Generate(b, getOriginPath(b, notes), bus.Shape{Notes: notes, Lanes: 8}); err != nil {
			return err
		}
	}
	if err := timeSSH(b, sizes[:2]); err != nil {
		return err
	}
	if err := timeHook(b, sizes); err != nil {
		return err
	}
	return timeConcurrentWriters(b)
}

func getOriginPath(b *harness.Bench, notes int) string {
	return filepath.Join(b.Dir, fmt.Sprint(notes, ".git"))
}

// createCheckouts creates one remote and one checkout for each name.
func createCheckouts(b *harness.Bench, notes int, names ...string) ([]bus.Checkout, error) {
	var list []bus.Checkout
	for _, name := range names {
		name = fmt.Sprint(name, "-", notes)
		remote := filepath.Join(b.Dir, name+".git")
		if err := harness.Run(b.Command("", "git", "clone", "-q", "--bare", getOriginPath(b, notes), remote)); err != nil {
			return nil, err
		}
		c, err := bus.Clone(b, remote, name, 1)
		if err != nil {
			return nil, err
		}
		list = append(list, c)
	}
	return list, harness.Run(b.Command("", "sync"))
}

func getRemotePath(c bus.Checkout) string { return c.Dir + ".git" }

func installGuard(b *harness.Bench, remote string) error {
	return harness.Run(b.Command(remote, "git-nova-kit", "init", "--profile", "remote", "--guard", "bus", "--branch", "main"))
}

func timeSSH(b *harness.Bench, sizes []int) error {
	if _, err := os.Stat(loopback.FindSSHD()); errors.Is(err, os.ErrNotExist) {
		fmt.Fprintln(b.Out, "\nThe ssh rows were skipped: sshd is not installed.")
		return nil
	}
	sshd, err := loopback.StartSSH(b.Dir)
	if err != nil {
		return err
	}
	defer sshd.Close()
	b.PrintTableHeader("Send over ssh", "Ours", "Baseline", "Baseline / ours", "Connections, ours and baseline")
	for _, notes := range sizes {
		sides, err := createCheckouts(b, notes, "ssh-ours", "ssh-baseline")
		for _, c := range sides {
			err = errors.Join(err,
				harness.Run(b.Command(c.Dir, "git", "config", "core.sshCommand", sshd.Command)),
				harness.Run(b.Command(c.Dir, "git", "config", "remote.origin.url", "bus:"+getRemotePath(c))))
		}
		if err != nil {
			return err
		}
		var opened [2]int64
		counting := func(side int, send func() error) harness.Candidate {
			return harness.Candidate{Run: func() error {
				err := send()
				opened[side] = sshd.Connections.Swap(0)
				return err
			}}
		}
		times, err := b.MeasureMedians(counting(0, sides[0].Send), counting(1, bus.Baseline{Checkout: sides[1]}.Send))
		if err != nil {
			return err
		}
		b.PrintRow(fmt.Sprint(notes, " notes"), harness.FormatMilliseconds(times[0]), harness.FormatMilliseconds(times[1]),
			fmt.Sprintf("%.2fx", float64(times[1])/float64(times[0])), fmt.Sprint(opened[0], " and ", opened[1]))
	}
	return nil
}

func timeHook(b *harness.Bench, sizes []int) error {
	b.PrintTableHeader("Send through the hook", "Ours, guarded", "Baseline, unguarded", "Baseline / ours", "The hook's share")
	for _, notes := range sizes {
		sides, err := createCheckouts(b, notes, "guarded", "baseline", "unguarded")
		if err == nil {
			err = installGuard(b, getRemotePath(sides[0]))
		}
		if err != nil {
			return err
		}
		times, err := b.MeasureMedians(harness.Candidate{Run: sides[0].Send}, harness.Candidate{Run: bus.Baseline{Checkout: sides[1]}.Send}, harness.Candidate{Run: sides[2].Send})
		if err != nil {
			return err
		}
		b.PrintRow(fmt.Sprint(notes, " notes"), harness.FormatMilliseconds(times[0]), harness.FormatMilliseconds(times[1]),
			fmt.Sprintf("%.2fx", float64(times[1])/float64(times[0])), harness.FormatMilliseconds(times[0]-times[2]))
	}
	return nil
}

// timeConcurrentWriters measures writers that queue on a local path, and writers that race over HTTP.
func timeConcurrentWriters(b *harness.Bench) error {
	const writers, notes, initialCount = 32, 10, 100
	server := httptest.NewServer(loopback.NewGitHandler(b.Dir))
	defer server.Close()
	transports := [][2]string{{"path", b.Dir}, {"http", server.URL}}
	if b.Quick {
		transports = transports[:1]
	}
	b.PrintTableHeader("32 writers, 10 notes each, through the hook", "Landed", "Failed", "All", "Slowest send")
	for _, transport := range transports {
		name := "concurrent-" + transport[0] + ".git"
		remote := filepath.Join(b.Dir, name)
		if err := errors.Join(bus.Generate(b, remote, bus.Shape{Notes: initialCount, Lanes: writers}), installGuard(b, remote)); err != nil {
			return err
		}
		all, slowest, failed, err := bus.RunConcurrentWriters(b, transport[1]+"/"+name, writers, notes, bus.Checkout.Send)
		published, countErr := bus.CountNotes(b, remote)
		if err := errors.Join(err, countErr); err != nil {
			return err
		}
		b.PrintRow("by "+transport[0], fmt.Sprint(published-initialCount, " of ", writers*notes), fmt.Sprint(failed), harness.FormatMilliseconds(all), harness.FormatMilliseconds(slowest))
	}
	return nil
}
