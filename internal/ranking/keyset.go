package ranking

import "strings"

// A prefixFilter is a bit set of the hashes of prefixes. It rejects most terms that
// start with none of them.
type prefixFilter [1 << 12]uint64

const maxFilterPrefixBytes = 8

// extendPrefixHash is one step of FNV-1a.
func extendPrefixHash(hash uint32, b byte) uint32 { return (hash ^ uint32(b)) * 16777619 }

func (f *prefixFilter) locateBit(hash uint32) (word *uint64, bit uint64) {
	return &f[hash>>6%uint32(len(f))], 1 << (hash % 64)
}

func (f *prefixFilter) addPrefix(prefix string) {
	var hash uint32
	for i := range min(len(prefix), maxFilterPrefixBytes) {
		hash = extendPrefixHash(hash, prefix[i])
	}
	word, bit := f.locateBit(hash)
	*word |= bit
}

// addStem relies on a word starting with its stem, except for the stem's last letter
// in "try" (tri), "using" (use), "skies" (sky) and "possibility" (possibl), and
// its last two in "dying" (die).
func (f *prefixFilter) addStem(stem string) {
	if len(stem) == 1 {
		// Only these suffixes can leave one letter, which as a prefix would pass too many terms.
		f.addPrefix(stem + "ed")
		f.addPrefix(stem + "ing")
		return
	}
	if len(stem) > 2 && strings.ContainsAny(stem[len(stem)-1:], "eily") {
		if len(stem) == 3 && strings.HasSuffix(stem, "ie") {
			f.addPrefix(stem[:1] + "y")
		}
		stem = stem[:len(stem)-1]
	}
	f.addPrefix(stem)
}

func (f *prefixFilter) mayContain(term []byte) bool {
	var hash uint32
	for _, b := range term[:min(len(term), maxFilterPrefixBytes)] {
		hash = extendPrefixHash(hash, b)
		if word, bit := f.locateBit(hash); *word&bit != 0 {
			return true
		}
	}
	return len(term) == 1
}

// A KeySet numbers the keys of some queries. It is safe for concurrent use.
type KeySet struct {
	// IDs maps each key to a number below len(IDs).
	IDs    map[string]int32
	filter prefixFilter
}

// NewKeySet returns the keys that Rank requests for queries.
func NewKeySet(queries ...*Query) *KeySet {
	set := &KeySet{IDs: map[string]int32{}}
	for _, query := range queries {
		for _, key := range query.ListKeys() {
			if _, exists := set.IDs[key]; exists {
				continue
			}
			set.IDs[key] = int32(len(set.IDs))
			if !strings.HasPrefix(key, spellingPrefix) {
				set.filter.addStem(key)
			}
		}
	}
	return set
}

const noID = -1

// findStemID returns the id of the stem of term, or noID.
func (s *KeySet) findStemID(term string) int32 {
	if id, exists := s.IDs[stemTerm(term)]; exists {
		return id
	}
	return noID
}
