package pathglob

import (
	"slices"
	"strings"
)

// An Index finds the patterns that overlap a query. It compares only those whose
// literal start and end fit those of the query.
type Index struct {
	patterns []*Pattern
	// folding includes that of every pattern and query.
	folding Folding
	// affixes has the same order as patterns.
	affixes []affixes
	// lastIndexes and previousIndexes chain the patterns that have equal affixes. Their
	// values are indexes into patterns, plus 1.
	lastIndexes     map[affixes]int
	previousIndexes []int
	// globLengths lists the distinct lengths of the affixes of patterns that are not plain.
	globLengths [][2]int
}

// affixes are a folded prefix and suffix of every path that a pattern matches.
type affixes struct{ prefix, suffix string }

// isCompatibleWith reports whether one path can have both a and other.
func (a affixes) isCompatibleWith(other affixes) bool {
	return (strings.HasPrefix(a.prefix, other.prefix) || strings.HasPrefix(other.prefix, a.prefix)) &&
		(strings.HasSuffix(a.suffix, other.suffix) || strings.HasSuffix(other.suffix, a.suffix))
}

func findAffixes(text string, folding Folding) (found affixes, isPlain bool) {
	text = folding.Apply(text)
	prefixLength := indexSpecial(text)
	if found.prefix = text[:prefixLength]; prefixLength == len(text) {
		return found, true
	} else if strings.ContainsAny(text, `\{`) { // it may have no wildcard, and then matches the paths below it
		return found, false
	}
	found.suffix = strings.TrimPrefix(text[strings.LastIndexAny(text, "*?]")+1:], "/")
	return found, false
}

// NewIndex returns the index of patterns, for queries whose Folding is within queryFolding.
func NewIndex(patterns []*Pattern, queryFolding Folding) *Index {
	x := &Index{
		patterns: patterns, folding: queryFolding, affixes: make([]affixes, len(patterns)),
		lastIndexes: make(map[affixes]int, len(patterns)), previousIndexes: make([]int, len(patterns)),
	}
	for _, pattern := range patterns {
		x.folding |= pattern.Folding
	}
	for i, pattern := range patterns {
		found, isPlain := findAffixes(pattern.Text, x.folding)
		x.affixes[i], x.previousIndexes[i] = found, x.lastIndexes[found]
		x.lastIndexes[found] = i + 1
		if lengths := [2]int{len(found.prefix), len(found.suffix)}; !isPlain && !slices.Contains(x.globLengths, lengths) {
			x.globLengths = append(x.globLengths, lengths)
		}
	}
	return x
}

// FindOverlaps returns the indexes of the patterns that overlap query, in increasing
// order. It omits those for which isSkipped returns true.
func (x *Index) FindOverlaps(query *Pattern, isSkipped func(index int) bool) []int {
	return slices.DeleteFunc(x.listCandidates(query), func(i int) bool { return isSkipped(i) || !x.patterns[i].Overlaps(query) })
}

func (x *Index) listCandidates(query *Pattern) (candidates []int) {
	queryAffixes, isPlain := findAffixes(query.Text, x.folding)
	if !isPlain || !query.IsFile {
		for i, other := range x.affixes {
			if other.isCompatibleWith(queryAffixes) {
				candidates = append(candidates, i)
			}
		}
		return candidates
	}
	addCandidates := func(key affixes) {
		for next := x.lastIndexes[key]; next > 0; next = x.previousIndexes[next-1] {
			candidates = append(candidates, next-1)
		}
	}
	path := queryAffixes.prefix
	for ancestor, hasAncestor := path, true; hasAncestor; ancestor, _, hasAncestor = strings.CutLast(ancestor, "/") {
		addCandidates(affixes{prefix: ancestor})
	}
	for _, lengths := range x.globLengths {
		if max(lengths[0], lengths[1]) <= len(path) {
			addCandidates(affixes{path[:lengths[0]], path[len(path)-lengths[1]:]})
		}
	}
	slices.Sort(candidates)
	return slices.Compact(candidates)
}
