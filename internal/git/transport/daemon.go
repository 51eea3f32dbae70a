package transport

import (
	"cmp"
	"context"
	"io"
	"net"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

// A daemonConnection is a connection to git daemon.
type daemonConnection struct {
	conn               net.Conn
	hasSentLastRequest bool
}

func (r *Remote) connectDaemon(ctx context.Context, service Service) (connection, error) {
	address, _ := cutLogin(r.url)
	target, err := parseEndpoint(address)
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(target.host, cmp.Or(target.port, "9418")))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // every session cancels its context
	host := strings.TrimSuffix(net.JoinHostPort(target.host, target.port), ":")
	var extraParameters string
	if r.requestsVersion2(service) {
		extraParameters = "\x00" + version2Parameter + "\x00"
	}
	return &daemonConnection{conn: conn}, pktline.NewEncoder(conn).Encodef("%s %s\x00host=%s\x00%s", service.getProgramName(), target.path, host, extraParameters)
}

func (s *daemonConnection) readAdvertisement() (io.Reader, error) { return s.conn, nil }

func (s *daemonConnection) sendRequest(request []byte, isLast bool) (io.Reader, error) {
	s.hasSentLastRequest = isLast
	_, _ = s.conn.Write(request) // if the service stops reading, its response has the reason
	return s.conn, nil
}

func (s *daemonConnection) close() string {
	if !s.hasSentLastRequest {
		_, _ = io.WriteString(s.conn, flushPacket)
	}
	_ = s.conn.Close()
	return ""
}
