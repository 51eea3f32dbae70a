//go:build !linux

package unixsocket

import (
	"errors"
	"net"
)

// SupportsPeerUID reports whether this platform implements GetPeerUID.
const SupportsPeerUID = false

// GetPeerUID returns the uid of the process at the other end of the connection.
func GetPeerUID(*net.UnixConn) (int, error) { return 0, errors.ErrUnsupported }

// GetOwnerUID returns the uid that owns the file at path.
func GetOwnerUID(string) (int, error) { return 0, errors.ErrUnsupported }
