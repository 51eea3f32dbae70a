package proxy

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gitnova/internal/jsonutil"
)

// readResponsesInput reads a request to the Responses API.
func (r *request) readResponsesInput() error {
	r.path = "responses"
	if isEnabled(getMember(r.body, "background")) {
		return errors.New("background is not supported: the proxy must see the outcome of each call")
	}
	if getMember(r.body, "prompt") != nil { // its tools are stored on the host
		r.hostedTools = append(r.hostedTools, "stored prompt")
	}
	input := getMember(r.body, "input")
	if input.Kind() == '"' {
		r.countPrompts(input)
		return nil
	}
	var items []struct {
		Type    string           `json:"type"`
		Content jsontext.Value   `json:"content"`
		Tools   []toolDefinition `json:"tools"`
	}
	if input != nil && json.Unmarshal(input, &items, lenient, json.MatchCaseInsensitiveNames(true)) != nil {
		return errors.New("input must be a string or an array of objects")
	}
	r.summary.Messages = len(items)
	for _, item := range items {
		r.summary.Chars += utf8.RuneCountInString(strings.Join(extractTextParts(item.Content), ""))
		if r.addTools(item.Tools); item.Type == "mcp_approval_response" {
			r.hostedTools = append(r.hostedTools, "mcp")
		}
	}
	return nil
}

// finishResponse checks the status of a final response object. It hashes the
// output unless a stream's events have already delivered it.
func (c *call) finishResponse(response jsonutil.Object, isOutputHashed bool) *Error {
	if errorValue := getMember(response, "error"); errorValue != nil {
		return c.Upstream.newReportedError(errorValue)
	}
	// "incomplete" means a token limit or a content filter, as a finish_reason does.
	if status := string(jsonutil.Unquote(response.Get("status"))); !slices.Contains([]string{"", "completed", "incomplete"}, status) {
		return newUpstreamError(fmt.Errorf("the upstream's response has the status %.20q", status))
	}
	var items []jsontext.Value
	if isOutputHashed {
		return nil
	} else if json.Unmarshal(getMember(response, "output"), &items, lenient) != nil {
		return newEmptyReplyError()
	}
	for index, item := range items {
		c.output.addOutputItem(index, item)
	}
	return nil
}

// responseEvents forwards the events of the Responses API, and withholds the final
// one until the outcome is logged.
type responseEvents struct {
	*relay
	itemCount, eventCount int
	// final is the terminal event, and finalFailure the failure that it reports.
	final        jsonutil.Object
	finalFailure *Error
}

func (e *responseEvents) forwardEvent(raw, data []byte) (done bool, failure *Error) {
	event, err := parseObject(data)
	if err != nil {
		return true, newUpstreamError(errors.New("the upstream's stream has an event that is not a JSON object"))
	}
	switch string(jsonutil.Unquote(event.Get("type"))) {
	case "response.completed", "response.incomplete", "response.failed":
		e.final, _ = parseObject(slices.Clone(data))
		response, _ := parseObject(e.final.Get("response"))
		e.finalFailure = e.finishResponse(response, e.itemCount > 0)
		return true, e.finalFailure
	case "error", "":
		errorValue := getMember(event, "error")
		if errorValue == nil {
			errorValue = event.Without("type").Encode()
		}
		return true, e.Upstream.newReportedError(errorValue)
	case "response.output_item.done":
		e.output.addOutputItem(e.itemCount, event.Get("item"))
		e.itemCount++
	}
	e.eventCount++
	return false, e.send(raw)
}

func (e *responseEvents) checkEnd(bool) *Error {
	if e.final == nil {
		return newEarlyEndError()
	}
	return nil
}

func (e *responseEvents) sendEnd(failure *Error) {
	event := e.final
	response, _ := parseObject(event.Get("response"))
	if event == nil || failure != e.finalFailure {
		event = jsonutil.Object{}.With("type", encode("response.failed")).With("sequence_number", encode(e.eventCount))
		response = jsonutil.Object{}.With("object", encode("response")).With("status", encode("failed"))
	}
	if failure != nil { // SDKs raise the top-level error, and Codex reads the response's
		event, response = event.With("error", failure.encode()), response.With("error", failure.encode())
	}
	event = event.With("response", response.With("nova", encode(e.buildProvenance())).Encode())
	_ = e.send(slices.Concat([]byte("event: "), jsonutil.Unquote(event.Get("type")), []byte("\n"), formatDataEvent(event.Encode())))
}
