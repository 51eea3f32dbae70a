package search

import (
	"bytes"
	"math/bits"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// A literal is text that a match contains. If isFolded, it is lower-case ASCII and matches in any case.
type literal struct {
	text     []byte
	isFolded bool
}

// A prefilter lists literals, at least one of which is in every match. It lets a
// search skip files and lines without running the regular expression. nil skips nothing.
type prefilter []literal

func newPrefilter(tree *syntax.Regexp) (best prefilter) {
	switch tree.Op {
	case syntax.OpLiteral:
		text, isFolded := string(tree.Rune), tree.Flags&syntax.FoldCase != 0
		if end := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }); end >= 0 && isFolded {
			text = text[:end]
		}
		if isFolded {
			text = strings.ToLower(text)
		}
		if text != "" {
			return prefilter{{[]byte(text), isFolded}}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			if candidate := newPrefilter(sub); candidate.getMinLength() > best.getMinLength() {
				best = candidate
			}
		}
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			alternative := newPrefilter(sub)
			if alternative == nil {
				return nil
			}
			best = append(best, alternative...)
		}
	}
	return best
}

func (p prefilter) getMinLength() int {
	if p == nil {
		return 0
	}
	return len(slices.MinFunc(p, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// A content is the bytes of one input, with derived data that searches share.
type content struct {
	data []byte
	// excludedOffsets holds the start of each line that no search sees.
	excludedOffsets map[int]bool
	// getFolded returns data with ASCII letters in lower case, or nil if data has a
	// non-ASCII character that folds to an ASCII letter.
	getFolded   func() []byte
	getTrigrams func() trigramSet
	scanCount   atomic.Int32
}

func newContent(data []byte) *content {
	return &content{
		data:        data,
		getTrigrams: sync.OnceValue(func() trigramSet { return newTrigramSet(data) }),
		getFolded: sync.OnceValue(func() []byte {
			if hasNonASCIIFold(data) {
				return nil
			}
			folded := bytes.Clone(data)
			for i, c := range folded {
				if c-'A' < 26 {
					folded[i] |= 0x20
				}
			}
			return folded
		}),
	}
}

// hasNonASCIIFold reports whether data has a Kelvin sign or a long s.
func hasNonASCIIFold(data []byte) bool {
	return bytes.Contains(data, []byte("\u212a")) || bytes.Contains(data, []byte("\u017f"))
}

// A trigramSet is a Bloom filter of the case-insensitive trigrams of a file. With
// it, many searches of many files do not each read every file.
type trigramSet []uint64

func (s trigramSet) locate(trigram uint32) (index int, mask uint64) {
	hash := uint64(trigram&0xffffff|0x202020) * 0x9e3779b97f4a7c15
	return int(hash>>40) & (len(s) - 1), 1 << (hash >> 34 & 63)
}

func newTrigramSet(data []byte) trigramSet {
	if hasNonASCIIFold(data) {
		return nil
	}
	set := make(trigramSet, 1<<bits.Len(uint(len(data)/64)))
	var trigram uint32
	for _, c := range data {
		trigram = trigram<<8 | uint32(c)
		index, mask := set.locate(trigram)
		set[index] |= mask
	}
	return set
}

func (s trigramSet) mayContain(text []byte) bool {
	var trigram uint32
	for i, c := range text {
		if trigram = trigram<<8 | uint32(c); i >= 2 && s != nil {
			if index, mask := s.locate(trigram); s[index]&mask == 0 {
				return false
			}
		}
	}
	return true
}

// mayMatch returns false only if c has no match.
func (p prefilter) mayMatch(c *content) bool {
	// Building the set costs about as much as this many scans.
	const minScanCount = 4
	if p == nil || c.scanCount.Load() < minScanCount && c.scanCount.Add(1) < minScanCount {
		return true
	}
	return slices.ContainsFunc(p, func(l literal) bool { return c.getTrigrams().mayContain(l.text) })
}

// newScanner returns a function that finds the first offset, at or after start,
// where c may match, or len(c.data). Successive starts must not decrease.
func (p prefilter) newScanner(c *content) func(start int) int {
	if p == nil || slices.ContainsFunc(p, func(l literal) bool { return l.isFolded && c.getFolded() == nil }) {
		return func(start int) int { return start }
	}
	nextOffsets := slices.Repeat([]int{-1}, len(p))
	return func(start int) int {
		for i, l := range p {
			if nextOffsets[i] >= start {
				continue
			}
			data := c.data
			if l.isFolded {
				data = c.getFolded()
			}
			if index := bytes.Index(data[start:], l.text); index >= 0 {
				nextOffsets[i] = start + index
			} else {
				nextOffsets[i] = len(data)
			}
		}
		return slices.Min(nextOffsets)
	}
}
