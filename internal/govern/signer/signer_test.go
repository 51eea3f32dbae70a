//go:build unix

package signer

import (
	"bufio"
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gitnova/internal/govern/gate"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/unixsocket"
)

func listen(t *testing.T) (*net.UnixListener, string) {
	path := filepath.Join(t.TempDir(), "s")
	listener, err := unixsocket.Listen(t.Context(), path, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener, path
}

func TestIdleClientTimesOut(t *testing.T) {
	listener, path := listen(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reported := make(chan error, 1)
	go (&Server{Timeout: 20 * time.Millisecond, OnError: func(err error) { reported <- err }}).Serve(ctx, listener)
	conn, err := net.Dial("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := <-reported; !os.IsTimeout(err) {
		t.Error(err)
	}
}

func TestInvalidResponseIsRejected(t *testing.T) {
	listener, path := listen(t)
	allow := `{"ok":true,"result":{"decision":{"proposal_id":"p","verdict":"allow"}`
	for _, response := range []string{
		"", "allow\n", `{"ok":false}`, `{"ok":true}`, allow + "}}",
		allow + `,"receipt":{"version":"infinity.receipt.v2","verdict":"allow"}}}`, strings.Repeat(" ", maxReplyBytes+1),
	} {
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_, _ = bufio.NewReader(conn).ReadString('\n')
				_, _ = conn.Write([]byte(response))
				_ = conn.Close()
			}
		}()
		if _, err := (&Client{Socket: path}).Decide(t.Context(), gate.Submission{Proposal: kernel.Proposal{ID: "p"}}); err == nil {
			t.Errorf("%.80q was accepted", response)
		}
	}
}
