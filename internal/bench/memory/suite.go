// Package memory times git nova-memory beside wc -w over the same files.
package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/bench/harness"
)

const (
	tool       = "git-nova-memory"
	largeBytes = 100e6
	// inputRows is the number of paragraphs in the draft and of rows in the gold set.
	inputRows = 100
)

// Suite times each verb on the corpus, and on enough copies of it to make 100 MB.
func Suite(b *harness.Bench) error {
	texts, err := loadCorpus(b.Corpus)
	if err != nil {
		return err
	}
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if err := writeInputs(b.Dir, texts); err != nil {
		return err
	}
	if err := measure(*b, "small", texts, 1, size); err != nil || b.Quick {
		return err
	}
	fewer := *b
	fewer.Runs = min(b.Runs, 3)
	copies := (largeBytes + size - 1) / size
	return measure(fewer, "large", texts, copies, copies*size)
}

func measure(b harness.Bench, root string, texts [][]byte, copies, size int) error {
	paths, err := writeCorpus(&b, root, texts, copies)
	if err != nil {
		return err
	}
	wc := harness.Candidate{Run: func() error {
		cmd := b.Command(b.Dir, "wc", append([]string{"-w"}, paths...)...)
		cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
		return harness.Run(cmd)
	}}
	const query = " --k 5 lifetime elision in trait objects"
	rows := [][2]string{
		{"search, bm25", "search --channels bm25" + query},
		{"search, bm25 and trigram", "search --channels bm25,trigram" + query},
		{"search with feedback, bm25", "search --channels bm25 --k 5 how borrow checker treats closures capturing fields"},
		{"search --rev, bm25", "search --rev HEAD --channels bm25" + query},
		{"check, 100 paragraphs, bm25", "check --channels bm25 --k 3 draft.md"},
		{"check, 100 paragraphs, bm25 and trigram", "check --channels bm25,trigram --k 3 draft.md"},
		{"eval, 100 rows, bm25", "eval --channels bm25 --k 3 --floor 0.5 gold.tsv"},
		{"stats", "stats"},
		{"verify", "verify --links gate"},
	}
	candidates, arguments := []harness.Candidate{wc}, [][]string(nil)
	for _, row := range rows {
		args := append(strings.Fields(row[1]), "--root", root)
		candidates, arguments = append(candidates, b.NewProcessCandidate(b.Dir, tool, args...)), append(arguments, args)
	}
	times, err := b.MeasureMedians(candidates...)
	if err != nil {
		return err
	}
	b.PrintTableHeader(fmt.Sprintf("%d files, %.1f MB", len(paths), float64(size)/1e6), "time", "over wc -w", "peak memory", "over the corpus")
	b.PrintRow("wc -w", harness.FormatMilliseconds(times[0]), "", "", "")
	for i, row := range rows {
		peak, err := b.MeasurePeakMegabytes(b.Dir, tool, arguments[i]...)
		if err != nil {
			return err
		}
		b.PrintRow(row[0], harness.FormatMilliseconds(times[i+1]), fmt.Sprintf("%.2fx", float64(times[i+1])/float64(times[0])),
			fmt.Sprintf("%.0f MB", peak), fmt.Sprintf("%.1fx", peak*(1<<20)/float64(size)))
	}
	return nil
}

// writeCorpus commits copies of the texts to a new, packed repository.
func writeCorpus(b *harness.Bench, root string, texts [][]byte, copies int) (paths []string, err error) {
	for n := range copies {
		directory := filepath.Join(root, fmt.Sprint(n))
		if err := os.MkdirAll(filepath.Join(b.Dir, directory), 0o755); err != nil {
			return nil, err
		}
		for i, text := range texts {
			paths = append(paths, filepath.Join(directory, fmt.Sprintf("f%d.md", i)))
			if err := os.WriteFile(filepath.Join(b.Dir, paths[len(paths)-1]), text, 0o644); err != nil {
				return nil, err
			}
		}
	}
	for _, command := range []string{"init -q", "add .", "-c gc.auto=0 -c user.name=bench -c user.email=bench@example.com commit -qm corpus", "repack -adq"} {
		if err := harness.Run(b.Command(filepath.Join(b.Dir, root), "git", strings.Fields(command)...)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// writeInputs takes the draft's paragraphs and the gold queries from the corpus,
// so that their match counts are realistic.
func writeInputs(dir string, texts [][]byte) error {
	random := harness.NewRandom(1, 1)
	var draft, gold bytes.Buffer
	for rows, tries := 0, 0; rows < inputRows; tries++ {
		if tries > 1000*inputRows {
			return errors.New("the corpus has too few paragraphs of 20 words")
		}
		file := random.IntN(len(texts))
		paragraphs := bytes.Split(texts[file], []byte("\n\n"))
		if words := strings.Fields(string(paragraphs[random.IntN(len(paragraphs))])); len(words) >= 20 {
			fmt.Fprintf(&draft, "%s\n\n", strings.Join(words, " "))
			fmt.Fprintf(&gold, "about %s\t/f%d.md\n", strings.Join(words[:8], " "), file)
			rows++
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "draft.md"), draft.Bytes(), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "gold.tsv"), gold.Bytes(), 0o644)
}

// loadCorpus reads the Markdown files below corpus, or generates 9 MB of text if corpus is "".
func loadCorpus(corpus string) (texts [][]byte, err error) {
	if corpus == "" {
		return generateCorpus(), nil
	}
	err = filepath.WalkDir(corpus, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".md" {
			return err
		}
		text, err := os.ReadFile(path)
		texts = append(texts, text)
		return err
	})
	if err == nil && !slices.ContainsFunc(texts, func(text []byte) bool { return len(text) > 0 }) {
		err = fmt.Errorf("%s holds no markdown", corpus)
	}
	return texts, err
}

// generateCorpus draws random words with a Zipf distribution, like natural language.
func generateCorpus() [][]byte {
	random := harness.NewRandom(2, 2)
	words := strings.Fields("the in for and trait lifetime objects elision")
	for len(words) < 30000 {
		word := make([]byte, 2+random.IntN(8))
		for i := range word {
			word[i] = byte('a' + random.IntN(26))
		}
		words = append(words, string(word))
	}
	zipf := rand.NewZipf(random, 1.1, 2, uint64(len(words)-1))
	texts := make([][]byte, 650)
	for i := range texts {
		for len(texts[i]) < 14000 {
			for range 3 + random.IntN(60) {
				texts[i] = append(append(texts[i], words[zipf.Uint64()]...), ' ')
			}
			texts[i] = append(texts[i], "\n\n"...)
		}
	}
	return texts
}
