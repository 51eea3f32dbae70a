// Package selftalk times nova-self-talk beside wc -w over the same files.
package selftalk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/bench/harness"
	"gitnova/internal/markdown"
)

// Suite times one page, a generated journal and the corpus.
func Suite(b *harness.Bench) error {
	b.PrintTableHeader("input", "nova-self-talk", "`wc -w`", "times wc's")
	pages, err := writeJournal(b.Dir)
	if err != nil {
		return err
	}
	if err := compare(b, "one journal page", pages[:1]); err != nil {
		return err
	}
	if err := compare(b, fmt.Sprintf("a first-person journal, %d pages", len(pages)), pages); err != nil {
		return err
	}
	if b.Corpus == "" {
		b.PrintRow("corpus: skipped, since no -corpus was given", "", "", "")
		return nil
	}
	var files []string
	err = filepath.WalkDir(b.Corpus, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && markdown.IsFile(path) {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		return err
	}
	return compare(b, fmt.Sprintf("corpus, %d files", len(files)), files)
}

func compare(b *harness.Bench, input string, files []string) error {
	wc := harness.Candidate{Run: func() error {
		cmd := b.Command("", "wc", append([]string{"-w"}, files...)...)
		cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
		return harness.Run(cmd)
	}}
	times, err := b.MeasureMedians(b.NewProcessCandidate("", "git-nova-self-talk", files...), wc)
	if err == nil {
		b.PrintRow(input, harness.FormatMilliseconds(times[0]), harness.FormatMilliseconds(times[1]), fmt.Sprintf("%.1fx", float64(times[0])/float64(times[1])))
	}
	return err
}

// Nearly every paragraph made of these is in the first person, so none is skipped.
var sentences = []string{
	"I read the report twice and sent it on before lunch.",
	"The build was green by noon, and the release notes needed only one more pass.",
	"My notes from the review are in the shared directory, next to the `plan.md` draft.",
	"She asked whether the **second** table could move to an appendix.",
	"I think the cache is fine, but I have not timed the cold path.",
	"Nothing else in the [queue](queue.md) looked urgent.",
	"We agreed to keep the old flag for one more release.",
}

func writeJournal(dir string) ([]string, error) {
	random := harness.NewRandom(1, 1)
	pages := make([]string, 500)
	for i := range pages {
		var page strings.Builder
		for range 30 {
			for range 5 {
				page.WriteString(sentences[random.IntN(len(sentences))] + "\n")
			}
			page.WriteString("\n")
		}
		page.WriteString("I am bad at sums.\n")
		pages[i] = filepath.Join(dir, fmt.Sprintf("%03d.md", i))
		if err := os.WriteFile(pages[i], []byte(page.String()), 0o600); err != nil {
			return nil, err
		}
	}
	return pages, nil
}
