package ranking

import "slices"

// A Matcher maps the tokens of a Lexicon to the keys of a KeySet. It is safe for concurrent use.
type Matcher struct {
	// Token i has the keys keyIDs[offsets[i]:offsets[i+1]].
	offsets, keyIDs []int32
}

// NewMatcher returns a Matcher for the tokens that l has now. It stems only the terms
// that could match, and each of those once.
func (l *Lexicon) NewMatcher(keys *KeySet) *Matcher {
	// The filter passes several terms for each key.
	const termsPerKey = 8
	termIDs := newInterner(min(termsPerKey*len(keys.IDs), l.CountTokens()))
	// stemKeyIDs is indexed by term id.
	var stemKeyIDs []int32
	var key []byte
	return l.newMatcher(func(keyIDs []int32, term, spelling []byte) []int32 {
		if !keys.filter.mayContain(term) {
			return keyIDs
		}
		termID := termIDs.intern(term)
		if int(termID) == len(stemKeyIDs) {
			stemKeyIDs = append(stemKeyIDs, keys.findStemID(string(term)))
		}
		if stemKeyIDs[termID] != noID {
			keyIDs, key = append(keyIDs, stemKeyIDs[termID]), appendSpellingKey(key[:0], spelling)
			if id, isKey := keys.IDs[string(key)]; isKey {
				keyIDs = append(keyIDs, id)
			}
		}
		return keyIDs
	})
}

func (l *Lexicon) newMatcher(appendKeyIDs func(keyIDs []int32, term, spelling []byte) []int32) *Matcher {
	m := &Matcher{offsets: make([]int32, l.CountTokens()+1), keyIDs: make([]int32, 0, 2*l.CountTokens())}
	analyzer, onTerm := new(Analyzer), func(term, spelling []byte) { m.keyIDs = appendKeyIDs(m.keyIDs, term, spelling) }
	for tokenID := range int32(l.CountTokens()) {
		analyzer.VisitTokenTerms(l, tokenID, onTerm)
		m.offsets[tokenID+1] = int32(len(m.keyIDs))
	}
	m.keyIDs = append(m.keyIDs, noID, noID) // padding for AppendKeyIDs
	return m
}

// NewTermMatcher returns a Matcher whose keys are all the unstemmed terms of l, and the term of each key id.
func (l *Lexicon) NewTermMatcher() (m *Matcher, terms []string) {
	termIDs := newInterner(l.CountTokens())
	terms = make([]string, 0, l.CountTokens())
	m = l.newMatcher(func(keyIDs []int32, term, _ []byte) []int32 {
		id := termIDs.intern(term)
		if int(id) == len(terms) {
			terms = append(terms, string(term))
		}
		return append(keyIDs, id)
	})
	return m, terms
}

// AppendKeyIDs appends to ids the id of each occurrence of a key in tokenIDs.
func (m *Matcher) AppendKeyIDs(ids, tokenIDs []int32) []int32 {
	// Copying two ids for every token, and then keeping only its own, avoids a mispredicted branch.
	length := len(ids)
	ids = slices.Grow(ids, 2*len(tokenIDs))[:length+2*len(tokenIDs)]
	for _, tokenID := range tokenIDs {
		start, end := m.offsets[tokenID], m.offsets[tokenID+1]
		if ids[length], ids[length+1] = m.keyIDs[start], m.keyIDs[start+1]; end-start > 2 {
			ids = append(ids, m.keyIDs[start:end]...) // extends ids for the remaining tokens
			copy(ids[length:], m.keyIDs[start:end])
		}
		length += int(end - start)
	}
	return ids[:length]
}
