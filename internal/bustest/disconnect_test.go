package bustest

import (
	"context"
	"encoding/hex"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

// packBytes is the approximate compressed size of a large note, far above that of a handshake.
const packBytes = 100_000

// buildLargeSendArgs returns the arguments of a send with an incompressible body.
func buildLargeSendArgs(t *testing.T, to, subject string) []string {
	randomBytes, file := make([]byte, packBytes), filepath.Join(t.TempDir(), "draft.md")
	_, _ = rand.NewChaCha8([32]byte{}).Read(randomBytes)
	scripttest.RequireNoError(t, os.WriteFile(file, []byte("To: "+to+"\nSubject: "+subject+"\n\n"+hex.EncodeToString(randomBytes)+"\n"), 0o666))
	return []string{"send", "--file", file}
}

// traffic counts a connection's bytes in one direction, including the chunk to be relayed.
type traffic struct {
	isToServer bool
	bytes      int
	// isPushApplied reports that the remote's branch has moved.
	isPushApplied bool
}

var disconnectPoints = map[string]func(traffic) bool{
	"before the pack":  func(t traffic) bool { return !t.isToServer },
	"during the pack":  func(t traffic) bool { return t.isToServer && t.bytes > packBytes/2 },
	"after the pack":   func(t traffic) bool { return !t.isToServer && t.isPushApplied },
	"during the fetch": func(t traffic) bool { return !t.isToServer && t.bytes > packBytes/2 },
}

// A disconnectingProxy relays to a server, and drops one connection.
type disconnectingProxy struct {
	*loopback.Listener
	hasDisconnected atomic.Bool
}

// startDisconnectingProxy calls onDisconnect before the client can observe the disconnect.
func startDisconnectingProxy(b *bus, target string, shouldDisconnect func(traffic) bool, onDisconnect func(*disconnectingProxy)) *disconnectingProxy {
	c, before := &disconnectingProxy{}, b.readTip()
	relay := func(from, to *net.TCPConn, seen traffic) {
		for chunk := make([]byte, 4096); ; {
			n, err := from.Read(chunk)
			seen.bytes, seen.isPushApplied = seen.bytes+n, b.readTip() != before
			if n > 0 && shouldDisconnect(seen) && c.hasDisconnected.CompareAndSwap(false, true) {
				onDisconnect(c)
				_, _ = from.Close(), to.Close()
				return
			}
			if _, _ = to.Write(chunk[:n]); err != nil {
				_ = to.CloseWrite()
				_, _ = io.Copy(io.Discard, from)
				return
			}
		}
	}
	// The race detector cannot see that the client process connects only after this returns.
	listening := make(chan struct{})
	defer close(listening)
	var err error
	c.Listener, err = loopback.Listen(func(ctx context.Context, client *net.TCPConn) {
		<-listening
		upstream, err := new(net.Dialer).DialContext(ctx, "tcp", target)
		if err != nil {
			return
		}
		defer upstream.Close()
		defer context.AfterFunc(ctx, func() { _ = upstream.Close() })()
		var relays sync.WaitGroup
		relays.Go(func() { relay(client, upstream.(*net.TCPConn), traffic{isToServer: true}) })
		relay(upstream.(*net.TCPConn), client, traffic{})
		relays.Wait()
	})
	scripttest.RequireNoError(b.t, err)
	b.t.Cleanup(c.Close)
	return c
}

// After a transient disconnect, the send itself delivers the note. After an outage
// or an interrupted fetch, repeating the command does. The note is never duplicated.
func TestDroppedConnection(t *testing.T) {
	t.Parallel()
	for transport, start := range servers {
		for point, shouldDisconnect := range disconnectPoints {
			for _, kind := range []string{"outage", "transient"}[:selectCount(2, 1)] {
				if point == "during the fetch" && kind == "transient" {
					continue
				}
				t.Run(transport+"/"+point+"/"+kind, func(t *testing.T) {
					t.Parallel()
					b := newBus(t, "Ada", "Bo")
					s := start(b)
					ada, send, notes := s.join(b, "Ada"), buildLargeSendArgs(t, "Bo", "cut"), []string{"cut"}
					if point == "during the fetch" {
						b.join("Bo").mustRun(buildLargeSendArgs(t, "Ada", "ahead")...)
						notes = append(notes, "ahead")
					}
					proxy := startDisconnectingProxy(b, s.address, shouldDisconnect, func(c *disconnectingProxy) {
						if kind == "outage" {
							c.Refuse()
						}
					})
					ada.setConfig("remote.origin.url", s.formatURL(proxy.Address))
					if kind == "outage" {
						ada.mustFail("cannot ", send...)
						runGit(t, ada.directory, "fsck", "--strict")
						ada.setConfig("remote.origin.url", s.formatURL(s.address))
					}
					if assertContains(t, ada.mustRun(send...), "pushed=true"); !proxy.hasDisconnected.Load() {
						t.Error("no connection was dropped")
					}
					b.assertNotes(notes...)
					ada.assertCleanCheckout()
				})
			}
		}
	}
}
