//go:build !linux

package chain

// Without inotify, only the Fingerprint detects another writer.
type watch struct{}

func newWatch(string) *watch { return nil }

func (*watch) hasEvent() bool { return false }

func (*watch) close() {}
