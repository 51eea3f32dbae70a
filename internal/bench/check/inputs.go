package check

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gitnova/internal/bench/harness"
	"gitnova/internal/markdown"
	"gitnova/internal/scripttest"
)

const generatedPages = 650

// loadCorpus reads the files below dir, or generates pages if there is none.
func loadCorpus(dir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	if dir == "" {
		for page := range generatedPages {
			files[fmt.Sprintf("page-%d.md", page)] = generateProse(uint64(page), 14<<10, func(r *rand.Rand) string {
				return fmt.Sprintf("page-%d.md#part-0", r.IntN(generatedPages))
			})
		}
		return files, nil
	}
	return files, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		} else if err == nil && entry.Type().IsRegular() {
			files[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	})
}

// writeCopies makes each copy of a Markdown file unique, so that the copies
// share no blob and no cached result.
func writeCopies(dir string, files map[string][]byte, copies int) error {
	for n := range copies {
		for name, text := range files {
			path := filepath.Join(dir, fmt.Sprint("copy-", n), name)
			if markdown.IsFile(name) {
				text = fmt.Appendf(bytes.Clone(text), "\n\nCopy %d.\n", n)
			}
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			if err := os.WriteFile(path, text, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeManifestAndLedger writes a manifest and a ledger that name each page below dir.
func writeManifestAndLedger(dir string) error {
	var manifest bytes.Buffer
	ledger := bytes.NewBufferString("| Fragment | Home | Given | By |\n|---|---|---|---|\n")
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			fmt.Fprintln(&manifest, path)
			fmt.Fprintf(ledger, "| the design | %s | 2026-01-01 | Ada |\n", path)
		}
		return err
	})
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "MANIFEST"), manifest.Bytes(), 0o666), os.WriteFile(filepath.Join(dir, "LEDGER.md"), ledger.Bytes(), 0o666))
}

// writeFloors writes the sample core and seed, with 64 KiB of prose for each
// copy in every section that floors reads.
func writeFloors(dir string, copies int) error {
	padding := bytes.ReplaceAll(generateProse(0, copies*64<<10, func(*rand.Rand) string { return "#top" }), []byte("## "), []byte("### "))
	for _, name := range []string{"SEED-CORE.md", "SEED.md"} {
		text, err := os.ReadFile(filepath.Join(scripttest.Root(), "testdata", "self", name))
		if err == nil {
			text = regexp.MustCompile(`(?m)^## .*\n`).ReplaceAll(text, append([]byte("${0}"), padding...))
			err = os.WriteFile(filepath.Join(dir, name), text, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// generateProse is sections of wrapped paragraphs, with one link in each section.
func generateProse(seed uint64, size int, destination func(*rand.Rand) string) []byte {
	words := strings.Fields("the tide turns at a harbour `lamp` while *boats* wait and pilots read their charts of sand and rock")
	r := harness.NewRandom(seed, 0)
	var text []byte
	for part := 0; len(text) < size; part++ {
		text = fmt.Appendf(text, "## Part %d\n\nSee [this](%s).\n\n", part, destination(r))
		for i := 1; i <= 300; i++ {
			text = append(text, words[r.IntN(len(words))]...)
			switch {
			case i%60 == 0:
				text = append(text, ".\n\n"...)
			case i%12 == 0:
				text = append(text, '\n')
			default:
				text = append(text, ' ')
			}
		}
	}
	return text
}

// shapes generate one file of about the given size. Each links to its own anchor, which forces a full parse.
var shapes = []struct {
	name string
	text func(size int) []byte
}{
	{"prose", func(size int) []byte { return generateProse(0, size, func(*rand.Rand) string { return "#part-0" }) }},
	{"one paragraph of links", func(size int) []byte { return repeat("a [link](#top) in a line of a few words\n", size) }},
	{"nested brackets", func(size int) []byte {
		return append(append(repeat("[", size/2), repeat("]", size/2)...), "[a](#top)"...)
	}},
	{"headings", func(size int) []byte { return append(repeat("# a\n", size), "[a](#top)"...) }},
	{"one long reference, reused", func(size int) []byte {
		return fmt.Appendf(nil, "[r]: #top:~:%s\n\n%s", repeat("x", size/10), repeat("[r] [r]\n\n", size*9/10))
	}},
	{"one block quote", func(size int) []byte { return append(repeat("> # a\n> b\n", size), "[a](#top)"...) }},
	{"one list", func(size int) []byte { return append([]byte("- a\n"), repeat("  - [a](#top)\n", size)...) }},
	{"one table", func(size int) []byte { return append([]byte("|a|b|\n|-|-|\n"), repeat("|a|[b](#top)|\n", size)...) }},
	{"nested quotes", func(size int) []byte { return append(repeat("> ", size), "[a](#top)"...) }},
}

func repeat(unit string, size int) []byte { return bytes.Repeat([]byte(unit), size/len(unit)) }
