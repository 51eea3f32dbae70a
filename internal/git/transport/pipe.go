package transport

import (
	"bufio"
	"context"
	"errors"
	"io"

	"gitnova/internal/git/subprocess"
)

// A pipeConnection is a connection to a child process.
type pipeConnection struct {
	child              subprocess.Process
	stdin              io.WriteCloser
	stdout             io.ReadCloser
	stderr             subprocess.Transcript
	hasSentLastRequest bool
	// master is nil unless the child is an ssh that shares its connection.
	master *sshMaster
	ctx    context.Context
	// stopWatching cancels the callback that closes the pipes on a timeout.
	stopWatching func() bool
}

func startPipe(ctx context.Context, c subprocess.Process, master *sshMaster) (connection, error) {
	p := &pipeConnection{child: c, master: master, ctx: ctx}
	c.Stderr = &p.stderr
	var err error
	if p.stdin, err = c.StdinPipe(); err != nil {
		return nil, err
	}
	if p.stdout, err = c.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := c.Start(); err != nil {
		return nil, err
	}
	// A grandchild may outlive the signal and keep the pipes open.
	p.stopWatching = context.AfterFunc(ctx, func() {
		_ = p.stdin.Close()
		_ = p.stdout.Close()
	})
	return p, nil
}

func (p *pipeConnection) readAdvertisement() (io.Reader, error) {
	if p.master == nil {
		return p.stdout, nil
	}
	// The master is running once the service has written its first byte.
	response := bufio.NewReader(p.stdout)
	if _, err := response.Peek(1); err != nil {
		return nil, err
	}
	p.master.retain()
	return response, nil
}

func (p *pipeConnection) sendRequest(request []byte, isLast bool) (io.Reader, error) {
	// If the service stops reading, its response has the reason.
	_, _ = p.stdin.Write(request)
	if p.hasSentLastRequest = isLast; isLast {
		_ = p.stdin.Close()
	}
	return p.stdout, nil
}

func (p *pipeConnection) close() string {
	if p.master != nil && errors.Is(context.Cause(p.ctx), ErrTimeout) {
		p.master.terminate()
	}
	if !p.hasSentLastRequest {
		_, _ = io.WriteString(p.stdin, flushPacket)
		_ = p.stdin.Close()
	}
	_ = p.stdout.Close()
	_ = p.child.Wait() // the protocol reports the result, so the exit code is ignored
	p.stopWatching()
	return p.stderr.String()
}
