package odb

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/edsrzf/mmap-go"
	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"

	"gitnova/internal/safefile"
)

const (
	packHeaderBytes = 12
	// maxMappedBytes is the size of the largest entry that is read through the mapping. The
	// pages of a mapping stay resident, so larger entries are read from the file.
	maxMappedBytes = 256 << 10
)

var errCorruptPack = errors.New("the pack is corrupt")

// A pack is a pack file in memory. A pack on disk is memory-mapped, so it stays
// readable after git gc deletes it.
type pack struct {
	basePath string
	data     []byte
	// file has the same content as data.
	file  io.ReaderAt
	index packIndex
	maps  []mmap.MMap
	// received replaces index while a fetched pack is being read.
	received map[ID]int64
}

type packOffset struct {
	pack   *pack
	offset int64
}

func openPack(basePath string) (*pack, error) {
	p := &pack{basePath: basePath}
	if err := p.mapFiles(); err != nil {
		p.close()
		return nil, fmt.Errorf("open %s.idx: %w", basePath, err)
	}
	return p, nil
}

func (p *pack) mapFiles() error {
	indexFile, index, err := p.mapFile(p.basePath + ".idx")
	if err != nil {
		return err
	}
	_ = indexFile.Close()
	packFile, data, err := p.mapFile(p.basePath + ".pack")
	if err != nil {
		return err
	}
	p.file, p.data = packFile, data
	p.index, err = parsePackIndex(index)
	return err
}

// mapFile returns the open file at path and its mapping.
func (p *pack) mapFile(path string) (*os.File, []byte, error) {
	file, err := safefile.Open(path)
	if err != nil {
		return nil, nil, err
	}
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	p.maps = append(p.maps, mapped)
	return file, mapped, nil
}

func (p *pack) close() {
	for _, mapped := range p.maps {
		_ = mapped.Unmap()
	}
	if file, isOpen := p.file.(*os.File); isOpen {
		_ = file.Close()
	}
}

// copyRange writes the bytes of the pack from start to end.
func (p *pack) copyRange(out io.Writer, start, end int64) (err error) {
	if end-start <= maxMappedBytes {
		_, err = out.Write(p.data[start:end])
	} else {
		_, err = io.Copy(out, io.NewSectionReader(p.file, start, end-start))
	}
	return err
}

// A packEntry is the header of one object or delta in a pack.
type packEntry struct {
	kind       Type
	size       int64
	start      int64 // of the header
	content    int64 // of the compressed content
	baseOffset int64
	baseID     ID
}

func (p *pack) readEntry(offset int64) (packEntry, error) {
	if offset < packHeaderBytes || offset >= int64(len(p.data)) {
		return packEntry{}, errCorruptPack
	}
	r := bytes.NewReader(p.data[offset+1:])
	first := p.data[offset]
	e := packEntry{kind: Type(first >> 4 & 7), size: int64(first & 15), start: offset}
	var err error
	if first&0x80 != 0 {
		var high uint64
		high, err = binary.ReadUvarint(r)
		e.size |= int64(min(high, 1<<50)) << 4
	}
	switch {
	case err != nil:
	case e.kind == plumbing.OFSDeltaObject:
		var distance int64
		distance, err = gitbinary.ReadVariableWidthInt(r)
		e.baseOffset = offset - distance
	case e.kind == plumbing.REFDeltaObject:
		_, err = io.ReadFull(r, e.baseID[:])
	case !e.kind.Valid() || e.kind > Tag:
		err = errCorruptPack
	}
	if err != nil {
		return packEntry{}, errCorruptPack
	}
	e.content = int64(len(p.data) - r.Len())
	return e, nil
}

// inflate opens the content of an entry.
func (p *pack) inflate(e packEntry) (*inflater, error) {
	if e.size <= maxMappedBytes {
		return inflateMemory(p.data, e.content)
	}
	return inflateFile(p.file, e.content)
}

// readSize returns the size of the object at offset.
func (p *pack) readSize(offset int64) (int64, error) {
	e, err := p.readEntry(offset)
	if err != nil || !e.kind.IsDelta() {
		return e.size, err
	}
	stream, err := p.inflate(e)
	if err != nil {
		return 0, err
	}
	defer stream.release()
	_, size, err := readDeltaHeader(bufio.NewReaderSize(stream, 32))
	return size, err
}

// findBaseOffset locates the base of delta e. Only a fetched pack may lack it.
func (p *pack) findBaseOffset(e packEntry) (offset int64, isInPack bool, err error) {
	if e.kind == plumbing.OFSDeltaObject {
		return e.baseOffset, true, nil
	} else if p.received != nil {
		offset, isInPack = p.received[e.baseID]
	} else if offset, isInPack = p.index.find(e.baseID); !isInPack {
		err = errCorruptPack
	}
	return offset, isInPack, err
}
