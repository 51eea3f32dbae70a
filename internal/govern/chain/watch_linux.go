package chain

import "golang.org/x/sys/unix"

// A watch detects edits that a Fingerprint can miss: those in the same clock tick as
// an append, or through a memory map. This process keeps the file open, so any
// IN_CLOSE_WRITE event comes from another writer. A nil watch detects nothing.
type watch struct{ fd int }

func newWatch(path string) *watch {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	w := &watch{fd}
	if _, err := unix.InotifyAddWatch(fd, path, unix.IN_CLOSE_WRITE); err != nil {
		w.close()
		return nil
	}
	return w
}

func (w *watch) hasEvent() bool {
	if w == nil {
		return false
	}
	var events [unix.SizeofInotifyEvent]byte
	n, _ := unix.Read(w.fd, events[:])
	return n > 0
}

func (w *watch) close() {
	if w != nil {
		_ = unix.Close(w.fd)
	}
}
