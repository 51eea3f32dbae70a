// Package check times git nova-check beside lychee, and git nova-kit.
package check

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"gitnova/internal/bench/harness"
)

const tool = "git-nova-check"

// Suite times the gate and a first links on a corpus and on ten copies of it,
// then the other verbs and the kit's, and then links on single files that are
// large or deeply nested.
func Suite(b *harness.Bench) error {
	files, err := loadCorpus(b.Corpus)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("lychee"); err != nil {
		fmt.Fprintln(b.Out, "lychee is not on PATH, so the comparison is skipped; conda-forge has it.")
	} else if err := compareWithLychee(b, files); err != nil {
		return err
	}
	if err := timeVerbs(b, files); err != nil {
		return err
	}
	return timeLargeFiles(b)
}

func compareWithLychee(b *harness.Bench, files map[string][]byte) error {
	b.PrintTableHeader("work", "git nova-check", "lychee", "ratio")
	for _, copies := range []int{1, 10} {
		if copies > 1 && b.Quick {
			break
		}
		if err := compare(b, files, copies, "github"); err != nil {
			return err
		}
	}
	return compare(b, files, 1, "mkdocs")
}

func compare(b *harness.Bench, files map[string][]byte, copies int, flavor string) error {
	dir := filepath.Join(b.Dir, fmt.Sprint(flavor, "-copies-", copies))
	settings := []byte("[links]\n\tflavor = " + flavor + "\n")
	if err := errors.Join(writeCopies(dir, files, copies), os.WriteFile(filepath.Join(dir, ".novaconfig"), settings, 0o666), commitAll(b, dir)); err != nil {
		return err
	}
	edits := 0
	gate := harness.Candidate{
		Prepare: func() error {
			edits++
			note := fmt.Appendf(nil, "# Note %d\n\nSee [above](#note-%[1]d).\n", edits)
			return errors.Join(os.WriteFile(filepath.Join(dir, "note.md"), note, 0o666), harness.Run(b.Command(dir, "git", "add", "note.md")))
		},
		Run: func() error {
			cmd := b.Command(dir, tool, "gate")
			cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE=.git/index") // as git sets it for the hook
			return harness.Run(cmd)
		},
	}
	first := b.NewProcessCandidate(dir, tool, "links")
	first.Prepare = dropCache(dir)
	lychee := harness.Candidate{Run: func() error {
		const foundBrokenLinks = 2
		return harness.Run(b.Command(dir, "lychee", "--offline", "--include-fragments", "--no-progress", "."), foundBrokenLinks)
	}}
	// In practice, the gate starts with the cache from the previous commit.
	warm := gate
	warm.Prepare = func() error { return errors.Join(gate.Run(), gate.Prepare()) }
	times, err := b.MeasureMedians(lychee, warm, first, b.NewProcessCandidate(dir, tool, "links", "--worktree"))
	if err != nil {
		return err
	}
	for i, work := range []string{"gate, one-file commit", "links, no cache", "links --worktree"} {
		b.PrintRow(fmt.Sprintf("%s, %d files, %s", work, copies*len(files), flavor), harness.FormatMilliseconds(times[i+1]), harness.FormatMilliseconds(times[0]), formatRatio(times[0], times[i+1]))
	}
	return nil
}

func dropCache(dir string) func() error {
	return func() error { return os.RemoveAll(filepath.Join(dir, ".git", "nova")) }
}

func formatRatio(a, b time.Duration) string { return fmt.Sprintf("%.2fx", float64(a)/float64(b)) }

func commitAll(b *harness.Bench, dir string) error {
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "corpus"}, {"repack", "-ad", "--window=0"}} {
		settings := []string{"-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}
		if err := harness.Run(b.Command(dir, "git", append(settings, args...)...)); err != nil {
			return err
		}
	}
	return nil
}

func timeLargeFiles(b *harness.Bench) error {
	small, large := 2<<20, 20<<20
	if b.Quick {
		small, large = small/10, large/10
	}
	b.PrintTableHeader("links on one file of", fmt.Sprintf("%.1f MiB", float64(small)/(1<<20)), fmt.Sprintf("%d MiB", large>>20))
	for _, shape := range shapes {
		row := []string{shape.name}
		for _, size := range []int{small, large} {
			dir := filepath.Join(b.Dir, "one-file")
			if err := writeCopies(dir, map[string][]byte{"a.md": shape.text(size)}, 1); err != nil {
				return err
			}
			start := time.Now()
			peak, err := b.MeasurePeakMegabytes(dir, tool, "links", "--worktree", "--dir", ".")
			if err != nil {
				return err
			}
			row = append(row, fmt.Sprintf("%s, %.0f MB", harness.FormatMilliseconds(time.Since(start)), peak))
		}
		b.PrintRow(row...)
	}
	return nil
}
