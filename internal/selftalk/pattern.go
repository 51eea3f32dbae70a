package selftalk

import (
	"math/bits"
	"strings"
)

// A lengthSet is a bit set of match lengths in tokens: bit n means length n.
// Matching on sets never backtracks, and no match exceeds maxMatchLength, so the
// total time is linear in the length of the text.
type lengthSet uint64

const maxMatchLength = 63

// A pattern is a set of phrases, stored as a trie so that a common prefix is matched once.
type pattern struct {
	// complete is whether a phrase ends here.
	complete bool
	words    map[string]*pattern
	matchers []*matcher
	// bloomFilter has one bit set for each key of words. It rejects most missing
	// words faster than a map lookup.
	bloomFilter [4]uint64
}

func getFilterBit(word string) (index int, bit uint64) {
	hash := word[0]*37 + word[len(word)/2]*11 + word[len(word)-1]*5 + byte(len(word))
	return int(hash / 64), 1 << (hash % 64)
}

// addWord returns the child of p for word, creating it if necessary.
func (p *pattern) addWord(word string) *pattern {
	if p.words == nil {
		p.words = map[string]*pattern{}
	}
	if p.words[word] == nil {
		index, bit := getFilterBit(word)
		p.bloomFilter[index] |= bit
		p.words[word] = &pattern{}
	}
	return p.words[word]
}

// A matcher is an element of a phrase other than a literal word. The notation is
// documented in vocabulary/shapes.txt.
type matcher struct {
	source string
	// choice is the pattern to match. If nil, any word with prefix and suffix matches.
	choice                      *pattern
	prefix, suffix              string
	optional, repeated, negated bool
	next                        pattern
}

// match returns the lengths of the phrases that match a prefix of tokens.
func (p *pattern) match(tokens []token) lengthSet { return p.advance(tokens, 1) }

// occursIn reports whether p matches anywhere in tokens.
func (p *pattern) occursIn(tokens []token) bool {
	for index := range tokens {
		if p.match(tokens[index:]) != 0 {
			return true
		}
	}
	return false
}

// endsAt reports whether a match ends just before tokens[end].
func (p *pattern) endsAt(tokens []token, end int) bool {
	back := min(end, maxMatchLength)
	return p.advance(tokens[end-back:], 1<<back-1)&(1<<back) != 0
}

// advance matches p at each offset in from, and returns the set of end offsets.
func (p *pattern) advance(tokens []token, from lengthSet) (to lengthSet) {
	if p.complete {
		to = from
	}
	for rest := from; rest != 0 && p.words != nil; rest &= rest - 1 {
		index := bits.TrailingZeros64(uint64(rest))
		if index >= min(len(tokens), maxMatchLength) {
			break
		}
		if index, bit := getFilterBit(tokens[index].word); p.bloomFilter[index]&bit == 0 {
			continue
		}
		if next := p.words[tokens[index].word]; next != nil {
			to |= next.advance(tokens, 1<<(index+1))
		}
	}
	for _, t := range p.matchers {
		if reached := t.advance(tokens, from); reached != 0 {
			to |= t.next.advance(tokens, reached)
		}
	}
	return to
}

func (t *matcher) advance(tokens []token, from lengthSet) (to lengthSet) {
	switch {
	case t.negated:
		for ; from != 0; from &= from - 1 {
			if one := from & -from; t.matchOnce(tokens, one) == 0 {
				to |= one
			}
		}
		return to
	case t.repeated:
		for to = from; from != 0; to |= from {
			from = t.matchOnce(tokens, from) &^ to
		}
		return to
	case t.optional:
		return from | t.matchOnce(tokens, from)
	}
	return t.matchOnce(tokens, from)
}

func (t *matcher) matchOnce(tokens []token, from lengthSet) (to lengthSet) {
	if t.choice != nil {
		return t.choice.advance(tokens, from)
	}
	for ; from != 0; from &= from - 1 {
		index := bits.TrailingZeros64(uint64(from))
		if index == len(tokens) || tokens[index].isPunctuation {
			continue
		}
		if word := tokens[index].word; len(word) > len(t.prefix)+len(t.suffix) && strings.HasPrefix(word, t.prefix) && strings.HasSuffix(word, t.suffix) {
			to |= 2 << index
		}
	}
	return to
}

// collectFirstWords adds to words each literal word that can start a match. It
// returns false if a match can be empty or start with a wildcard.
func (p *pattern) collectFirstWords(words map[string]bool) bool {
	for word := range p.words {
		words[word] = true
	}
	for _, t := range p.matchers {
		if !t.negated && (t.choice == nil || !t.choice.collectFirstWords(words)) {
			return false
		}
		if (t.negated || t.optional || t.repeated) && !t.next.collectFirstWords(words) {
			return false
		}
	}
	return !p.complete
}
