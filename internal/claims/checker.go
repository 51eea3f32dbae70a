package claims

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/parallel"
	"gitnova/internal/search"
	"gitnova/internal/textfile"
)

// runSearchTimeout bounds all searches of one Checker.
const runSearchTimeout = 2 * time.Minute

// A Tree is the version of a repository that claims are checked against.
type Tree struct {
	Files *snapshot.Snapshot
	// Repo is nil outside a repository.
	Repo *git.Repo
	// IsIndex is set if Files is the index of Repo.
	IsIndex bool
	// Read returns the bytes of an entry of Files.
	Read func(snapshot.Entry) ([]byte, error)
	// MaxFileBytes limits a file of another revision, and the output of a filter.
	MaxFileBytes int64
	// IsFileError reports whether a read error concerns one file, as opposed to a damaged repository.
	IsFileError func(error) bool
}

// A Checker verifies claims, and reads each file at most once.
type Checker struct {
	// ctx ends the filters that reads start.
	ctx            context.Context
	tree           Tree
	config         Config
	searcher       *search.Searcher
	searchDeadline time.Time
	documentPaths  map[string]bool

	contents    onceMap[contentKey, []byte]
	sourceFiles onceMap[contentKey, *sourceFile]
	filters     onceMap[*snapshot.Snapshot, *checkout.FilteredReader]
	revisions   onceMap[string, *snapshot.Snapshot]
	searches    onceMap[string, searchOutcome]
}

// A onceMap computes the value of each key once. It is safe for concurrent use.
type onceMap[K comparable, V any] struct{ entries sync.Map }

func (m *onceMap[K, V]) load(key K, compute func() (V, error)) (V, error) {
	entry, found := m.entries.Load(key)
	if !found {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (V, error))()
}

// NewChecker returns a Checker for tree. Searches skip the claim lines of Markdown
// files and of the files at documentPaths.
func NewChecker(ctx context.Context, tree Tree, config Config, documentPaths []string) *Checker {
	c := &Checker{ctx: ctx, tree: tree, config: config, searchDeadline: time.Now().Add(runSearchTimeout), documentPaths: map[string]bool{}}
	for _, documentPath := range documentPaths {
		c.documentPaths[documentPath] = true
	}
	c.searcher = search.NewSearcher(tree.Files, c.ReadFile, c.findClaimLines)
	return c
}

// Check returns the result of each claim. An error means that the repository cannot be read.
func (c *Checker) Check(ctx context.Context, claims []Claim) ([]Result, error) {
	results := make([]Result, len(claims))
	return results, parallel.Each(ctx, len(claims), func(i int) (err error) {
		switch claim := claims[i]; claim.Kind {
		case KindPresence:
			results[i], err = c.checkPresence(claim)
		case KindSearch:
			results[i], err = c.checkSearch(ctx, claim), ctx.Err()
		case KindMoment:
			results[i] = c.checkMoment(claim.Citation)
		case KindMalformed:
			results[i] = newFailure(VerdictMalformed, "expected `PATH:LINE` — `QUOTE`, `PATH:LINE` above a fenced block, or `COMMAND` → N results")
			if claim.hasLongQuote {
				results[i] = newFailure(VerdictMalformed, "the quote has more than the limit of %d lines", maxQuoteLineCount)
			}
		}
		results[i].Claim = claims[i]
		return err
	})
}

func (c *Checker) checkMoment(name string) Result {
	switch {
	case !slices.Contains(c.config.Moments, name):
		return newFailure(VerdictUnknownMoment, "expected one of %s", strings.Join(c.config.Moments, ", "))
	case slices.Contains(c.config.CICaughtMoments, name):
		return newPass(VerdictAdvisory, "CI already detects a failure at this moment")
	}
	return Result{Verdict: VerdictOK}
}

type searchOutcome struct {
	count    int
	hasInput bool
}

func (c *Checker) checkSearch(ctx context.Context, claim Claim) Result {
	outcome, err := c.searches.load(claim.Citation, func() (searchOutcome, error) { return c.runSearch(ctx, claim.Citation) })
	switch {
	case errors.Is(err, search.ErrUnsafe):
		return newFailure(VerdictUnsafe, "%v", err)
	case errors.Is(err, context.DeadlineExceeded):
		return newFailure(VerdictCommandError, "timeout: a search may take %d ms (searchTimeoutMs), and all searches %v", c.config.SearchTimeoutMs, runSearchTimeout)
	case err != nil:
		return newFailure(VerdictCommandError, "%v", err)
	case outcome.count != claim.ExpectedCount:
		return newFailure(VerdictCountMismatch, "claimed %d, found %d", claim.ExpectedCount, outcome.count)
	case !outcome.hasInput:
		return newPass(VerdictAdvisory, "the search read no input, so 0 results prove nothing; check its paths and filters")
	}
	return Result{Verdict: VerdictSearchClean}
}

func (c *Checker) runSearch(ctx context.Context, text string) (searchOutcome, error) {
	command, err := search.Parse(text)
	if err != nil {
		return searchOutcome{}, err
	}
	timeoutMs := min(int64(c.config.SearchTimeoutMs), time.Until(c.searchDeadline).Milliseconds())
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeoutMs)*time.Millisecond)
	defer cancel()
	output, err := c.searcher.Run(ctx, command)
	outcome := searchOutcome{count: search.CountLines(output), hasInput: true}
	if err == nil && outcome.count == 0 && c.config.RelaxedControl {
		outcome.hasInput, err = c.searcher.HasInput(ctx, command)
	}
	return outcome, err
}

// findClaimLines keeps a search from counting the line that cites it.
func (c *Checker) findClaimLines(filePath string, data []byte) (lines []int) {
	isDocument := c.documentPaths[filePath] || slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(path.Ext(filePath)))
	if isDocument && bytes.Contains(data, []byte("**")) {
		for claim := range Parse(string(textfile.Decode(data))) {
			lines = append(lines, claim.Line)
		}
	}
	return lines
}
