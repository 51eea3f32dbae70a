package archive

import "encoding/binary"

// A table is a list of byte strings that is read in place, without decoding.
type table struct {
	// ends has the end offset in data of each item, as a uint64.
	ends, data []byte
}

const offsetBytes = 8

func (t *table) countItems() int { return len(t.ends) / offsetBytes }

func (t *table) getItem(index int) []byte {
	var start uint64
	if index > 0 {
		start = binary.LittleEndian.Uint64(t.ends[(index-1)*offsetBytes:])
	}
	return t.data[start:binary.LittleEndian.Uint64(t.ends[index*offsetBytes:])]
}

func (t *table) appendItem(item []byte) {
	t.data = append(t.data, item...)
	t.ends = binary.LittleEndian.AppendUint64(t.ends, uint64(len(t.data)))
}
