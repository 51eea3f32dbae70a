package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

func TestLargePendingFileIsCompacted(t *testing.T) {
	dir := t.TempDir()
	store := &Store{Path: filepath.Join(dir, "approvals"), StateDir: dir, PendingTTL: time.Hour}
	pendingPath, usedPath := GetStatePaths(dir)
	formatHash := func(index int) string { return fmt.Sprintf("sha3-256:%064x", index) }
	const rowCount, deniedIndex, servedIndex, expiredIndex = 32, 29, 30, 31
	var rows strings.Builder
	for index := range rowCount {
		requestedAt := time.Now().Unix()
		if index == expiredIndex {
			requestedAt = 1
		}
		fmt.Fprintf(&rows, `{"proposal_hash":%q,"requested_at":%d,"target":"%s"}`+"\n", formatHash(index), requestedAt, strings.Repeat("x", compactionBytes/rowCount))
	}
	scripttest.MustWriteFile(t, pendingPath, rows.String())
	scripttest.MustWriteFile(t, GetDenialsPath(store.Path), fmt.Sprintf(`{"proposal_hash":%q}`, formatHash(deniedIndex)))
	scripttest.MustWriteFile(t, usedPath, fmt.Sprintf(`{"proposal_hash":%q,"used_at":1e12}`, formatHash(servedIndex)))

	if err := store.AddPending(t.Context(), Request{Hash: formatHash(rowCount)}); err != nil {
		t.Fatal(err)
	}
	var actual, expected []string
	for _, request := range scripttest.Must(store.ReadOverview()).Pending {
		actual = append(actual, request.Hash)
	}
	for index := deniedIndex - (rowCount/2 - 1); index < deniedIndex; index++ {
		expected = append(expected, formatHash(index))
	}
	if expected = append(expected, formatHash(rowCount)); !slices.Equal(actual, expected) {
		t.Errorf("the pending hashes are %v; expected %v", actual, expected)
	}
	if size := scripttest.Must(os.Stat(pendingPath)).Size(); size > maxCompactedBytes {
		t.Errorf("the file has %d bytes; expected at most %d", size, maxCompactedBytes)
	}
}
