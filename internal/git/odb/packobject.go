package odb

import (
	"bufio"
	"bytes"
	"errors"
	"slices"
)

// maxDeltaChain exceeds git's maximum delta depth of 4095.
const maxDeltaChain = 10000

// readPacked returns the object at offset, or ErrTooLarge if it exceeds maxBytes. Its
// memory is proportional to that object, whatever the size of its delta bases.
func (s *Store) readPacked(p *pack, offset, maxBytes int64) (Object, error) {
	if maxBytes >= maxObjectBytes { // the usual call does not need the size
		if object, _, err := s.readBuffered(p, offset, s.maxBufferedBytes); !errors.Is(err, ErrTooLarge) {
			return object, err
		}
	}
	size, err := p.readSize(offset)
	if err != nil {
		return Object{}, err
	} else if size > min(maxBytes, maxObjectBytes) {
		return Object{}, ErrTooLarge
	}
	if object, _, err := s.readBuffered(p, offset, max(s.maxBufferedBytes, 2*size)); !errors.Is(err, ErrTooLarge) {
		return object, err
	}
	reader, _, err := s.openStreamed(p, offset, 0)
	if err != nil {
		return Object{}, err
	}
	return reader.readAndClose(maxBytes)
}

// openPacked returns a Reader of the object at offset.
func (s *Store) openPacked(p *pack, offset int64) (*Reader, error) {
	if e, err := p.readEntry(offset); err == nil && e.kind.IsDelta() {
		if object, _, err := s.readBuffered(p, offset, s.maxBufferedBytes); !errors.Is(err, ErrTooLarge) {
			return newMemoryReader(object), err
		}
	}
	reader, _, err := s.openStreamed(p, offset, 0)
	return reader, err
}

// readBuffered follows the delta chain at offset to a full or cached object, and then
// applies the deltas in reverse order. It returns ErrTooLarge if an object of the chain
// exceeds maxBytes. next is the offset of the following entry, unless the object was cached.
func (s *Store) readBuffered(p *pack, offset, maxBytes int64) (object Object, next int64, err error) {
	var chain []packEntry
	for isCached := false; ; {
		if object, isCached = s.bases.get(packOffset{p, offset}); isCached {
			break
		}
		e, err := p.readEntry(offset)
		if err != nil || len(chain) > maxDeltaChain {
			return Object{}, 0, errCorruptPack
		} else if e.size > maxBytes {
			return Object{}, 0, ErrTooLarge
		}
		if chain = append(chain, e); !e.kind.IsDelta() {
			break
		}
		var isInPack bool
		if offset, isInPack, err = p.findBaseOffset(e); err == nil && !isInPack {
			object, err = s.ReadLimited(e.baseID, maxBytes)
		}
		if err != nil {
			return Object{}, 0, err
		} else if !isInPack {
			break
		}
	}
	for _, e := range slices.Backward(chain) {
		if object, next, err = p.decodeEntry(e, object, maxBytes); err != nil {
			return Object{}, 0, err
		}
		if len(chain) > 1 || e.kind.IsDelta() {
			s.bases.put(packOffset{p, e.start}, object)
		}
	}
	return object, next, nil
}

// decodeEntry returns the object of entry e and the offset of the next entry.
// base is used only if e is a delta.
func (p *pack) decodeEntry(e packEntry, base Object, maxBytes int64) (Object, int64, error) {
	stream, err := p.inflate(e)
	if err != nil {
		return Object{}, 0, err
	}
	defer stream.release()
	data, err := readExactly(stream, e.size)
	if err != nil || !e.kind.IsDelta() {
		return Object{Type: e.kind, Data: data}, stream.getOffset(), err
	}
	result, size, err := newDeltaReader(bytes.NewReader(base.Data), int64(len(base.Data)), bytes.NewReader(data))
	if err != nil {
		return Object{}, 0, err
	} else if size > maxBytes {
		return Object{}, 0, ErrTooLarge
	}
	data, err = readExactly(result, size)
	return Object{Type: base.Type, Data: data}, stream.getOffset(), err
}

// openStreamed returns a Reader of the object at offset that keeps each delta base in a
// spillFile, and the stream of the object's own entry, which is valid until the Reader is
// closed. depth is the number of deltas that depend on the object.
func (s *Store) openStreamed(p *pack, offset int64, depth int) (*Reader, *inflater, error) {
	e, err := p.readEntry(offset)
	if err != nil || depth > maxDeltaChain {
		return nil, nil, errCorruptPack
	}
	if !e.kind.IsDelta() {
		stream, err := p.inflate(e)
		return &Reader{Type: e.kind, Size: e.size, content: stream, release: stream.release}, stream, err
	}
	base, err := s.spillBase(p, e, depth+1)
	if err != nil {
		return nil, nil, err
	}
	stream, err := p.inflate(e)
	if err != nil {
		base.discard()
		return nil, nil, err
	}
	reader := &Reader{Type: base.kind, release: func() {
		stream.release()
		s.spilledBases.put(base)
	}}
	instructions := bufio.NewReader(&Reader{Size: e.size, content: stream})
	if reader.content, reader.Size, err = newDeltaReader(base, base.size, instructions); err == nil && reader.Size > maxStreamedBytes {
		err = errStreamLimit
	}
	if err != nil {
		reader.Close()
		return nil, nil, err
	}
	return reader, stream, nil
}

// spillBase returns the base of delta e, which the caller returns to spilledBases.
func (s *Store) spillBase(p *pack, e packEntry, depth int) (*spilledBase, error) {
	offset, isInPack, err := p.findBaseOffset(e)
	if err != nil {
		return nil, err
	}
	key := packOffset{p, offset}
	if !isInPack {
		key.offset = -e.start // an external base has no offset of its own
	}
	if base := s.spilledBases.take(key); base != nil {
		return base, nil
	}
	var reader *Reader
	if isInPack {
		reader, _, err = s.openStreamed(p, offset, depth)
	} else {
		reader, err = s.OpenObject(e.baseID)
	}
	if err != nil {
		return nil, err
	}
	return s.spillAndClose(reader, key)
}
