package odb

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func runGit(t *testing.T, dir, stdin string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"--git-dir", dir}, args...)...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
	command.Stdin, command.Stderr = strings.NewReader(stdin), t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(output)
}

func openRepositoryStore(t *testing.T, dir string, maxBufferedBytes int64) *Store {
	t.Helper()
	s, err := Open([]string{filepath.Join(dir, "objects")}, func(string) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.maxBufferedBytes = maxBufferedBytes
	return s
}

// createVersionedRepository commits each of versions as one file, and returns the git directory.
func createVersionedRepository(t *testing.T, versions [][]byte) string {
	t.Helper()
	dir := t.TempDir()
	runGit(t, dir, "", "init", "-q", "--bare")
	var stream strings.Builder
	for _, content := range versions {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\nM 100644 inline file\ndata %d\n%s\n", len(content), content)
	}
	runGit(t, dir, stream.String(), "-c", "core.compression=1", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
	return dir
}

// The versions are deltas of each other, above and below the limit for buffering.
func TestFetchedPackMatchesGitWhetherBufferedOrStreamed(t *testing.T) {
	first := make([]byte, 2*maxMappedBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(first)
	versions := [][]byte{first}
	for i := range 2 * maxSpilledBases {
		previous := versions[i]
		versions = append(versions, slices.Concat(previous[len(previous)/3:], []byte("inserted"), previous[:len(previous)/3]))
	}
	versions = append(versions, first[:30_000], nil)
	source := createVersionedRepository(t, versions)
	root := fmt.Sprint("main~", len(versions)-1)
	packs := []string{
		runGit(t, source, root+"\n", "pack-objects", "-q", "--revs", "--stdout"),
		runGit(t, source, "main\n^"+root+"\n", "pack-objects", "-q", "--revs", "--stdout", "--thin", "--delta-base-offset"),
	}
	if len(packs[1]) > len(first)/4 {
		t.Fatalf("the thin pack has %d bytes, expected only deltas", len(packs[1]))
	}
	for _, maxBufferedBytes := range []int64{400, 40_000, defaultMaxBufferedBytes} {
		target := t.TempDir()
		runGit(t, target, "", "init", "-q", "--bare")
		receiver := openRepositoryStore(t, target, maxBufferedBytes)
		for _, pack := range packs {
			if err := addPack(receiver, []byte(pack)); err != nil {
				t.Fatal(err)
			} else if err := receiver.Flush(); err != nil {
				t.Fatal(err)
			}
		}
		runGit(t, target, "", "fsck", "--no-dangling", strings.TrimSpace(runGit(t, source, "", "rev-parse", "main")))
		for _, dir := range []string{source, target} {
			s := openRepositoryStore(t, dir, maxBufferedBytes)
			for _, expected := range slices.Backward(versions) {
				requireContent(t, s, expected)
			}
		}
		if leftovers, _ := filepath.Glob(filepath.Join(target, "objects", temporaryPrefix+"*")); len(leftovers) > 0 && runtime.GOOS != "windows" {
			t.Errorf("temporary files remain: %v", leftovers)
		}
	}
}

func requireContent(t *testing.T, s *Store, expected []byte) {
	t.Helper()
	id := Hash(Blob, expected)
	reader, err := s.OpenObject(id)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if actual, err := io.ReadAll(reader); err != nil || !bytes.Equal(actual, expected) {
		t.Fatalf("OpenObject returned %d bytes, expected %d: %v", len(actual), len(expected), err)
	}
	if actual, err := s.Read(id); err != nil || !bytes.Equal(actual.Data, expected) {
		t.Fatalf("Read returned %d bytes, expected %d: %v", len(actual.Data), len(expected), err)
	}
	if actual, err := s.ReadPrefix(id, 9); err != nil || !bytes.Equal(actual, expected[:min(9, len(expected))]) {
		t.Fatalf("ReadPrefix returned %q: %v", actual, err)
	}
}

func TestLargeObjectsAreNotAllocated(t *testing.T) {
	first := bytes.Repeat([]byte("0123456789abcdef"), 8<<20/16)
	second := append(slices.Clone(first), "appended"...)
	pack := runGit(t, createVersionedRepository(t, [][]byte{first, second}), "main\n", "pack-objects", "-q", "--revs", "--stdout")
	id, s := Hash(Blob, second), openRepositoryStore(t, t.TempDir(), 64<<10)
	if err := os.Mkdir(s.dirs[0], 0o777); err != nil {
		t.Fatal(err)
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := addPack(s, []byte(pack)); err != nil {
		t.Fatal(err)
	}
	reader, err := s.OpenObject(id)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if size, err := io.Copy(io.Discard, reader); err != nil || size != int64(len(second)) {
		t.Fatalf("read %d bytes, expected %d: %v", size, len(second), err)
	}
	runtime.ReadMemStats(&after)
	if allocatedBytes := after.TotalAlloc - before.TotalAlloc; allocatedBytes > uint64(len(first)/2) {
		t.Errorf("allocated %d bytes for objects of %d bytes", allocatedBytes, len(first))
	}
}

func FuzzDeltaMatchesDeclaredSizeOrFails(f *testing.F) {
	base := bytes.Repeat([]byte("0123456789"), 100)
	f.Add(spliceDelta(base, append(slices.Clone(base), 'x')))
	f.Add([]byte{0xe8, 0x07, 2, 0x93, 0xe7, 0x03, 2}) // a copy past the end of base
	f.Fuzz(func(t *testing.T, delta []byte) {
		result, size, err := newDeltaReader(bytes.NewReader(base), int64(len(base)), bytes.NewReader(delta))
		if err != nil || size > 1<<20 {
			return
		}
		streamed, streamErr := io.ReadAll(&Reader{Size: size, content: result})
		result, _, _ = newDeltaReader(bytes.NewReader(base), int64(len(base)), bytes.NewReader(delta))
		buffered, bufferErr := readExactly(result, size)
		if (streamErr == nil) != (bufferErr == nil) || streamErr == nil && !bytes.Equal(streamed, buffered) {
			t.Fatalf("streamed %d bytes (%v), buffered %d bytes (%v)", len(streamed), streamErr, len(buffered), bufferErr)
		}
	})
}
