package odb

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"sort"
	"strings"
)

const (
	idBytes      = len(ID{})
	indexMagic   = "\xfftOc\x00\x00\x00\x02"
	fanoutOffset = len(indexMagic)
	namesOffset  = fanoutOffset + 256*4
	// isLargeOffset marks an offset that is an index into the table of 64-bit offsets.
	isLargeOffset = 1 << 31
)

// A packIndex is a version 2 .idx file, which is searched without being decoded.
type packIndex struct {
	fanout, names, offsets, largeOffsets []byte
}

func parsePackIndex(data []byte) (packIndex, error) {
	if len(data) < namesOffset || string(data[:fanoutOffset]) != indexMagic {
		return packIndex{}, errors.New("expected a version 2 pack index; run git repack -ad")
	}
	count := int(binary.BigEndian.Uint32(data[namesOffset-4:]))
	offsets := namesOffset + count*(idBytes+4)
	if len(data) < offsets+count*4+2*idBytes {
		return packIndex{}, errors.New("the pack index is truncated")
	}
	return packIndex{
		fanout:       data[fanoutOffset:namesOffset],
		names:        data[namesOffset : namesOffset+count*idBytes],
		offsets:      data[offsets : offsets+count*4],
		largeOffsets: data[offsets+count*4 : len(data)-2*idBytes],
	}, nil
}

func (x packIndex) count() int { return len(x.names) / idBytes }

func (x packIndex) name(i int) []byte { return x.names[i*idBytes : (i+1)*idBytes] }

// seek returns the index of the first name that is not less than prefix.
func (x packIndex) seek(prefix []byte) int {
	first := int(prefix[0])
	low, high := 0, min(int(binary.BigEndian.Uint32(x.fanout[first*4:])), x.count())
	if first > 0 {
		low = min(int(binary.BigEndian.Uint32(x.fanout[(first-1)*4:])), high)
	}
	return low + sort.Search(high-low, func(i int) bool { return bytes.Compare(x.name(low+i), prefix) >= 0 })
}

// find returns an object's offset in the pack. The offset is -1 if the index is corrupt.
func (x packIndex) find(id ID) (offset int64, found bool) {
	i := x.seek(id[:])
	if i == x.count() || ID(x.name(i)) != id {
		return 0, false
	}
	small := binary.BigEndian.Uint32(x.offsets[i*4:])
	if small&isLargeOffset == 0 {
		return int64(small), true
	}
	if position := int(small&^isLargeOffset) * 8; position+8 <= len(x.largeOffsets) {
		return int64(binary.BigEndian.Uint64(x.largeOffsets[position:])), true
	}
	return -1, true
}

func (x packIndex) expand(prefix string) []ID {
	lowest, err := hex.DecodeString(prefix + "0"[:len(prefix)%2])
	if err != nil {
		return nil
	}
	var ids []ID
	for i := x.seek(lowest); i < x.count() && strings.HasPrefix(hex.EncodeToString(x.name(i)), prefix); i++ {
		ids = append(ids, ID(x.name(i)))
	}
	return ids
}

// An indexEntry is one row of a packIndex. checksum is the CRC-32 of the pack entry.
type indexEntry struct {
	id       ID
	checksum uint32
	offset   int64
}

// encodePackIndex sorts entries and writes their index. go-git's encoder drops duplicate
// objects, after which git rejects the pack for its count.
func encodePackIndex(out io.Writer, entries []indexEntry, packChecksum ID) error {
	// The sort is stable, because only the first duplicate is known not to depend on the others.
	slices.SortStableFunc(entries, func(a, b indexEntry) int { return compareIDs(a.id, b.id) })
	fanout := []byte(indexMagic)
	for first := range 256 {
		count := sort.Search(len(entries), func(i int) bool { return int(entries[i].id[0]) > first })
		fanout = binary.BigEndian.AppendUint32(fanout, uint32(count))
	}
	var names, checksums, offsets, largeOffsets []byte
	for _, entry := range entries {
		offset := uint32(entry.offset)
		if entry.offset >= isLargeOffset {
			offset = isLargeOffset | uint32(len(largeOffsets)/8)
			largeOffsets = binary.BigEndian.AppendUint64(largeOffsets, uint64(entry.offset))
		}
		names = append(names, entry.id[:]...)
		checksums = binary.BigEndian.AppendUint32(checksums, entry.checksum)
		offsets = binary.BigEndian.AppendUint32(offsets, offset)
	}
	data := slices.Concat(fanout, names, checksums, offsets, largeOffsets, packChecksum[:])
	checksum := sha1.Sum(data)
	_, err := out.Write(append(data, checksum[:]...))
	return err
}
