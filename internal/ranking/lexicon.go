package ranking

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
)

// A Lexicon converts texts to token ids, and analyzes each distinct token once. A token
// is a run of the bytes that a word or a compound may contain, so its terms do not depend
// on the text around it. AppendTokenIDs is not safe for concurrent use; the other methods are.
type Lexicon struct {
	analyzer Analyzer
	tokens   *interner
	// The terms of token i are cached in terms[termOffsets[i]:termOffsets[i+1]]. Each is the
	// length and bytes of the term, and then of its spelling.
	terms        []byte
	termOffsets  []int32
	maxTermBytes int
	// uncachedTokens holds the tokens after those that reached maxTermBytes. This limits
	// the memory for text whose tokens rarely repeat, such as Chinese sentences.
	uncachedTokens [][]byte
	// wordCounts is indexed by token id.
	wordCounts []int32
	// onTerm is the method value of encodeTerm.
	onTerm func(term, spelling []byte)
}

// NewLexicon returns an empty Lexicon with memory for the tokens of about byteCount bytes of text.
func NewLexicon(byteCount int) *Lexicon {
	// By Heaps' law, a vocabulary grows with the square root of the text's length.
	capacity := 20 * int(math.Sqrt(float64(byteCount)))
	l := &Lexicon{
		tokens: newInterner(capacity), terms: make([]byte, 0, 64*capacity),
		termOffsets: make([]int32, 1, capacity+1), wordCounts: make([]int32, 0, capacity),
	}
	l.maxTermBytes, l.onTerm = cap(l.terms), l.encodeTerm
	return l
}

var tokenByteBits = func() (table [256]uint8) {
	for b := range table {
		if byteKinds[b] != separator || strings.ContainsRune("-.+#", rune(b)) {
			table[b] = 1
		}
	}
	return table
}()

// maskTokenBytes sets bit i if block[i] is a byte of a token. block has at most 64 bytes.
func maskTokenBytes(block []byte) (mask uint64) {
	i, t := 0, &tokenByteBits
	for ; i+8 <= len(block); i += 8 {
		b := (*[8]byte)(block[i:])
		mask |= uint64(t[b[0]]|t[b[1]]<<1|t[b[2]]<<2|t[b[3]]<<3|t[b[4]]<<4|t[b[5]]<<5|t[b[6]]<<6|t[b[7]]<<7) << (i & 63)
	}
	for ; i < len(block); i++ {
		mask |= uint64(t[block[i]]) << (i & 63)
	}
	return mask
}

// AppendTokenIDs appends the id of each token of text to ids, and also returns the number
// of words. The caller must not modify text afterwards.
func (l *Lexicon) AppendTokenIDs(ids []int32, text []byte) (extended []int32, wordCount int) {
	// A bit mask of the token boundaries avoids a mispredicted branch at the end of each word.
	start, carry := -1, uint64(0)
	for base := 0; base <= len(text); base += 64 {
		mask := maskTokenBytes(text[base:min(base+64, len(text))])
		for boundaries := mask ^ (mask<<1 | carry); boundaries != 0; boundaries &= boundaries - 1 {
			offset := base + bits.TrailingZeros64(boundaries)
			if start < 0 {
				start = offset
				continue
			}
			id := l.tokens.intern(text[start:offset])
			if int(id) == len(l.wordCounts) {
				l.addToken(text[start:offset])
			}
			ids, wordCount, start = append(ids, id), wordCount+int(l.wordCounts[id]), -1
		}
		carry = mask >> 63
	}
	return ids, wordCount
}

func (l *Lexicon) addToken(token []byte) {
	const typicalBytesPerTokenByte = 8
	if len(l.uncachedTokens) > 0 || len(l.terms)+typicalBytesPerTokenByte*len(token) > l.maxTermBytes {
		l.uncachedTokens = append(l.uncachedTokens, token)
		l.wordCounts = append(l.wordCounts, int32(l.analyzer.tokenize(token, func(_, _ []byte) {})))
		return
	}
	l.wordCounts = append(l.wordCounts, int32(l.analyzer.tokenize(token, l.onTerm)))
	l.termOffsets = append(l.termOffsets, int32(len(l.terms)))
}

func (l *Lexicon) encodeTerm(term, spelling []byte) {
	l.terms = append(binary.AppendUvarint(l.terms, uint64(len(term))), term...)
	l.terms = append(binary.AppendUvarint(l.terms, uint64(len(spelling))), spelling...)
}

func cutEncodedString(encoded []byte) (text, rest []byte) {
	length, size := binary.Uvarint(encoded)
	return encoded[size:][:length], encoded[size:][length:]
}

// CountTokens returns the number of distinct tokens, whose ids start at 0.
func (l *Lexicon) CountTokens() int { return len(l.wordCounts) }

// VisitTokenTerms passes each unstemmed term of a token of l to visit, with its spelling,
// which is empty for a part of an identifier. Both are valid only during the call.
func (a *Analyzer) VisitTokenTerms(l *Lexicon, tokenID int32, visit func(term, spelling []byte)) {
	if index := int(tokenID) - (len(l.termOffsets) - 1); index >= 0 {
		a.tokenize(l.uncachedTokens[index], visit)
		return
	}
	var term, spelling []byte
	for rest := l.terms[l.termOffsets[tokenID]:l.termOffsets[tokenID+1]]; len(rest) > 0; {
		term, rest = cutEncodedString(rest)
		spelling, rest = cutEncodedString(rest)
		visit(term, spelling)
	}
}
