package transport

import (
	"bytes"
	"io"
	"path/filepath"
	"testing"
)

// An expiringConnection calls expire when the whole of the last response has arrived.
type expiringConnection struct {
	connection
	expire func()
}

func (c expiringConnection) sendRequest(request []byte, isLast bool) (io.Reader, error) {
	stream, err := c.connection.sendRequest(request, isLast)
	if err != nil || !isLast {
		return stream, err
	}
	response, err := io.ReadAll(stream)
	c.expire()
	return bytes.NewReader(response), err
}

func TestConnectionTimeoutDoesNotDiscardDownloadedPack(t *testing.T) {
	address := filepath.Join(newRoot(t), "bus.git")
	requireNoError(t, pushNewFile(t, newRepo(t), address, "one"))
	remote := openRemote(t, newRepo(t), address, false)
	session, tip, err := dialAndReadTip(t, remote, UploadPack)
	requireNoError(t, err)
	session.conn = expiringConnection{session.conn, session.cancel}
	_, err = session.Fetch(FetchRequest{Ref: mainRef, Tip: tip})
	requireNoError(t, err)
	_, err = remote.repo.ReadCommit(tip)
	requireNoError(t, err)
}
