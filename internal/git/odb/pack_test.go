package odb

import (
	"bytes"
	"context"
	"crypto/sha1"
	"testing"
)

func newStoreWithBlob(t testing.TB, blob []byte) (*Store, ID) {
	t.Helper()
	s, err := Open([]string{t.TempDir()}, func(string) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return s, s.Stage(Blob, blob)
}

func addPack(s *Store, data []byte) error {
	pack, err := s.ReceivePack(bytes.NewReader(data))
	if err != nil {
		return err
	}
	defer pack.Close()
	_, err = pack.AddObjects(context.Background())
	return err
}

func FuzzThinPackRoundTrips(f *testing.F) {
	long := bytes.Repeat([]byte("0123456789"), 8000)
	f.Add(long, 70000, []byte("new"))
	f.Add([]byte{}, 0, []byte("x"))
	f.Add(long, 0, []byte{}) // the object is its own base
	f.Fuzz(func(t *testing.T, base []byte, position int, added []byte) {
		position = min(max(position, 0), len(base))
		target := bytes.Join([][]byte{base[:position], added, base[position:]}, nil)
		sender, baseID := newStoreWithBlob(t, base)
		id := sender.Stage(Blob, target)
		pack, err := sender.EncodeThinPack([]Outgoing{{ID: id, Base: baseID}})
		if err != nil {
			t.Fatal(err)
		}
		receiver, _ := newStoreWithBlob(t, base)
		if err := addPack(receiver, pack); err != nil {
			t.Fatal(err)
		}
		if actual, err := receiver.Read(id); err != nil || !bytes.Equal(actual.Data, target) {
			t.Fatalf("actual %d bytes of %d, %v", len(actual.Data), len(target), err)
		}
	})
}

// The test appends a valid checksum, so that corrupt input reaches the parser.
func FuzzCorruptPackAddsOnlyValidObjects(f *testing.F) {
	base := bytes.Repeat([]byte("ab"), 400)
	sender, baseID := newStoreWithBlob(f, base)
	pack, _ := sender.EncodeThinPack([]Outgoing{{ID: sender.Stage(Blob, append(base, 'c')), Base: baseID}, {ID: sender.Stage(Tree, nil)}})
	seed := pack[:len(pack)-idBytes]
	f.Add(seed)
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = parsePackIndex(body) // must not panic
		s, _ := newStoreWithBlob(t, base)
		sum := sha1.Sum(body)
		err := addPack(s, append(body[:len(body):len(body)], sum[:]...))
		if err != nil && len(s.staged) != 1 {
			t.Fatal("a rejected pack left staged objects")
		}
		if bytes.Equal(body, seed) && len(s.staged) != 3 {
			t.Fatalf("the valid seed staged %d objects, expected 3: %v", len(s.staged), err)
		}
		for id, object := range s.staged {
			if Hash(object.Type, object.Data) != id {
				t.Fatalf("the content of %s has another hash", id)
			}
		}
		streaming, _ := newStoreWithBlob(t, base)
		defer streaming.Close()
		streaming.maxBufferedBytes = 16
		if streamErr := addPack(streaming, append(body[:len(body):len(body)], sum[:]...)); (streamErr == nil) != (err == nil) {
			t.Fatalf("streaming returned %v, and buffering %v", streamErr, err)
		}
	})
}
