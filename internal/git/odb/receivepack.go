package odb

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/edsrzf/mmap-go"
	"github.com/go-git/go-git/v5/plumbing"
)

// A fetched pack within both limits is unpacked to loose objects, so that small
// fetches do not accumulate packs. Git's limit is 100, but it does not fsync them.
const (
	unpackObjects = 32
	unpackBytes   = 8 << 20
)

var errTruncatedPack = errors.New("the fetched pack is corrupt or truncated")

// A ReceivedPack is a fetched pack, which may be thin, whose objects are not yet in the store.
type ReceivedPack struct {
	store *Store
	pack  *pack
	// spill holds a pack that is too large for memory.
	spill spillFile

	entries []indexEntry
	commits []ID
	// smallObjects holds the objects so far, and is nil once the pack is too large to unpack.
	smallObjects map[ID]Object
	totalBytes   int
	// externalBases are the delta bases that did not precede their deltas in the pack.
	externalBases []ID
	// deferredOffsets maps each missing delta base to the entries that depend on it.
	deferredOffsets map[ID][]int64
}

// ReceivePack reads a pack to the end of source. The caller calls Close.
func (s *Store) ReceivePack(source io.Reader) (*ReceivedPack, error) {
	r := &ReceivedPack{store: s, pack: &pack{received: map[ID]int64{}}, deferredOffsets: map[ID][]int64{}}
	memoryLimit := s.maxBufferedBytes / 4
	start, err := io.ReadAll(io.LimitReader(source, memoryLimit))
	if r.pack.data, r.pack.file = start, bytes.NewReader(start); err == nil && int64(len(start)) == memoryLimit {
		err = r.spillPack(io.MultiReader(bytes.NewReader(start), source))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *ReceivedPack) spillPack(source io.Reader) (err error) {
	if r.spill, err = r.store.createSpillFile(); err != nil {
		return err
	}
	if size, err := io.Copy(r.spill, io.LimitReader(source, maxStreamedBytes+1)); err != nil {
		return err
	} else if size > maxStreamedBytes {
		return fmt.Errorf("the fetched pack exceeds the limit of %d bytes; run git pull", int64(maxStreamedBytes))
	}
	mapped, err := mmap.Map(r.spill.File, mmap.RDONLY, 0)
	if err == nil {
		r.pack.data, r.pack.file, r.pack.maps = mapped, r.spill, []mmap.MMap{mapped}
	}
	return err
}

// GetSize returns the length of the pack in bytes.
func (r *ReceivedPack) GetSize() int { return len(r.pack.data) }

// Close discards the pack.
func (r *ReceivedPack) Close() {
	if r.pack.close(); r.spill.File != nil {
		r.spill.discard()
	}
}

// AddObjects adds the objects to the store, and returns the commits among them. They are
// durable after the next Flush.
func (r *ReceivedPack) AddObjects(ctx context.Context) (commits []ID, err error) {
	if err := r.removeChecksum(); err != nil {
		return nil, err
	} else if err := r.indexEntries(ctx); err != nil {
		return nil, fmt.Errorf("read the fetched pack: %w", err)
	} else if r.smallObjects == nil {
		return r.commits, r.installPack()
	}
	for id, object := range r.smallObjects {
		r.store.stage(id, object)
	}
	return r.commits, nil
}

// indexEntries computes the ID of each entry. As in git, a delta may precede its base.
func (r *ReceivedPack) indexEntries(ctx context.Context) (err error) {
	p := r.pack
	count := binary.BigEndian.Uint32(p.data[8:])
	if count <= unpackObjects {
		r.smallObjects = map[ID]Object{}
	}
	offset := int64(packHeaderBytes)
	for range count {
		firstNew := len(r.entries)
		if offset, err = r.indexEntry(ctx, offset); err != nil {
			return err
		}
		for i := firstNew; i < len(r.entries) && len(r.deferredOffsets) > 0; i++ { // each call adds an entry
			for _, deferredOffset := range r.deferredOffsets[r.entries[i].id] {
				if _, err := r.indexEntry(ctx, deferredOffset); err != nil {
					return err
				}
			}
			delete(r.deferredOffsets, r.entries[i].id)
		}
	}
	if offset != int64(len(p.data)) {
		return errTruncatedPack
	} else if len(r.deferredOffsets) > 0 {
		return &readError{id: slices.MinFunc(slices.Collect(maps.Keys(r.deferredOffsets)), compareIDs), cause: ErrMissing}
	}
	// A base that was read from the store may recur in the pack, as a delta on its own delta.
	for _, id := range r.externalBases {
		if offset, isInPack := p.received[id]; isInPack && !p.hasCompleteChain(offset) {
			return errCorruptPack
		}
	}
	return nil
}

// indexEntry adds the entry at offset to entries, or to deferredOffsets if its delta chain
// ends in a missing object. It returns the offset of the next entry.
func (r *ReceivedPack) indexEntry(ctx context.Context, offset int64) (next int64, err error) {
	p := r.pack
	e, err := p.readEntry(offset)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return 0, err
	}
	if _, isInPack := p.received[e.baseID]; e.kind == plumbing.REFDeltaObject && !isInPack {
		r.externalBases = append(r.externalBases, e.baseID)
	}
	var id ID
	object, next, err := r.store.readBuffered(p, offset, r.store.maxBufferedBytes)
	if errors.Is(err, ErrTooLarge) {
		r.smallObjects = nil
		id, object.Type, next, err = r.hashStreamed(ctx, offset)
	} else if err == nil {
		id = Hash(object.Type, object.Data)
		if !e.kind.IsDelta() { // readBuffered has cached the result of a delta
			r.store.bases.put(packOffset{p, offset}, object)
		}
	}
	if missing, isReadError := errors.AsType[*readError](err); isReadError && errors.Is(missing, ErrMissing) {
		r.deferredOffsets[missing.id] = append(r.deferredOffsets[missing.id], offset)
		return p.skipEntry(ctx, e)
	} else if err != nil {
		return 0, err
	}
	return next, r.addEntry(id, object, offset, next)
}

