package gitcheck

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"path"
	"slices"
)

const (
	// minRenameSimilarity is git's default threshold for a rename.
	minRenameSimilarity = 0.5
	// maxRenamePairs limits the comparisons of every removed file with every added
	// one. Beyond it, only files with the same content or base name are compared.
	maxRenamePairs = 250_000
)

// A fingerprint holds the hashes of a file's non-blank lines, sorted.
type fingerprint struct {
	path string
	// digest identifies the lines regardless of their order.
	digest    uint64
	lines     []lineHash
	byteCount int
}

type lineHash struct {
	hash      uint64
	byteCount int
}

func (t *tree) readFingerprints(paths []string, seed maphash.Seed) ([]fingerprint, error) {
	fingerprints := make([]fingerprint, len(paths))
	for i, name := range paths {
		content, err := t.files.ReadFile(name, maxTextBytes)
		if entry, _ := t.files.Lookup(name); err != nil && entry.Mode.IsFile() && !t.isFinding(err) {
			return nil, err
		}
		f := &fingerprints[i]
		f.path = name
		for line := range bytes.Lines(content) {
			if line = bytes.TrimSpace(line); len(line) > 0 {
				hash := maphash.Bytes(seed, line)
				f.lines, f.digest, f.byteCount = append(f.lines, lineHash{hash, len(line)}), f.digest+hash, f.byteCount+len(line)
			}
		}
		slices.SortFunc(f.lines, func(a, b lineHash) int { return cmp.Compare(a.hash, b.hash) })
	}
	return fingerprints, nil
}

// computeSimilarity returns the fraction of the larger file that is in lines of both.
func computeSimilarity(a, b fingerprint) float64 {
	if a.digest == b.digest {
		return 1
	}
	sharedBytes := 0
	for i, j := 0, 0; i < len(a.lines) && j < len(b.lines); {
		order := cmp.Compare(a.lines[i].hash, b.lines[j].hash)
		if order == 0 {
			sharedBytes += a.lines[i].byteCount
		}
		if order <= 0 {
			i++
		}
		if order >= 0 {
			j++
		}
	}
	return float64(sharedBytes) / float64(max(a.byteCount, b.byteCount))
}

// matchRenames maps each of addedPaths in next to the most similar of removedPaths
// in base. A removed file matches at most one added file.
func matchRenames(base, next *tree, removedPaths, addedPaths []string) (map[string]string, error) {
	if len(removedPaths) == 0 || len(addedPaths) == 0 {
		return nil, nil
	}
	seed := maphash.MakeSeed()
	removed, removedErr := base.readFingerprints(removedPaths, seed)
	added, addedErr := next.readFingerprints(addedPaths, seed)
	if err := cmp.Or(removedErr, addedErr); err != nil {
		return nil, err
	}
	oldPathByNewPath, isMatched := map[string]string{}, map[string]bool{}
	// Each pass compares only the unmatched files that have the same group key.
	for _, getGroupKey := range []func(fingerprint) uint64{
		func(f fingerprint) uint64 { return f.digest },
		func(f fingerprint) uint64 { return maphash.String(seed, path.Base(f.path)) },
		func(fingerprint) uint64 { return 0 },
	} {
		groups := map[uint64][]fingerprint{}
		for _, f := range removed {
			if !isMatched[f.path] {
				groups[getGroupKey(f)] = append(groups[getGroupKey(f)], f)
			}
		}
		pairCount := 0
		for _, f := range added {
			if oldPathByNewPath[f.path] != "" {
				continue
			}
			key, bestIndex, bestSimilarity := getGroupKey(f), -1, 0.0
			for i := 0; i < len(groups[key]) && bestSimilarity < 1 && (i == 0 || pairCount < maxRenamePairs); i++ {
				pairCount++
				if similarity := computeSimilarity(groups[key][i], f); similarity >= minRenameSimilarity && similarity > bestSimilarity {
					bestIndex, bestSimilarity = i, similarity
				}
			}
			if group := groups[key]; bestIndex >= 0 {
				oldPathByNewPath[f.path], isMatched[group[bestIndex].path] = group[bestIndex].path, true
				group[bestIndex], groups[key] = group[0], group[1:]
			}
		}
	}
	return oldPathByNewPath, nil
}
