package odb

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"
)

// FuzzPackIndex finds an entry in a valid index, and searches a corrupt one without a panic.
func FuzzPackIndex(f *testing.F) {
	f.Add([]byte{0}, int64(12), uint16(fanoutOffset), []byte{0xff})
	f.Add([]byte{0xff, 0xff}, int64(1)<<40, uint16(namesOffset-1), []byte{1})
	f.Fuzz(func(t *testing.T, name []byte, offset int64, corruptOffset uint16, corruption []byte) {
		var id ID
		copy(id[:], name)
		offset = max(offset, 0)
		var encoded bytes.Buffer
		if err := encodePackIndex(&encoded, []indexEntry{{id: id, offset: offset}, {id: ID{0x80}, offset: 1 << 32}}, ID{}); err != nil {
			t.Fatal(err)
		}
		data, prefix := encoded.Bytes(), hex.EncodeToString(id[:])[:5]
		index, err := parsePackIndex(data)
		if err != nil {
			t.Fatal(err)
		} else if actual, found := index.find(id); !found || actual != offset || !slices.Contains(index.expand(prefix), id) {
			t.Errorf("%x has the offset %d, expected %d", id[:], actual, offset)
		}
		copy(data[int(corruptOffset)%len(data):], corruption)
		if index, err := parsePackIndex(data); err == nil {
			index.find(id)
			index.expand(prefix)
		}
	})
}
