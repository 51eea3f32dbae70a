package ranking

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// An interner numbers distinct strings from 0. They must not be empty or contain a NUL
// byte. It is called for each word of a corpus, and is several times faster than a map,
// because it compares a short string as two integers and has no pointers to scan.
type interner struct {
	// seed is random, so that no input has predictable collisions.
	seed [2]uint64
	// slots is an open-addressing table of 1 plus the id of each short string. Its length is a power of two.
	slots []int32
	// shortStrings is indexed by id. An element is padded with NUL bytes, and is all zero for a long string.
	shortStrings []shortString
	longIDs      map[string]int32
}

type shortString [16]byte

func (s *shortString) decode() (low, high uint64) {
	return binary.LittleEndian.Uint64(s[:8]), binary.LittleEndian.Uint64(s[8:])
}

// lengthMasks[n] has n bytes of 0xff.
var lengthMasks = func() (masks [len(shortString{}) + 1]shortString) {
	for n := range masks {
		for i := range n {
			masks[n][i] = 0xff
		}
	}
	return masks
}()

// newInterner allocates memory for capacity strings.
func newInterner(capacity int) *interner {
	return &interner{
		seed: [2]uint64{rand.Uint64(), rand.Uint64()}, slots: make([]int32, 2<<bits.Len(uint(capacity))),
		shortStrings: make([]shortString, 0, capacity), longIDs: map[string]int32{},
	}
}

func (t *interner) countStrings() int { return len(t.shortStrings) }

// findSlot returns the slot of a short string, or the empty slot that it would use.
func (t *interner) findSlot(low, high uint64) *int32 {
	productHigh, productLow := bits.Mul64(low^t.seed[0], high^t.seed[1])
	for i := (productHigh ^ productLow) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == 0 {
			return slot
		}
		if otherLow, otherHigh := t.shortStrings[*slot-1].decode(); (low^otherLow)|(high^otherHigh) == 0 {
			return slot
		}
	}
}

// intern returns the id of text. It may read beyond the length of text, up to its capacity.
func (t *interner) intern(text []byte) int32 {
	const size = len(shortString{})
	if len(text) > size {
		return t.internLong(text)
	}
	var low, high uint64
	if cap(text) >= size {
		low, high = (*shortString)(text[:size]).decode()
	} else {
		low, high = new(padString(text)).decode()
	}
	lowMask, highMask := lengthMasks[len(text)].decode()
	slot := t.findSlot(low&lowMask, high&highMask)
	if *slot > 0 {
		return *slot - 1
	}
	t.shortStrings = append(t.shortStrings, padString(text))
	if *slot = int32(t.countStrings()); 2*t.countStrings() > len(t.slots) {
		t.growSlots()
	}
	return int32(t.countStrings() - 1)
}

func padString(text []byte) (padded shortString) {
	copy(padded[:], text)
	return padded
}

func (t *interner) internLong(text []byte) int32 {
	id, exists := t.longIDs[string(text)]
	if !exists {
		id, t.shortStrings = int32(t.countStrings()), append(t.shortStrings, shortString{})
		t.longIDs[string(text)] = id
	}
	return id
}

func (t *interner) growSlots() {
	t.slots = make([]int32, 2*len(t.slots))
	for id := range t.shortStrings {
		if text := &t.shortStrings[id]; text[0] != 0 {
			*t.findSlot(text.decode()) = int32(id + 1)
		}
	}
}
