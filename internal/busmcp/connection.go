package busmcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitnova/internal/event"
)

// A cancellation can cross its response, which the client then discards. The last
// maxRevocableCount deliveries can therefore be revoked for revocationWindow.
const (
	revocationWindow  = 10 * time.Second
	maxRevocableCount = 16
)

// A delivery is a state change that must happen only if the client receives a response.
type delivery struct {
	// confirm applies the change, and revoke undoes confirm.
	confirm, revoke func() error
	// release is called once, after confirm or after the response was dropped.
	release func()
}

// A trackedCall is a tools/call request, from its arrival until it can no longer be revoked.
type trackedCall struct {
	id jsonrpc.ID
	// extra identifies the request to its handler, which does not receive id.
	extra       *mcp.RequestExtra
	delivery    *delivery
	isCancelled bool
	confirmedAt time.Time
}

// A connection is the SDK's stdio connection, extended to report whether each
// response reached the client. It is its own mcp.Transport.
type connection struct {
	mcp.Connection
	input  io.Reader
	output *event.Writer
	// inputContext ends when no further request is accepted.
	inputContext context.Context
	endInput     context.CancelFunc

	mu                 sync.Mutex
	running, revocable []*trackedCall
	// deliveryErr is the first error of a confirm or a revoke.
	deliveryErr error
}

func newConnection(input io.Reader, output *event.Writer) *connection {
	c := &connection{input: input, output: output}
	c.inputContext, c.endInput = context.WithCancel(context.Background())
	return c
}

// A flushingWriter sends each message at once.
type flushingWriter struct{ output *event.Writer }

func (w flushingWriter) Write(message []byte) (int, error) {
	count, err := w.output.Write(message)
	return count, errors.Join(err, w.output.Flush())
}

func (flushingWriter) Close() error { return nil }

// Connect implements mcp.Transport.
func (c *connection) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	c.Connection, err = (&mcp.IOTransport{Reader: io.NopCloser(c.input), Writer: flushingWriter{c.output}}).Connect(ctx)
	return c, err
}

// Read implements mcp.Connection. It records each tool call and each cancellation.
func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(c.inputContext)
	if errors.Is(err, context.Canceled) {
		return nil, io.EOF
	}
	request, isRequest := message.(*jsonrpc.Request)
	if err != nil || !isRequest {
		return message, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if request.Method == "tools/call" && request.IsCall() {
		call := &trackedCall{id: request.ID, extra: &mcp.RequestExtra{}}
		request.Extra, c.running = call.extra, append(c.running, call)
	} else if request.Method == "notifications/cancelled" {
		c.cancelCall(request.Params)
	}
	return message, nil
}

// cancelCall requires c.mu. It ignores invalid params, which the SDK reports.
func (c *connection) cancelCall(encodedParams json.RawMessage) {
	var params mcp.CancelledParams
	decodeErr := json.Unmarshal(encodedParams, &params)
	id, idErr := jsonrpc.MakeID(params.RequestID)
	if decodeErr != nil || idErr != nil {
		return
	}
	if call := findCall(c.running, id); call != nil {
		call.isCancelled = true
	} else if call := findCall(c.revocable, id); call != nil && time.Since(call.confirmedAt) < revocationWindow {
		c.recordError(call.delivery.revoke())
	}
}

func findCall(calls []*trackedCall, id jsonrpc.ID) *trackedCall {
	for _, call := range slices.Backward(calls) {
		if call.id == id {
			return call
		}
	}
	return nil
}

func (c *connection) recordError(err error) {
	if c.deliveryErr == nil {
		c.deliveryErr = err
	}
}

// attachDelivery makes pending depend on the response to request, whose handler is running.
func (c *connection) attachDelivery(request *mcp.CallToolRequest, pending *delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if index := slices.IndexFunc(c.running, func(call *trackedCall) bool { return call.extra == request.Extra }); index >= 0 {
		c.running[index].delivery = pending
	} else { // the client reused the id of a running request
		pending.release()
	}
}

// Write implements mcp.Connection. It drops the response to a cancelled call.
func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return c.Connection.Write(ctx, message)
	}
	c.mu.Lock()
	call := findCall(c.running, response.ID)
	isCancelled, hasDelivery := call != nil && call.isCancelled, call != nil && call.delivery != nil
	c.mu.Unlock()

	var err error
	if !isCancelled {
		if err = c.Connection.Write(ctx, message); err == nil && hasDelivery {
			err = c.output.ConfirmDelivery()
		}
	}
	if call != nil {
		c.finishCall(call, err == nil && response.Error == nil)
	}
	return err
}

func (c *connection) finishCall(call *trackedCall, isWritten bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = slices.DeleteFunc(c.running, func(other *trackedCall) bool { return other == call })
	if call.delivery == nil {
		return
	}
	defer call.delivery.release()
	if isWritten && !call.isCancelled {
		c.recordError(call.delivery.confirm())
		call.confirmedAt = time.Now()
		c.revocable = append(slices.Delete(c.revocable, 0, max(0, len(c.revocable)+1-maxRevocableCount)), call)
	}
}

// verifyDeliveries runs after the session. If the client exited with output unread, any
// recent response may be in that output, so it revokes them all.
func (c *connection) verifyDeliveries() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.revocable) > 0 && errors.Is(c.output.ConfirmDelivery(), event.ErrUndelivered) {
		for _, call := range c.revocable {
			if call == c.revocable[len(c.revocable)-1] || time.Since(call.confirmedAt) < revocationWindow {
				c.recordError(call.delivery.revoke())
			}
		}
	}
	return c.deliveryErr
}
