package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitnova/internal/scripttest"
)

// A rawClient writes JSON-RPC messages itself, to control their order.
type rawClient struct {
	t       *testing.T
	process *exec.Cmd
	input   io.WriteCloser
	output  *os.File
	reader  *bufio.Reader
}

func startRawClient(t *testing.T, directory string) *rawClient {
	t.Helper()
	readEnd, writeEnd, err := os.Pipe()
	scripttest.RequireNoError(t, err)
	c := &rawClient{t: t, process: exec.CommandContext(t.Context(), "git-nova-mcp"), output: readEnd, reader: bufio.NewReader(readEnd)}
	c.process.Dir, c.process.Stdout = directory, writeEnd
	c.input = scripttest.Must(c.process.StdinPipe())
	scripttest.RequireNoError(t, c.process.Start())
	_ = writeEnd.Close()
	t.Cleanup(func() { _ = readEnd.Close() })
	c.writeMessages(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	c.readMessage()
	return c
}

func (c *rawClient) writeMessages(messages ...string) {
	_, err := io.WriteString(c.input, strings.Join(messages, "\n")+"\n")
	scripttest.RequireNoError(c.t, err)
}

func (c *rawClient) readMessage() string { return scripttest.Must(c.reader.ReadString('\n')) }

func (c *rawClient) waitForExit() {
	_ = c.input.Close()
	_ = c.process.Wait() // a failed write exits 2
}

const (
	inboxRequest      = `{"jsonrpc":"2.0","id":"read","method":"tools/call","params":{"name":"read_inbox"}}`
	inboxCancellation = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"read"}}`
	pingRequest       = `{"jsonrpc":"2.0","id":"ping","method":"ping"}`
)

func (c *rawClient) waitForPing() {
	c.writeMessages(pingRequest)
	for message := ""; !strings.Contains(message, `"ping"`); {
		message = c.readMessage()
	}
}

func TestUnreceivedListingConsumesNothing(t *testing.T) {
	adaDirectory, boDirectory := createProject(t)
	ada, bo := startClient(t, adaDirectory, currentProtocol), startClient(t, boDirectory, currentProtocol)
	for name, loseListing := range map[string]func(*rawClient){
		"cancelled at once": func(c *rawClient) {
			c.writeMessages(inboxRequest, inboxCancellation)
			c.waitForPing()
		},
		"cancellation crosses the response": func(c *rawClient) {
			c.writeMessages(inboxRequest)
			c.readMessage()
			c.writeMessages(inboxCancellation)
			c.waitForPing()
		},
		"output closed before the request": func(c *rawClient) {
			_ = c.output.Close()
			c.writeMessages(inboxRequest)
			_ = c.process.Wait()
		},
		"output closed within the response": func(c *rawClient) {
			c.writeMessages(inboxRequest)
			scripttest.Must(c.output.Read(make([]byte, 1)))
			_ = c.output.Close()
		},
	} {
		if name == "output closed within the response" && runtime.GOOS != "linux" {
			continue // only Linux reports the unread bytes of a pipe
		}
		for _, isFYI := range []bool{false, true} {
			subject := fmt.Sprint(name, " ", isFYI)
			ada.assertSuccess("send_note", arguments{"to": []string{"Bo"}, "subject": subject, "body": "text", "fyi": isFYI}, "SEND OK")
			raw := startRawClient(t, boDirectory)
			loseListing(raw)
			raw.waitForExit()
			bo.assertSuccess("read_inbox", nil, subject)
			bo.assertSuccess("read_inbox", nil, "^INBOX OK")
		}
	}
}

func TestWaitReportsProgressAndEndsWithANote(t *testing.T) {
	for _, version := range []string{legacyProtocol, currentProtocol} {
		adaDirectory, boDirectory := createProject(t)
		ada, bo := startClient(t, adaDirectory, version), startClient(t, boDirectory, version)
		startWait := func(ctx context.Context, token string) <-chan *mcp.CallToolResult {
			params, results := &mcp.CallToolParams{Name: "read_inbox", Arguments: arguments{"wait_seconds": 600}}, make(chan *mcp.CallToolResult, 1)
			params.SetProgressToken(token)
			go func() {
				result, _ := bo.CallTool(ctx, params) // nil after a cancellation
				results <- result
			}()
			for progress := range bo.progress {
				if progress.ProgressToken == token && progress.Total == 600 {
					break
				}
			}
			return results
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancelled := startWait(ctx, "cancelled")
		cancel()
		<-cancelled

		results := startWait(t.Context(), "completed")
		bo.assertSuccess("read_inbox", nil, "^INBOX OK") // a running wait blocks no other call
		id := ada.sendNote("Bo", "gate", "text")
		if result := <-results; result == nil || !strings.Contains(result.Content[0].(*mcp.TextContent).Text, id) {
			t.Errorf("%s: the wait returned %+v, expected note %s", version, result, id)
		}
		bo.assertSuccess("read_inbox", arguments{"wait_seconds": 1}, "^INBOX OK carrying=1")
	}
}

func TestCancellationAfterLaterReadsRestoresAnFYINote(t *testing.T) {
	adaDirectory, boDirectory := createProject(t)
	ada, bo, raw := startClient(t, adaDirectory, currentProtocol), startClient(t, boDirectory, currentProtocol), startRawClient(t, boDirectory)
	ada.assertSuccess("send_note", arguments{"to": []string{"Bo"}, "subject": "bulletin", "body": "text", "fyi": true}, "SEND OK")
	raw.writeMessages(inboxRequest)
	raw.readMessage()
	ada.sendNote("Bo", "later", "text")
	raw.writeMessages(strings.Replace(inboxRequest, `"read"`, `"later"`, 1))
	raw.readMessage()
	raw.writeMessages(inboxCancellation)
	raw.waitForPing()
	raw.waitForExit()
	bo.assertSuccess("read_inbox", nil, "bulletin")
	bo.assertSuccess("read_inbox", nil, "^INBOX OK")
}
