package proxy

import (
	"encoding/json/jsontext"
	"slices"

	"gitnova/internal/jsonutil"
)

// chatEvents forwards the chunks of a chat or a text completion.
type chatEvents struct {
	*relay
	// first is the first chunk. finished is set once a chunk has a finish_reason.
	first    jsonutil.Object
	finished bool
}

func (e *chatEvents) forwardEvent(raw, data []byte) (done bool, failure *Error) {
	chunk, failure := e.Upstream.parseReply(data)
	if failure != nil {
		return true, failure
	}
	e.output.addChoices(chunk.choices)
	e.finished = e.finished || slices.ContainsFunc(chunk.choices, func(c choice) bool { return c.FinishReason != nil && *c.FinishReason != "" })
	switch out := chunk.convertForClient(e.request); {
	case e.first == nil:
		e.first, _ = parseObject(out.Encode()) // copied because the data buffer is reused
		raw = formatDataEvent(out.With("nova", encode(e.buildProvenance())).Encode())
	case e.request.asCompletion:
		raw = formatDataEvent(out.Encode())
	}
	return false, e.send(raw)
}

func (e *chatEvents) checkEnd(hasDoneMarker bool) *Error {
	switch {
	case !hasDoneMarker && !e.finished:
		return newEarlyEndError()
	case e.first == nil:
		return newEmptyReplyError()
	}
	return nil
}

func (e *chatEvents) sendEnd(failure *Error) {
	if failure != nil {
		chunk := jsonutil.Object{}.
			With("choices", jsontext.Value(`[{"index":0,"delta":{},"text":"","finish_reason":"error"}]`)).
			With("error", failure.encode())
		for _, name := range []string{"id", "object", "created", "model"} {
			if value := getMember(e.first, name); value != nil {
				chunk = chunk.With(name, value)
			}
		}
		_ = e.send(formatDataEvent(chunk.Encode()))
	}
	_ = e.send(formatDataEvent([]byte(doneMarker)))
}
