package search

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type patternOptions struct {
	patterns                                                  []string
	dialect                                                   dialect
	ignoreCase, smartCase, wholeWord, wholeLine, onlyMatching bool
	// prefersFirstAlternative selects leftmost-first matching instead of POSIX leftmost-longest.
	prefersFirstAlternative bool
}

// A matcher matches single lines. It is not safe for concurrent use.
type matcher struct {
	expression *regexp.Regexp
	// continuation matches any one character and then expression. It finds a further match
	// in a line, with the context that anchors need. It is set only for -o.
	continuation *regexp.Regexp
	prefilter    prefilter
	// maxShortInputBytes is the length of input up to which a match is too fast to need cancellation.
	maxShortInputBytes int
	// program is set if the expression has a word boundary; see replaceNonASCIIWordRunes.
	program     *syntax.Prog
	substitutes map[rune]rune
}

func compileMatcher(o patternOptions) (*matcher, error) {
	var alternatives []string
	for _, pattern := range o.patterns {
		translated, err := translatePattern(pattern, o.dialect)
		if err != nil {
			return nil, err
		}
		// Each pattern is parsed alone, so that the added groups cannot balance its parentheses.
		if _, err := syntax.Parse(translated, syntax.Perl); err != nil {
			return nil, fmt.Errorf("pattern %q: %w", pattern, err)
		}
		alternatives = append(alternatives, "(?:"+translated+")")
	}
	source := "(?:" + strings.Join(alternatives, "|") + ")"
	if o.ignoreCase || o.smartCase && isLowerCase(o) {
		source = "(?i:" + source + ")"
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	m := &matcher{prefilter: newPrefilter(tree), maxShortInputBytes: maxUncancellableSteps / estimateProgramSize(tree)}
	switch {
	case o.wholeLine:
		source = "^" + source + "$"
	case o.wholeWord && o.onlyMatching && !matchesOnlyWords(tree):
		return nil, newUnsupportedError("-o with -w and a pattern that is not a list of words")
	case o.wholeWord && o.onlyMatching:
		source = `\b` + source + `\b`
	case o.wholeWord:
		source = "(?:^|[^" + wordClass + "])" + source + "(?:$|[^" + wordClass + "])"
	}
	if m.expression, err = regexp.Compile(source); err != nil {
		return nil, err
	}
	if o.onlyMatching && m.expression.MatchString("") {
		return nil, newUnsupportedError("-o with a pattern that matches empty text")
	} else if o.onlyMatching {
		if m.continuation, err = regexp.Compile("(?s:.)" + source); err != nil {
			return nil, err
		} else if !o.prefersFirstAlternative {
			m.expression.Longest()
			m.continuation.Longest()
		}
	}
	if strings.Contains(source, `\b`) || strings.Contains(source, `\B`) {
		tree, _ = syntax.Parse(source, syntax.Perl) // regexp.Compile accepted it
		m.substitutes = map[rune]rune{}
		m.program, err = syntax.Compile(tree.Simplify())
	}
	return m, err
}

// maxUncancellableSteps bounds the product of input length and program size, which is
// the worst case of a match, to a fraction of a second.
const maxUncancellableSteps = 1 << 24

// estimateProgramSize returns about the number of instructions that tree compiles to.
func estimateProgramSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += estimateProgramSize(sub) * max(1, tree.Min, tree.Max)
	}
	return max(1, size)
}

// isLowerCase is ripgrep's test for --smart-case, which disregards escapes.
func isLowerCase(o patternOptions) bool {
	text := strings.Join(o.patterns, "")
	if o.dialect != dialectFixed {
		text = regexp.MustCompile(`\\[pP](\{.*?\}|.)|\\.|\[:\w+:\]`).ReplaceAllString(text, "")
	}
	return !strings.ContainsFunc(text, unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
}

// matchesOnlyWords reports whether tree is made of ASCII word characters, groups and alternatives.
func matchesOnlyWords(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral:
		return !slices.ContainsFunc(tree.Rune, func(r rune) bool { return r >= utf8.RuneSelf || !isWordRune(r) })
	case syntax.OpConcat, syntax.OpAlternate, syntax.OpCapture, syntax.OpEmptyMatch:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !matchesOnlyWords(sub) })
	}
	return false
}

