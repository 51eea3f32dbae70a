package pathglob

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The limits of a pattern, which bound the cost of comparing two.
const (
	MaxBytes     = 1024
	MaxWildcards = 16
)

// A segment matches one element of a path or, if isRecursive, any number of them.
type segment struct {
	isRecursive bool
	// literal is the folded name if tokens is nil.
	literal string
	tokens  []token
}

// A token matches one character or, if isStar, any number of them.
type token struct {
	// class is nil for the single character char.
	class  runeSet
	char   rune
	isStar bool
}

var (
	recursiveSegment = segment{isRecursive: true}
	starSegment      = segment{tokens: []token{{class: allRunes, isStar: true}}}
)

// Validate returns an error if text is malformed or exceeds a limit.
func Validate(text string) error {
	if len(text) > MaxBytes {
		return fmt.Errorf("it has more than the limit of %d bytes", MaxBytes)
	}
	_, err := parsePattern(text, false, 0)
	return err
}

func parsePattern(text string, isFile bool, folding Folding) ([]segment, error) {
	segments, wildcardCount := make([]segment, 0, strings.Count(text, "/")+2), 0
	for name := range strings.SplitSeq((folding & FoldUnicode).Apply(text), "/") {
		switch {
		case name == "" || name == "." || name == "..":
			return nil, fmt.Errorf("the path segment %q is not allowed", name)
		case name == "**":
			segments, wildcardCount = append(segments, recursiveSegment), wildcardCount+1
		case IsPlain(name):
			segments = append(segments, segment{literal: (folding & FoldCase).Apply(name)})
		default:
			tokens, count, err := parseTokens([]rune(name), folding&FoldCase != 0)
			if err != nil {
				return nil, err
			}
			segments, wildcardCount = append(segments, segment{tokens: tokens}), wildcardCount+count
		}
	}
	switch {
	case wildcardCount > MaxWildcards:
		return nil, fmt.Errorf("it has more than the limit of %d wildcards", MaxWildcards)
	case segments[len(segments)-1].isRecursive:
		return append(segments, starSegment), nil
	case wildcardCount == 0 && !isFile:
		return append(segments, recursiveSegment), nil
	}
	return segments, nil
}

func parseTokens(rest []rune, ignoresCase bool) (tokens []token, wildcardCount int, err error) {
	tokens = make([]token, 0, len(rest))
	for len(rest) > 0 {
		next := token{char: rest[0]}
		switch rest = rest[1:]; next.char {
		case '*':
			if len(rest) > 0 && rest[0] == '*' {
				return nil, 0, errors.New("** must be a whole path segment, as in **/*.go")
			}
			next.class, next.isStar = allRunes, true
		case '?':
			next.class = allRunes
		case '[':
			if next.class, rest, err = parseClass(rest); err != nil {
				return nil, 0, err
			} else if ignoresCase {
				next.class = next.class.addCaseVariants()
			}
		case '{':
			if end := slices.Index(rest, '}'); end < 0 || slices.Contains(rest[:end], ',') {
				return nil, 0, errors.New(`brace expansion is not supported; give each alternative as a pattern, or write \{`)
			}
		case '\\':
			if len(rest) == 0 {
				return nil, 0, errors.New("a path segment ends with a backslash")
			}
			next.char, rest = rest[0], rest[1:]
		}
		if next.class != nil {
			wildcardCount++
		} else if ignoresCase {
			next.char = foldRune(next.char)
		}
		tokens = append(tokens, next)
	}
	return tokens, wildcardCount, nil
}

// parseClass parses the text after a "[", and returns the text after its "]".
func parseClass(text []rune) (class runeSet, rest []rune, err error) {
	isNegated := len(text) > 0 && (text[0] == '!' || text[0] == '^')
	if isNegated {
		text = text[1:]
	}
	takeChar := func() (char rune) {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		char, text = text[0], text[1:]
		return char
	}
	for len(text) > 0 && (text[0] != ']' || class == nil) {
		if len(text) > 1 && text[0] == '[' && text[1] == ':' {
			return nil, nil, errors.New("named classes such as [:digit:] are not supported; write a range such as [0-9]")
		}
		low := takeChar()
		high := low
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			text = text[1:]
			if high = takeChar(); high < low {
				return nil, nil, fmt.Errorf("the range %c-%c is reversed", low, high)
			}
		}
		class = append(class, runeRange{low, high})
	}
	if len(text) == 0 {
		return nil, nil, errors.New(`a character class has no closing "]"; write \[ for a literal bracket`)
	} else if class = class.normalize(); isNegated {
		class = class.complement()
	}
	return class, text[1:], nil
}

type runeRange struct{ low, high rune }

// A runeSet is a sorted list of disjoint ranges.
type runeSet []runeRange

var allRunes = runeSet{{1, unicode.MaxRune}}

// normalize sorts and merges the ranges of s in place.
func (s runeSet) normalize() runeSet {
	slices.SortFunc(s, func(a, b runeRange) int { return int(a.low - b.low) })
	merged := s[:0]
	for _, next := range s {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s runeSet) complement() runeSet {
	gaps, low := runeSet{}, rune(1)
	for _, next := range s {
		if next.low > low {
			gaps = append(gaps, runeRange{low, next.low - 1})
		}
		low = next.high + 1
	}
	if low <= unicode.MaxRune {
		gaps = append(gaps, runeRange{low, unicode.MaxRune})
	}
	return gaps
}

func (s runeSet) contains(char rune) bool {
	return slices.ContainsFunc(s, func(r runeRange) bool { return r.low <= char && char <= r.high })
}

// addCaseVariants returns s with the folded form of each of its characters.
func (s runeSet) addCaseVariants() runeSet {
	extended := slices.Clone(s)
	for _, cased := range unicode.CaseRanges {
		for _, r := range s {
			for char := max(r.low, rune(cased.Lo)); char <= min(r.high, rune(cased.Hi)); char++ {
				if folded := foldRune(char); folded < r.low {
					extended = append(extended, runeRange{folded, folded})
				}
			}
		}
	}
	return extended.normalize()
}