// addEntry records the object whose entry extends from offset to next.
func (r *ReceivedPack) addEntry(id ID, object Object, offset, next int64) error {
	if next <= offset || next > int64(len(r.pack.data)) {
		return errCorruptPack
	}
	checksum := crc32.NewIEEE()
	err := r.pack.copyRange(checksum, offset, next)
	r.entries = append(r.entries, indexEntry{id: id, checksum: checksum.Sum32(), offset: offset})
	if _, isDuplicate := r.pack.received[id]; !isDuplicate {
		r.pack.received[id] = offset
	}
	if object.Type == Commit {
		r.commits = append(r.commits, id)
	}
	if r.totalBytes += len(object.Data); r.totalBytes > unpackBytes {
		r.smallObjects = nil
	} else if r.smallObjects != nil {
		r.smallObjects[id] = object
	}
	return err
}

// removeChecksum verifies the checksum at the end of the pack, and excludes it from the data.
func (r *ReceivedPack) removeChecksum() error {
	p := r.pack
	end := len(p.data) - idBytes
	if end < packHeaderBytes || string(p.data[:4]) != "PACK" {
		return errTruncatedPack
	}
	checksum := sha1.New()
	if err := p.copyRange(checksum, 0, int64(end)); err != nil {
		return err
	} else if !bytes.Equal(checksum.Sum(nil), p.data[end:]) {
		return errTruncatedPack
	}
	p.data = p.data[:end]
	return nil
}

// hashStreamed returns the ID and type of the object at offset, and the next entry's offset.
func (r *ReceivedPack) hashStreamed(ctx context.Context, offset int64) (id ID, kind Type, next int64, err error) {
	reader, stream, err := r.store.openStreamed(r.pack, offset, 0)
	if err != nil {
		return ID{}, 0, 0, err
	}
	defer reader.Close()
	if reader.Size > maxStreamedBytes {
		return ID{}, 0, 0, errStreamLimit
	}
	hasher := plumbing.NewHasher(reader.Type, reader.Size)
	_, err = io.Copy(cancelableWriter{ctx, hasher}, reader)
	return hasher.Sum(), reader.Type, stream.getOffset(), err
}

// skipEntry returns the offset of the entry that follows e.
func (p *pack) skipEntry(ctx context.Context, e packEntry) (int64, error) {
	stream, err := p.inflate(e)
	if err != nil {
		return 0, err
	}
	defer stream.release()
	_, err = io.Copy(cancelableWriter{ctx, io.Discard}, &Reader{Size: e.size, content: stream})
	return stream.getOffset(), err
}

// hasCompleteChain reports whether the delta chain at offset ends, in the pack or outside it.
func (p *pack) hasCompleteChain(offset int64) bool {
	for range maxDeltaChain {
		e, err := p.readEntry(offset)
		if err != nil || !e.kind.IsDelta() {
			return err == nil
		}
		var isInPack bool
		if offset, isInPack, err = p.findBaseOffset(e); !isInPack {
			return err == nil
		}
	}
	return false
}

// A cancelableWriter fails once ctx is done. A delta of a few bytes can yield gigabytes.
type cancelableWriter struct {
	ctx context.Context
	out io.Writer
}

func (w cancelableWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.out.Write(data)
}
