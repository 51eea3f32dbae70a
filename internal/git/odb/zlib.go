package odb

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// streamBufferBytes is the size of each read or write of streamed content.
const streamBufferBytes = 64 << 10

var inflaters, deflaters, storers sync.Pool

// An inflater reads one zlib stream from memory or from a file. The caller calls release.
type inflater struct {
	io.Reader
	// Exactly one of memory and file is the source.
	memory     bytes.Reader
	file       *io.SectionReader
	fileBuffer *bufio.Reader
}

func acquireInflater() *inflater {
	if z, isReused := inflaters.Get().(*inflater); isReused {
		return z
	}
	return &inflater{}
}

// inflateMemory opens the stream that starts at offset in data.
func inflateMemory(data []byte, offset int64) (*inflater, error) {
	z := acquireInflater()
	z.memory.Reset(data)
	_, _ = z.memory.Seek(offset, io.SeekStart) // offset is not negative
	return z, z.reset(&z.memory)
}

// inflateFile opens the stream that starts at offset in file.
func inflateFile(file io.ReaderAt, offset int64) (*inflater, error) {
	z := acquireInflater()
	if z.fileBuffer == nil {
		z.fileBuffer = bufio.NewReaderSize(nil, streamBufferBytes)
	}
	z.file = io.NewSectionReader(file, 0, math.MaxInt64)
	_, _ = z.file.Seek(offset, io.SeekStart) // offset is not negative
	z.fileBuffer.Reset(z.file)
	return z, z.reset(z.fileBuffer)
}

func (z *inflater) reset(source byteStream) (err error) {
	if stream, isReused := z.Reader.(zlib.Resetter); isReused {
		return stream.Reset(source, nil)
	}
	z.Reader, err = zlib.NewReader(source)
	return err
}

// getOffset returns the offset in the source of the first byte that was not consumed.
func (z *inflater) getOffset() int64 {
	if z.file == nil {
		return z.memory.Size() - int64(z.memory.Len())
	}
	offset, _ := z.file.Seek(0, io.SeekCurrent)
	return offset - int64(z.fileBuffer.Buffered())
}

func (z *inflater) release() {
	z.memory.Reset(nil)
	z.file = nil
	inflaters.Put(z)
}

// readExactly reads a stream that must have exactly size bytes left. It reads to
// EOF, which verifies the zlib checksum.
func readExactly(stream io.Reader, size int64) ([]byte, error) {
	if size < 0 || size > maxObjectBytes {
		return nil, fmt.Errorf("object size %d exceeds the limit of %d bytes", size, maxObjectBytes)
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(stream, data[:size]); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(stream, data[size:]); err == nil {
		return nil, errSizeMismatch
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data[:size:size], nil
}

// deflate writes pieces, which hold the size bytes of an object, to out as one zlib stream.
// It favors speed, because git gc recompresses objects when it packs them. Trees and small
// objects are stored uncompressed: object IDs do not compress, and initializing a
// compressor takes longer than writing one disk block.
func deflate(out io.Writer, kind Type, size int64, pieces ...io.Reader) error {
	const diskBlock = 4096
	pool, level := &deflaters, zlib.BestSpeed
	if kind == Tree || size < diskBlock {
		pool, level = &storers, zlib.NoCompression
	}
	stream, reused := pool.Get().(*zlib.Writer)
	if reused {
		stream.Reset(out)
	} else {
		stream, _ = zlib.NewWriterLevel(out, level) // the level is valid
	}
	defer pool.Put(stream)
	for _, piece := range pieces {
		if _, err := io.Copy(stream, piece); err != nil {
			return err
		}
	}
	return stream.Close()
}
