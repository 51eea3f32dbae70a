package odb

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

var errSizeMismatch = errors.New("the length of the content differs from the size in the object header")

// A Reader streams the content of one object, in memory that is independent of its size.
// It returns io.EOF only after it has verified the length and the zlib checksum.
type Reader struct {
	Type Type
	Size int64

	content   io.Reader
	readBytes int64
	release   func()
}

func newMemoryReader(object Object) *Reader {
	return &Reader{Type: object.Type, Size: int64(len(object.Data)), content: bytes.NewReader(object.Data), release: func() {}}
}

func (r *Reader) Read(buffer []byte) (int, error) {
	n, err := r.content.Read(buffer)
	if r.readBytes += int64(n); r.readBytes > r.Size || r.readBytes < r.Size && errors.Is(err, io.EOF) {
		return 0, errSizeMismatch
	}
	return n, err
}

var copyBuffers = sync.Pool{New: func() any { return new([streamBufferBytes]byte) }}

// WriteTo implements io.WriterTo, so that io.Copy allocates no buffer for each object.
func (r *Reader) WriteTo(out io.Writer) (int64, error) {
	buffer := copyBuffers.Get().(*[streamBufferBytes]byte)
	defer copyBuffers.Put(buffer)
	// The wrappers hide WriteTo and ReadFrom, which io.CopyBuffer would prefer to buffer.
	return io.CopyBuffer(struct{ io.Writer }{out}, struct{ io.Reader }{r}, buffer[:])
}

// Close releases the reader. Call it once, before the Store is closed.
func (r *Reader) Close() { r.release() }

// readAndClose returns the whole object, or ErrTooLarge if it exceeds maxBytes.
func (r *Reader) readAndClose(maxBytes int64) (Object, error) {
	defer r.Close()
	if r.Size > maxBytes {
		return Object{}, ErrTooLarge
	}
	data, err := readExactly(r.content, r.Size)
	return Object{Type: r.Type, Data: data}, err
}

// OpenObject returns a Reader of an object. The caller calls Close.
func (s *Store) OpenObject(id ID) (*Reader, error) {
	object, isCached := s.recent.get(id)
	if isCached {
		return newMemoryReader(object), nil
	} else if s.backend != nil {
		object, err := s.Read(id)
		return newMemoryReader(object), err
	}
	return find(s, id, newMemoryReader, s.openPacked, openLoose)
}

// ReadPrefix returns at most the first n bytes of an object's content. Unless
// the object is a delta, it inflates only those bytes.
func (s *Store) ReadPrefix(id ID, n int64) ([]byte, error) {
	if s.backend != nil {
		object, _, err := s.queryBackend(id, n)
		return object.Data, err
	}
	reader, err := s.OpenObject(id)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	prefix := make([]byte, max(0, min(n, reader.Size)))
	if _, err := io.ReadFull(reader, prefix); err != nil {
		return nil, &readError{id: id, cause: err}
	}
	return prefix, nil
}
