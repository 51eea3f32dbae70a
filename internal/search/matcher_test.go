package search

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"gitnova/internal/git/snapshot"
)

// FuzzMatcherAgreesWithRegexp checks the prefilter, the cancellable path and the iteration of matches.
func FuzzMatcherAgreesWithRegexp(f *testing.F) {
	for _, pattern := range []string{`^a`, `a|ab`, `\bb\w*`, `b$|é`, `(?i)k+`, `\b|c`, `[^a]{2}`} {
		f.Add(pattern, "aab ab é\xffb \u212ak c b", true)
		f.Add(pattern, "aab ab", false)
	}
	f.Fuzz(func(t *testing.T, pattern, line string, isRipgrep bool) {
		options := patternOptions{patterns: []string{pattern}, dialect: "extended-regexp", onlyMatching: true}
		if isRipgrep {
			options.dialect, options.prefersFirstAlternative = dialectRust, true
		}
		m, err := compileMatcher(options)
		if err != nil {
			return
		}
		text, err := m.replaceNonASCIIWordRunes([]byte(line))
		if err != nil {
			return
		}
		expected := slices.DeleteFunc(m.expression.FindAllIndex(text, -1), func(match []int) bool { return match[0] == match[1] })
		if c := newContent(text); len(expected) > 0 && m.prefilter.newScanner(c)(0) >= expected[0][1] {
			t.Errorf("the prefilter skips the match %v", expected[0])
		}
		for _, m.maxShortInputBytes = range []int{0, len(text)} {
			var actual [][]int
			err := m.visitMatches(t.Context(), text, func(start, end int) { actual = append(actual, []int{start, end}) })
			if err != nil || !slices.EqualFunc(actual, expected, slices.Equal) {
				t.Errorf("maxShortInputBytes=%d: actual %v and error %v, expected %v", m.maxShortInputBytes, actual, err, expected)
			}
		}
	})
}

// A countdownContext is cancelled after a number of calls of Err.
type countdownContext struct {
	context.Context
	remainingCount int
}

func (c *countdownContext) Err() error {
	if c.remainingCount--; c.remainingCount < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsMatchWithinLine(t *testing.T) {
	line := strings.Repeat("a", 1<<20)
	for _, text := range []string{`grep -E '(a?){1000}[^a]'`, `grep -oE 'a.*[^a]|a'`} {
		command, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		command.stages[0].matcher.maxShortInputBytes = min(command.stages[0].matcher.maxShortInputBytes, len(line)/2)
		if _, err := new(Searcher).runStage(&countdownContext{t.Context(), 10}, command.stages[0], []byte(line), false); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: actual error %v, expected cancellation", text, err)
		}
	}
}

func TestOutputLimitCoversContextLines(t *testing.T) {
	command, err := Parse("grep -H -A 100000 --label " + strings.Repeat("n", 15_000) + " x")
	if err == nil {
		_, err = new(Searcher).runStage(t.Context(), command.stages[0], []byte("x"+strings.Repeat("\n", 100_000)), false)
	}
	if err == nil || !strings.Contains(err.Error(), "exceeds 64 MiB") {
		t.Errorf("actual error %v, expected the output limit", err)
	}
}

func TestGlobFlagLimitsBraceExpansion(t *testing.T) {
	files, err := snapshot.FromDirectory(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	command, err := Parse("rg x -g '" + strings.Repeat("{a,b}", 10) + "'")
	if err == nil {
		_, err = NewSearcher(files, nil, nil).Run(t.Context(), command)
	}
	if err == nil || !strings.Contains(err.Error(), "limit of 1000 patterns") {
		t.Errorf("actual error %v, expected the limit of brace expansion", err)
	}
}