// A cancellableReader ends its input when ctx ends, which is the only way to stop a running match.
type cancellableReader struct {
	ctx   context.Context
	input *bytes.Reader
}

func (r cancellableReader) ReadRune() (char rune, size int, err error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.input.ReadRune()
}

func (m *matcher) matchLine(ctx context.Context, line []byte) (bool, error) {
	line, err := m.replaceNonASCIIWordRunes(line)
	if err != nil || len(line) <= m.maxShortInputBytes {
		return err == nil && m.expression.Match(line), err
	}
	isMatch := m.expression.MatchReader(cancellableReader{ctx, bytes.NewReader(line)})
	return isMatch, ctx.Err()
}

// findNextMatch returns the byte range of the first match that starts at or after offset, or nil.
func (m *matcher) findNextMatch(ctx context.Context, line []byte, offset int) (match []int) {
	expression, input := m.expression, line
	if offset > 0 {
		_, size := utf8.DecodeLastRune(line[:offset])
		expression, input = m.continuation, line[offset-size:]
	}
	if len(input) <= m.maxShortInputBytes {
		match = expression.FindIndex(input)
	} else {
		match = expression.FindReaderIndex(cancellableReader{ctx, bytes.NewReader(input)})
	}
	if match != nil && offset > 0 {
		_, size := utf8.DecodeRune(input[match[0]:])
		match[0], match[1] = len(line)-len(input)+match[0]+size, len(line)-len(input)+match[1]
	}
	return match
}

// visitMatches calls visit with the byte range of each non-empty match in line. Unlike
// FindAllIndex, it stops when ctx ends, and does not hold all matches.
func (m *matcher) visitMatches(ctx context.Context, line []byte, visit func(start, end int)) error {
	replaced, err := m.replaceNonASCIIWordRunes(line)
	if err != nil {
		return err
	}
	replacedOffset, originalOffset := 0, 0
	convertOffset := func(offset int) int {
		for replacedOffset < offset {
			_, replacedSize := utf8.DecodeRune(replaced[replacedOffset:])
			_, size := utf8.DecodeRune(line[originalOffset:])
			replacedOffset, originalOffset = replacedOffset+replacedSize, originalOffset+size
		}
		return originalOffset
	}
	for offset := 0; offset < len(replaced); {
		match := m.findNextMatch(ctx, replaced, offset)
		if match == nil || ctx.Err() != nil {
			break
		} else if offset = match[1]; match[0] < match[1] {
			visit(convertOffset(match[0]), convertOffset(match[1]))
		} else {
			_, size := utf8.DecodeRune(replaced[offset:])
			offset += size
		}
	}
	return ctx.Err()
}

// replaceNonASCIIWordRunes makes RE2's ASCII-only \b act as a Unicode word boundary.
// It replaces each non-ASCII word character with an ASCII one that the expression
// cannot distinguish from it, and fails if there is none.
func (m *matcher) replaceNonASCIIWordRunes(line []byte) (replaced []byte, err error) {
	needsReplacement := func(r rune) bool { return r >= utf8.RuneSelf && isWordRune(r) }
	if m.program == nil || !bytes.ContainsFunc(line, needsReplacement) {
		return line, nil
	}
	replaced = bytes.Map(func(r rune) rune {
		if !needsReplacement(r) {
			return r
		}
		if m.substitutes[r] == 0 {
			if m.substitutes[r] = m.findSubstitute(r); m.substitutes[r] == 0 {
				err = newUnsupportedError(fmt.Sprintf("a word boundary in a pattern that singles out the non-ASCII character %q", r))
			}
		}
		return m.substitutes[r]
	}, line)
	return replaced, err
}

func (m *matcher) findSubstitute(r rune) rune {
	for candidate := '0'; candidate <= 'z'; candidate++ {
		if isWordRune(candidate) && !slices.ContainsFunc(m.program.Inst, func(instruction syntax.Inst) bool {
			return len(instruction.Rune) > 0 && instruction.MatchRune(r) != instruction.MatchRune(candidate)
		}) {
			return candidate
		}
	}
	return 0
}
