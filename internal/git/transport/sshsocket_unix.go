//go:build unix

package transport

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// newControlSocketPath returns an unused path in a directory that only this user can
// access, or "" if ssh could not listen there. ssh removes the socket when it exits.
func newControlSocketPath() string {
	directory := filepath.Join(os.TempDir(), fmt.Sprintf("git-nova-ssh-%d", os.Geteuid()))
	if !filepath.IsAbs(directory) || strings.ContainsAny(directory, "%$\"\\\n") { // ssh would expand these
		return ""
	}
	_ = os.Mkdir(directory, 0o700) // Lstat checks the result
	info, err := os.Lstat(directory)
	if err != nil || !info.IsDir() || info.Mode()&fs.ModePerm != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return ""
	}
	// ssh first binds the path with a suffix of this length, and exits if that fails, as it
	// does for a long path or in a sandbox.
	path := filepath.Join(directory, rand.Text()[:12])
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path + ".0123456789abcdef", Net: "unix"})
	if err != nil {
		return ""
	}
	_ = listener.Close()
	return path
}
