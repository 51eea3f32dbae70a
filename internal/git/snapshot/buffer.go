package snapshot

import "sync"

// releasedBuffers holds a *[]byte for each call of Release.
var releasedBuffers sync.Pool

// Release lets a later read reuse the memory of data, which s.Read returned and the
// caller no longer refers to. That avoids a page fault for each page of each file.
func (s *Snapshot) Release(data []byte) {
	if _, isDirectory := s.source.(directorySource); isDirectory { // objects may be cached
		releasedBuffers.Put(&data)
	}
}

// acquireBuffer returns an empty slice with at least the given capacity.
func acquireBuffer(capacity int) []byte {
	if buffer, ok := releasedBuffers.Get().(*[]byte); ok && cap(*buffer) >= capacity {
		return (*buffer)[:0]
	}
	return make([]byte, 0, capacity)
}
