//go:build unix

package unixsocket

import (
	"context"
	"io/fs"
	"net"
	"syscall"
	"time"

	"gitnova/internal/safefile"
)

// Listen creates the socket with mode already applied. It replaces a stale socket,
// but never a live one or another kind of file. It changes the process's umask
// briefly, so call it before starting goroutines that create files.
func Listen(ctx context.Context, path string, mode fs.FileMode) (*net.UnixListener, error) {
	// Two signers that start together must not both find the socket stale.
	unlock, err := safefile.Lock(ctx, path+".lock", 0o600, 10*time.Second)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := RemoveStale(ctx, path); err != nil {
		return nil, err
	}
	defer syscall.Umask(syscall.Umask(int(0o777 &^ mode)))
	return net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
}
