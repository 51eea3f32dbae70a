package odb

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
)

// An Outgoing is an object to send and, optionally, its previous version. The
// receiver must have Base, or receive it earlier in the same pack.
type Outgoing struct{ ID, Base ID }

// EncodeThinPack encodes objects, each as a delta on its base where that is smaller.
func (s *Store) EncodeThinPack(objects []Outgoing) ([]byte, error) {
	out := bytes.NewBuffer(encodePackHeader(len(objects)))
	for _, each := range objects {
		object, err := s.Read(each.ID)
		if err != nil {
			return nil, err
		}
		kind, baseID, content := object.Type, []byte(nil), object.Data
		if !each.Base.IsZero() && each.Base != each.ID { // a delta on itself is a cycle
			base, err := s.ReadLimited(each.Base, max(s.maxBufferedBytes, 2*int64(len(content))))
			if err != nil && !errors.Is(err, ErrTooLarge) {
				return nil, err
			}
			if delta := spliceDelta(base.Data, content); base.Type == kind && len(delta)+idBytes < len(content) {
				kind, baseID, content = plumbing.REFDeltaObject, each.Base[:], delta
			}
		}
		_ = writeEntry(out, kind, baseID, int64(len(content)), bytes.NewReader(content)) // memory cannot fail
	}
	checksum := sha1.Sum(out.Bytes())
	return append(out.Bytes(), checksum[:]...), nil
}

func encodePackHeader(objectCount int) []byte {
	return binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(objectCount))
}

// writeEntry writes a pack entry for the size bytes of content. baseID is nil unless it is a delta.
func writeEntry(out io.Writer, kind Type, baseID []byte, size int64, content io.Reader) error {
	header := []byte{byte(kind)<<4 | byte(size&15)}
	if size > 15 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, uint64(size>>4))
	}
	if _, err := out.Write(append(header, baseID...)); err != nil {
		return err
	}
	return deflate(out, kind, size, content)
}

// spliceDelta encodes target as a common prefix with base, new bytes and a common
// suffix. Bus commits append a line or insert a tree entry, so this avoids the
// index over all of base that a general delta algorithm builds.
func spliceDelta(base, target []byte) []byte {
	const block = 256
	shortest := min(len(base), len(target))
	head, tail := 0, 0
	for head+block <= shortest && bytes.Equal(base[head:head+block], target[head:head+block]) {
		head += block
	}
	for head+tail+block <= shortest && bytes.Equal(base[len(base)-tail-block:len(base)-tail], target[len(target)-tail-block:len(target)-tail]) {
		tail += block
	}
	delta := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(base))), uint64(len(target)))
	delta = appendCopy(delta, 0, head)
	for middle := target[head : len(target)-tail]; len(middle) > 0; {
		n := min(len(middle), 127)
		delta = append(append(delta, byte(n)), middle[:n]...)
		middle = middle[n:]
	}
	return appendCopy(delta, len(base)-tail, tail)
}

func appendCopy(delta []byte, offset, length int) []byte {
	for length > 0 {
		n := min(length, 0xffff)
		// Opcode 0xbf is a copy with a four-byte offset and a two-byte length.
		delta = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(append(delta, 0xbf), uint32(offset)), uint16(n))
		offset, length = offset+n, length-n
	}
	return delta
}
