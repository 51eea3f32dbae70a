//go:build unix

package git

import (
	"os"
	"strconv"
	"syscall"
)

// IsOwnedByUser reports whether path is owned by the current user, or by the
// user who ran sudo.
func IsOwnedByUser(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	owner, user := int(info.Sys().(*syscall.Stat_t).Uid), os.Geteuid()
	return owner == user || user == 0 && os.Getenv("SUDO_UID") == strconv.Itoa(owner)
}
