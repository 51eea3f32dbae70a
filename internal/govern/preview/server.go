package preview

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/unixsocket"
)

const (
	socketPrefix, socketSuffix = "text-", ".sock"
	transferTimeout            = 10 * time.Second
	pruneInterval              = 5 * time.Second
	// forbiddenReply cannot be a text, which is always a JSON object.
	forbiddenReply = "forbidden"
)

// listSockets returns one socket for each service that shares stateDir.
func listSockets(stateDir string) (paths []string) {
	entries, _ := os.ReadDir(stateDir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), socketPrefix) && strings.HasSuffix(entry.Name(), socketSuffix) {
			paths = append(paths, filepath.Join(stateDir, entry.Name()))
		}
	}
	return paths
}

// Start serves the cache until stop is called. A client sends a proposal hash and
// closes its side of the connection; the reply is the text, or is empty.
func (c *Cache) Start(ctx context.Context, store *approval.Store) (stop func(), err error) {
	stateDir, release := unixsocket.ShortenDirectory(store.StateDir)
	for _, path := range listSockets(stateDir) {
		_ = unixsocket.RemoveStale(ctx, path) // fails for a socket in use
	}
	mode := fs.FileMode(0o600)
	if unixsocket.SupportsPeerUID {
		mode = 0o666
	}
	path := filepath.Join(stateDir, socketPrefix+rand.Text()[:6]+socketSuffix)
	listener, err := unixsocket.Listen(ctx, path, mode)
	_ = os.Remove(path + ".lock") // no other process uses this name
	if err != nil {
		release()
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() {
		unixsocket.Serve(ctx, listener, func(conn *net.UnixConn) { c.handleConnection(conn, store) }, func(error) {})
	})
	group.Go(func() {
		for ticks := time.Tick(pruneInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				c.prune(store.ListPendingHashes)
			}
		}
	})
	return func() { _ = listener.Close(); cancel(); group.Wait(); release() }, nil
}

func (c *Cache) handleConnection(conn *net.UnixConn, store *approval.Store) {
	_ = conn.SetDeadline(time.Now().Add(transferTimeout))
	hash, err := io.ReadAll(io.LimitReader(conn, 256))
	switch {
	case err != nil:
	case isOperator(conn, store.Path):
		_, _ = conn.Write(c.get(string(hash)))
	default:
		_, _ = io.WriteString(conn, forbiddenReply)
	}
}

// isOperator accepts root, this process's account, and the owner of the approvals
// file or, until that exists, of its directory.
func isOperator(conn *net.UnixConn, approvalsPath string) bool {
	if !unixsocket.SupportsPeerUID {
		return true // the socket's mode admits only this account
	}
	uid, err := unixsocket.GetPeerUID(conn)
	if err != nil {
		return false
	}
	owner, err := unixsocket.GetOwnerUID(approvalsPath)
	if errors.Is(err, fs.ErrNotExist) {
		owner, err = unixsocket.GetOwnerUID(filepath.Dir(approvalsPath))
	}
	return uid == 0 || uid == os.Geteuid() || err == nil && uid == owner
}
