package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

const doneMarker = "[DONE]"

// A relay forwards the upstream's server-sent events to the client.
type relay struct {
	*call
	client http.ResponseWriter
	// started is set once the response header has been sent.
	started bool
}

// An eventFormat is the stream protocol of one API.
type eventFormat interface {
	forwardEvent(raw, data []byte) (done bool, failure *Error)
	// checkEnd fails if the stream ended before the reply was complete.
	checkEnd(hasDoneMarker bool) *Error
	// sendEnd sends the last event, which tells the client that the outcome is logged.
	sendEnd(failure *Error)
}

// stream makes a streaming call. If responded is false, nothing was sent and the
// caller must send failure. Otherwise any failure was sent as the last event.
func (c *call) stream(ctx context.Context, client http.ResponseWriter) (failure *Error, responded bool) {
	r := &relay{call: c, client: client}
	var format eventFormat = &chatEvents{relay: r}
	if c.request.summary.Route == routeResponses {
		format = &responseEvents{relay: r}
	}
	if failure = c.recordOutcome(ctx, r.run(ctx, format)); r.started {
		format.sendEnd(failure)
	}
	return failure, r.started
}

func (r *relay) run(ctx context.Context, format eventFormat) *Error {
	body, failure := r.Upstream.send(ctx, r.request)
	if failure != nil {
		return failure
	}
	defer body.close()
	if strings.HasPrefix(body.response.Header.Get("Content-Type"), "application/json") {
		return newUpstreamError(errors.New("the upstream responded with JSON; expected an event stream"))
	}
	r.client.Header().Set("Content-Type", "text/event-stream")
	r.client.Header().Set("Cache-Control", "no-cache")
	r.started = true
	if failure := r.send(nil); failure != nil {
		return failure
	}
	var done, hasDoneMarker bool
	err := readEvents(body, func(raw, data []byte) bool {
		switch string(data) {
		case doneMarker:
			done, hasDoneMarker = true, true
		case "": // a comment that keeps the connection alive
			failure = r.send(raw)
		default:
			done, failure = format.forwardEvent(raw, data)
		}
		return !done && failure == nil
	})
	switch {
	case failure != nil:
		return failure
	case err != nil:
		return newUpstreamError(fmt.Errorf("the upstream's stream was interrupted: %w", err))
	}
	return format.checkEnd(hasDoneMarker)
}

func formatDataEvent(data []byte) []byte {
	return slices.Concat([]byte("data: "), bytes.ReplaceAll(data, []byte("\n"), nil), []byte("\n\n"))
}

func (r *relay) send(text []byte) *Error {
	control := http.NewResponseController(r.client)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	_, err := r.client.Write(text)
	if err == nil {
		err = control.Flush()
	}
	if err != nil {
		return newUpstreamError(fmt.Errorf("the client disconnected: %w", err))
	}
	return nil
}

// readEvents calls visit with every event and its data, until visit returns false.
// The last event may lack its blank line.
func readEvents(r io.Reader, visit func(raw, data []byte) bool) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxBodyBytes)
	var raw, data []byte
	for more := true; more; {
		more = lines.Scan()
		line := lines.Bytes()
		if lines.Err() != nil && !more {
			return lines.Err()
		}
		if more && len(line) > 0 {
			if raw = append(append(raw, line...), '\n'); len(raw) > maxBodyBytes {
				return fmt.Errorf("an event is over the limit of %d bytes", maxBodyBytes)
			}
			if value, isData := bytes.CutPrefix(line, []byte("data:")); isData {
				data = append(append(data, value...), '\n')
			}
			continue
		}
		if len(raw) > 0 && !visit(append(raw, '\n'), bytes.TrimSpace(data)) {
			break
		}
		raw, data = raw[:0], data[:0]
	}
	return nil
}
