package signer

import (
	"bufio"
	"context"
	"net"
	"time"
)

const (
	maxIdleConnections = 64
	// maxIdleTime is well below RequestTimeout, so the signer does not close a connection as it is reused.
	maxIdleTime = RequestTimeout / 3
)

type connection struct {
	net.Conn
	reader    *bufio.Reader
	idleSince time.Time
}

// send writes message to an idle connection or a new one. A write to a Unix socket
// whose peer has closed fails at once, so a retry cannot repeat a request.
func (c *Client) send(ctx context.Context, message []byte) (conn *connection, writeErr, dialErr error) {
	for conn = c.takeIdle(); conn != nil; conn = c.takeIdle() {
		if time.Since(conn.idleSince) < maxIdleTime && conn.write(message) == nil {
			return conn, nil, nil
		}
		_ = conn.Close()
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", c.Socket)
	if err != nil {
		return nil, nil, err
	}
	conn = &connection{Conn: socket, reader: bufio.NewReader(socket)}
	return conn, conn.write(message), nil
}

func (c *connection) write(message []byte) error {
	_ = c.SetDeadline(time.Now().Add(replyTimeout))
	_, err := c.Write(message)
	return err
}

func (c *Client) takeIdle() (conn *connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		conn, c.idle = c.idle[last], c.idle[:last]
	}
	return conn
}

func (c *Client) release(conn *connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conn.idleSince = time.Now(); len(c.idle) < maxIdleConnections {
		c.idle = append(c.idle, conn)
	} else {
		_ = conn.Close()
	}
}
