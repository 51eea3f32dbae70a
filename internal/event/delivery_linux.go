package event

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// confirmDelivery returns ErrUndelivered if successful writes to file reached no reader,
// and os.ErrDeadlineExceeded if file is a pipe that is still open and unread at deadline.
func confirmDelivery(file *os.File, deadline time.Time) error {
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.Mode()&os.ModeNamedPipe != 0:
		return waitForDrain(int(file.Fd()), deadline)
	case info.Mode()&os.ModeCharDevice != 0 && replacesClosedDescriptor(file, info):
		return ErrUndelivered
	}
	return nil
}

// replacesClosedDescriptor recognizes the read-write /dev/null that git and the Go
// runtime open for a closed standard descriptor. A shell's ">/dev/null" is write-only.
func replacesClosedDescriptor(file *os.File, info os.FileInfo) bool {
	null, err := os.Stat(os.DevNull)
	if err != nil || !os.SameFile(info, null) {
		return false
	}
	flags, err := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0)
	return err == nil && flags&unix.O_ACCMODE == unix.O_RDWR
}

// waitForDrain waits until the pipe is empty, or its reader closes it with bytes unread.
func waitForDrain(descriptor int, deadline time.Time) error {
	for interval := 20 * time.Microsecond; ; interval = min(2*interval, 5*time.Millisecond) {
		// With no event requested, ppoll reports only POLLERR, which means no reader.
		timeout := unix.NsecToTimespec(interval.Nanoseconds())
		readyCount, _ := unix.Ppoll([]unix.PollFd{{Fd: int32(descriptor)}}, &timeout, nil)
		switch unreadBytes, err := unix.IoctlGetInt(descriptor, unix.TIOCINQ); {
		case err != nil || unreadBytes == 0:
			return nil //nolint:nilerr // Without TIOCINQ, the result of each write is the only evidence.
		case readyCount > 0:
			return ErrUndelivered
		case time.Now().After(deadline):
			return os.ErrDeadlineExceeded
		}
	}
}
