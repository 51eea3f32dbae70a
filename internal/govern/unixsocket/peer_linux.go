package unixsocket

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// SupportsPeerUID reports whether this platform implements GetPeerUID.
const SupportsPeerUID = true

// GetPeerUID returns the uid of the process at the other end of the connection.
func GetPeerUID(conn *net.UnixConn) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var peer *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	if err := errors.Join(controlErr, err); err != nil {
		return 0, err
	}
	return int(peer.Uid), nil
}

// GetOwnerUID returns the uid that owns the file at path.
func GetOwnerUID(path string) (int, error) {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	return int(info.Uid), err
}
