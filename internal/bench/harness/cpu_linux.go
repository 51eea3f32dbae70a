package harness

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"
)

// readCPUTime returns the user and system time of this process, of the children
// that it has waited for, and of the running processes with processIDs.
func readCPUTime(processIDs []int) (time.Duration, error) {
	var self, children unix.Rusage
	err := cmp.Or(unix.Getrusage(unix.RUSAGE_SELF, &self), unix.Getrusage(unix.RUSAGE_CHILDREN, &children))
	total := self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano()
	for _, processID := range processIDs {
		var used unix.Timespec
		clockID := int32(^processID<<3 | 2) // as clock_getcpuclockid(3) computes it
		err = cmp.Or(err, unix.ClockGettime(clockID, &used))
		total += used.Nano()
	}
	return time.Duration(total), err
}
