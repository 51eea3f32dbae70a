package odb

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// A testEntry is a blob, which is encoded as a delta unless base is nil.
type testEntry struct{ content, base []byte }

func encodeTestPack(entries ...testEntry) []byte {
	pack := bytes.NewBuffer(encodePackHeader(len(entries)))
	for _, entry := range entries {
		kind, baseID, content := Blob, []byte(nil), entry.content
		if entry.base != nil {
			id := Hash(Blob, entry.base)
			kind, baseID, content = plumbing.REFDeltaObject, id[:], spliceDelta(entry.base, entry.content)
		}
		_ = writeEntry(pack, kind, baseID, int64(len(content)), bytes.NewReader(content))
	}
	checksum := sha1.Sum(pack.Bytes())
	return append(pack.Bytes(), checksum[:]...)
}

// createDeltaChain returns enough entries for the pack to be installed and not unpacked.
func createDeltaChain() []testEntry {
	entries := []testEntry{{content: bytes.Repeat([]byte("base"), 200)}}
	for i := range unpackObjects {
		entries = append(entries, testEntry{content: fmt.Append(slices.Clone(entries[i].content), i), base: entries[i].content})
	}
	return entries
}

func createEmptyStore(t *testing.T, maxBufferedBytes int64) (s *Store, gitDir string) {
	t.Helper()
	gitDir = t.TempDir()
	runGit(t, gitDir, "", "init", "-q", "--bare", "--template=")
	return openRepositoryStore(t, gitDir, maxBufferedBytes), gitDir
}

func TestFetchedPackMayHaveAnyOrderAndDuplicates(t *testing.T) {
	chain := createDeltaChain()
	reversed, shuffled := slices.Clone(chain), slices.Clone(chain)
	slices.Reverse(reversed)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for name, entries := range map[string][]testEntry{"reversed": reversed, "shuffled": shuffled, "duplicates": slices.Concat(chain, chain[len(chain)-1:])} {
		_, referenceDir := createEmptyStore(t, 0)
		runGit(t, referenceDir, string(encodeTestPack(entries...)), "index-pack", "--stdin") // git accepts the pack
		for _, maxBufferedBytes := range []int64{400, defaultMaxBufferedBytes} {
			t.Run(fmt.Sprint(name, maxBufferedBytes), func(t *testing.T) {
				s, gitDir := createEmptyStore(t, maxBufferedBytes)
				if err := addPack(s, encodeTestPack(entries...)); err != nil {
					t.Fatal(err)
				}
				last := chain[len(chain)-1].content
				requireContent(t, s, last)
				if actual := runGit(t, gitDir, "", "cat-file", "blob", Hash(Blob, last).String()); actual != string(last) {
					t.Errorf("git read %q, expected %q", actual, last)
				}
				runGit(t, gitDir, "", "fsck", "--no-dangling")
			})
		}
	}
}

func TestInvalidPackLeavesStoreUnchanged(t *testing.T) {
	chain := createDeltaChain()
	stored, valid := chain[0].content, encodeTestPack(chain...)
	withChecksum := func(body []byte) []byte {
		checksum := sha1.Sum(body)
		return slices.Concat(body, checksum[:])
	}
	body := valid[:len(valid)-idBytes]
	for name, pack := range map[string][]byte{
		"truncated":           valid[:len(valid)-30],
		"truncated entry":     withChecksum(body[:len(body)-3]),
		"wrong zlib checksum": withChecksum(append(slices.Clone(body[:len(body)-1]), ^body[len(body)-1])),
		"trailing bytes":      withChecksum(append(slices.Clone(body), 0)),
		"missing base":        encodeTestPack(chain[2:]...),
		"delta cycle":         encodeTestPack(append(slices.Clone(chain[1:]), testEntry{content: stored, base: chain[1].content})...),
	} {
		for _, maxBufferedBytes := range []int64{400, defaultMaxBufferedBytes} {
			s, _ := newStoreWithBlob(t, stored)
			t.Cleanup(s.Close)
			s.maxBufferedBytes = maxBufferedBytes
			if err := addPack(s, pack); err == nil {
				t.Errorf("%s: the pack was accepted with maxBufferedBytes=%d", name, maxBufferedBytes)
			}
			if files, _ := filepath.Glob(filepath.Join(s.dirs[0], "*")); len(files) > 0 || len(s.staged) != 1 {
				t.Errorf("%s: found %v and %d staged objects, expected no file and 1", name, files, len(s.staged))
			}
		}
	}
}

// The pack has a few kilobytes, and each delta yields maxStreamedBytes.
func TestDeltaBombStopsAtTheDeadline(t *testing.T) {
	const copyBytes, deltaCount = 0x10000, 100
	base := make([]byte, copyBytes)
	s, baseID := newStoreWithBlob(t, base)
	defer s.Close()
	delta := append(binary.AppendUvarint(binary.AppendUvarint(nil, copyBytes), maxStreamedBytes), bytes.Repeat([]byte{0x80}, maxStreamedBytes/copyBytes)...)
	data := bytes.NewBuffer(encodePackHeader(deltaCount))
	for range deltaCount {
		_ = writeEntry(data, plumbing.REFDeltaObject, baseID[:], int64(len(delta)), bytes.NewReader(delta))
	}
	checksum := sha1.Sum(data.Bytes())
	data.Write(checksum[:])
	pack, err := s.ReceivePack(data)
	if err != nil {
		t.Fatal(err)
	}
	defer pack.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := pack.AddObjects(ctx); !errors.Is(err, context.DeadlineExceeded) || len(pack.entries) > 0 {
		t.Errorf("error %v after %d entries, expected the deadline within the first", err, len(pack.entries))
	}
}

func TestPackIndexKeepsLargeOffsets(t *testing.T) {
	entries := []indexEntry{{id: ID{0xff}, offset: 1 << 33}, {id: ID{1}, offset: 1<<31 - 1}, {id: ID{0}, offset: 1 << 31}}
	var encoded bytes.Buffer
	if err := encodePackIndex(&encoded, entries, ID{}); err != nil {
		t.Fatal(err)
	}
	index, err := parsePackIndex(encoded.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	_, gitDir := createEmptyStore(t, 0)
	listing := runGit(t, gitDir, encoded.String(), "show-index")
	for _, entry := range entries {
		if offset, _ := index.find(entry.id); offset != entry.offset || !strings.Contains(listing, fmt.Sprint(entry.offset, " ", entry.id)) {
			t.Errorf("offset %d, expected %d; git lists:\n%s", offset, entry.offset, listing)
		}
	}
}
