package approval

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/safefile"
)

const (
	// compactionBytes is the size above which the pending requests are compacted.
	compactionBytes = maxFileBytes / 2
	// maxCompactedBytes holds about 20,000 requests.
	maxCompactedBytes = compactionBytes / 2
)

// compactPending rewrites a large file of pending requests with only the newest undecided
// ones, so that it never reaches maxFileBytes. The caller must hold the state directory's lock.
func (s *Store) compactPending(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() <= compactionBytes {
		return nil //nolint:nilerr // the append that follows reports an inaccessible file
	}
	l, err := s.readLedger("")
	if err != nil {
		return err
	}
	var lines [][]byte
	size := 0
	for _, request := range slices.SortedFunc(maps.Values(l.requests), func(a, b Request) int { return cmp.Compare(b.Sequence, a.Sequence) }) {
		if l.isDenied(request.Hash) || l.isServed(request) || !l.isUnexpired(request) {
			continue
		}
		line, err := canonicaljson.MarshalLine(request)
		if err != nil {
			return err
		}
		if size += len(line); size > maxCompactedBytes {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return safefile.Replace(path, slices.Concat(lines...), 0o644)
}
