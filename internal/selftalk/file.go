package selftalk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unicode/utf8"

	"gitnova/internal/markdown"
	"gitnova/internal/parallel"
	"gitnova/internal/textfile"
)

const maxFileBytes = 32 << 20

// Options configure ScanFiles.
type Options struct {
	// Skip lists the basenames of files not to read. It takes precedence over RuleDocuments.
	Skip []string
	// RuleDocuments lists the basenames of files that contain rules.
	RuleDocuments []string
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// A FileResult holds the claims of one file.
type FileResult struct {
	Path                      string
	Claims                    []Claim
	IsSkipped, IsRuleDocument bool

	err error
}

// ScanFiles returns one result for each path, in order. If any file is unreadable,
// it returns no results and the joined errors of all such files.
func ScanFiles(paths []string, options Options) ([]FileResult, error) {
	readStdin := sync.OnceValues(func() ([]byte, error) { return textfile.Read(options.Stdin, "-", maxFileBytes) })
	results := parallel.Map(paths, func(path string) FileResult {
		basename := filepath.Base(path)
		if slices.Contains(options.Skip, basename) {
			return FileResult{Path: path, IsSkipped: true}
		}
		claims, err := scanFile(path, readStdin)
		return FileResult{Path: path, Claims: claims, IsRuleDocument: slices.Contains(options.RuleDocuments, basename), err: err}
	})
	errs := make([]error, len(results))
	for i, result := range results {
		errs[i] = result.err
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return results, nil
}

// Counts holds the number of scanned files and of claims in each class.
type Counts struct{ Files, Standing, Dated, Installations int }

// HasFindings reports whether the scan fails. A dated claim is not a finding.
func (c Counts) HasFindings() bool { return c.Standing+c.Installations > 0 }

// CountClaims totals results. Skipped files are not counted.
func CountClaims(results []FileResult) (counts Counts) {
	for _, result := range results {
		if !result.IsSkipped {
			counts.Files++
		}
		for _, claim := range result.Claims {
			switch claim.Shape {
			case Standing:
				counts.Standing++
			case Dated:
				counts.Dated++
			default:
				counts.Installations++
			}
		}
	}
	return counts
}

func scanFile(path string, readStdin func() ([]byte, error)) ([]Claim, error) {
	read := readStdin
	if path != "-" {
		read = func() ([]byte, error) { return textfile.ReadFile(path, maxFileBytes) }
	}
	text, err := read()
	switch {
	case errors.Is(err, syscall.EISDIR):
		return nil, fmt.Errorf("%s is a directory; name its files, as in %s", path, filepath.Join(path, "*.md"))
	case err != nil:
		return nil, err
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s is binary, not prose", path)
	case !utf8.Valid(text):
		// An undecoded apostrophe from a legacy encoding would hide a claim.
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8", path)
	}
	if strings.EqualFold(filepath.Ext(path), ".txt") {
		text = markdown.Dedent(text) // in plain text, an indent starts a paragraph
	}
	return scan(passageReader, text), nil
}
