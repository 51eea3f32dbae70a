// Package claims times git nova-check claims.
package claims

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/bench/harness"
)

const linesPerFile = 400

// Suite times 1,000 claims about 100 files (2.2 MB), and ten times both.
func Suite(b *harness.Bench) error {
	b.PrintTableHeader("claims", "quotes", "quotes at a revision", "60% quotes, 30% at a revision, 10% searches")
	for _, fileCount := range []int{100, 1000} {
		if fileCount > 100 && b.Quick {
			break
		}
		dir := b.Path(fmt.Sprint("claims-", fileCount))
		if err := createRepository(b, dir, fileCount); err != nil {
			return err
		}
		var candidates []harness.Candidate
		for _, document := range []string{"quotes.md", "revisions.md", "mixed.md"} {
			candidates = append(candidates, b.NewProcessCandidate(dir, "git-nova-check", "claims", document))
		}
		times, err := b.MeasureMedians(candidates...)
		if err != nil {
			return err
		}
		row := []string{fmt.Sprint(10 * fileCount)}
		for _, duration := range times {
			row = append(row, harness.FormatMilliseconds(duration))
		}
		b.PrintRow(row...)
	}
	return nil
}

func formatSourceLine(file, line int) string {
	return fmt.Sprintf("result%d_%d := computeValue(input, %d) // step", file, line, 100000+file*line)
}

func createRepository(b *harness.Bench, dir string, fileCount int) error {
	if err := os.MkdirAll(filepath.Join(dir, "src"), 0o777); err != nil {
		return err
	}
	for file := range fileCount {
		var text []byte
		for line := range linesPerFile {
			text = fmt.Appendf(text, "\t\t\t\t%s\n", formatSourceLine(file, line))
		}
		if err := os.WriteFile(filepath.Join(dir, "src", fmt.Sprint(file, ".go")), text, 0o666); err != nil {
			return err
		}
	}
	revision, err := b.Command(dir, "sh", "-c", "git init -q && git add . && git -c user.name=Bench -c user.email=bench@example.com commit -qm source && git rev-parse --short HEAD").Output()
	if err != nil {
		return err
	}
	random, documents := harness.NewRandom(1, 2), map[string][]byte{}
	for i := range 10 * fileCount {
		file, line := random.IntN(fileCount), random.IntN(linesPerFile)
		formatQuote := func(suffix string) string {
			return fmt.Sprintf("`src/%d.go:%d%s` — `%s`", file, line+1, suffix, formatSourceLine(file, line))
		}
		quote, pinned := formatQuote(""), formatQuote("@"+strings.TrimSpace(string(revision)))
		mixed := quote
		switch {
		case i%20 == 0:
			mixed = fmt.Sprintf("`grep -rnw result%d_%d src` → 1 result", file, line)
		case i%10 == 0:
			mixed = fmt.Sprintf("`rg -i 'legacy%d\\(\\w+' src` → 0 results", i)
		case i%10 <= 3:
			mixed = pinned
		}
		for name, claim := range map[string]string{"quotes.md": quote, "revisions.md": pinned, "mixed.md": mixed} {
			documents[name] = fmt.Appendf(documents[name], "**Evidence:** %s\n\n", claim)
		}
	}
	for name, text := range documents {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	return errors.Join(err, harness.Run(b.Command(dir, "git", "add", ".")))
}
