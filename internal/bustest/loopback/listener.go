// Package loopback runs real git servers on 127.0.0.1 for tests and benchmarks:
// OpenSSH's sshd, git's http-backend and git daemon.
package loopback

import (
	"context"
	"net"
	"os/exec"
	"sync"
	"sync/atomic"
)

// A Listener accepts connections on an ephemeral port, and passes each to a function.
type Listener struct {
	// Address is host:port.
	Address string
	// Connections counts the connections so far.
	Connections atomic.Int64
	// Drop is the number of upcoming connections to close without a response.
	Drop atomic.Int64

	socket  *net.TCPListener
	stop    func()
	serving sync.WaitGroup
}

// Listen serves until Close. It closes each connection once serve returns.
func Listen(serve func(ctx context.Context, conn *net.TCPConn)) (*Listener, error) {
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	l := &Listener{Address: socket.Addr().String(), socket: socket, stop: stop}
	l.serving.Go(func() {
		for {
			conn, err := socket.AcceptTCP()
			if err != nil {
				return
			}
			if l.Connections.Add(1); l.Drop.Load() > 0 {
				l.Drop.Add(-1)
				_ = conn.Close()
				continue
			}
			l.serving.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				serve(ctx, conn)
			})
		}
	})
	return l, nil
}

// Refuse stops listening, and keeps the open connections.
func (l *Listener) Refuse() { _ = l.socket.Close() }

// Close ends the listener and its connections.
func (l *Listener) Close() {
	l.Refuse()
	l.stop()
	l.serving.Wait()
}

// StartInetd runs program for each connection, as inetd does, so that a test need not
// choose a port or wait for a server to start.
func StartInetd(program string, args ...string) (*Listener, error) {
	return Listen(func(ctx context.Context, conn *net.TCPConn) {
		_ = conn.SetNoDelay(false) // Go enables TCP_NODELAY by default, and inetd does not
		socket, err := conn.File()
		if err != nil {
			return
		}
		defer socket.Close()
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stdin, cmd.Stdout = socket, socket
		_ = cmd.Run() // the client sees any failure
	})
}
