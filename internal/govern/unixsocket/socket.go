// Package unixsocket serves Unix sockets whose access is restricted by file mode or peer uid.
package unixsocket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const maxConnections = 256

// Serve calls handle for each connection and then closes it. It returns after
// ctx is done and every call of handle has returned.
func Serve(ctx context.Context, listener *net.UnixListener, handle func(*net.UnixConn), onError func(error)) {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var group sync.WaitGroup
	defer group.Wait()
	slots := make(chan struct{}, maxConnections)
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // a temporary error, such as EMFILE
			onError(err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			defer conn.Close()
			handle(conn)
		})
	}
}

// RemoveStale removes the socket at path unless a process is listening on it.
func RemoveStale(ctx context.Context, path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s exists and is not a socket", path)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return os.Remove(path)
	} else if err != nil {
		return err
	}
	_ = conn.Close()
	return fmt.Errorf("another process is listening on %s", path)
}

// maxDirectoryBytes leaves room for a file name in a socket address of 108 bytes.
const maxDirectoryBytes = 80

// ShortenDirectory returns an equivalent path for dir that fits in a socket address,
// and is valid until release is called. Except on Linux, it returns dir.
func ShortenDirectory(dir string) (shortPath string, release func()) {
	if len(dir) > maxDirectoryBytes && runtime.GOOS == "linux" {
		if handle, err := os.Open(dir); err == nil {
			return fmt.Sprintf("/proc/self/fd/%d", handle.Fd()), func() { _ = handle.Close() }
		}
	}
	return dir, func() {}
}
