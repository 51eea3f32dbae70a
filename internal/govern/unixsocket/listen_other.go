//go:build !unix

package unixsocket

import (
	"context"
	"errors"
	"io/fs"
	"net"
)

// Listen always fails: without file modes, access to the socket cannot be restricted.
func Listen(context.Context, string, fs.FileMode) (*net.UnixListener, error) {
	return nil, errors.New("this service runs only on Unix systems")
}
