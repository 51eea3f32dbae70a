package e2e

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// A modelStep is one response of a scriptedModel: a call of tool, or text if tool is "".
type modelStep struct {
	// tool is Write, apply_patch, or a tool of the MCP server.
	tool, input string
	// beforeResponse, if set, runs while the harness waits for the response.
	beforeResponse func()
}

// A scriptedModel serves the Anthropic Messages API and the OpenAI Responses API from a queue of steps.
type scriptedModel struct {
	url      string
	lock     sync.Mutex
	steps    []modelStep
	requests []string
}

// scriptMarker is in the user's prompt, and so in every request of the conversation.
const scriptMarker = "run the script"

func startModel(t *testing.T, steps ...modelStep) *scriptedModel {
	t.Helper()
	model := &scriptedModel{steps: steps}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	model.url = server.URL
	return model
}

// takeStep answers a request without tools, such as one for a title, with text.
func (m *scriptedModel) takeStep(request string) (step modelStep, requestCount int) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if strings.Contains(request, scriptMarker) && strings.Contains(request, `"tools":[{`) && !strings.Contains(request, `"json_schema"`) && !strings.Contains(request, "SUGGESTION MODE") {
		if m.requests = append(m.requests, request); len(m.steps) > 0 {
			step, m.steps = m.steps[0], m.steps[1:]
		}
	}
	return step, len(m.requests)
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/messages" && r.URL.Path != "/v1/responses" {
		http.NotFound(w, r)
		return
	}
	request, _ := io.ReadAll(r.Body)
	step, requestCount := m.takeStep(string(request))
	if step.beforeResponse != nil {
		step.beforeResponse()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	emit := func(kind, members string) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, members)
	}
	id := fmt.Sprintf("call_%d", requestCount)
	if r.URL.Path == "/v1/messages" {
		emitMessage(emit, id, step)
	} else {
		emitResponse(emit, id, step)
	}
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func emitMessage(emit func(kind, members string), id string, step modelStep) {
	block, delta, stopReason := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Finished."}`, "end_turn"
	if name := step.tool; name != "" {
		if name != "Write" {
			name = "mcp__nova__" + name
		}
		block, stopReason = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, name), "tool_use"
		delta = `{"type":"input_json_delta","partial_json":` + quoteJSON(step.input) + `}`
	}
	emit("message_start", `,"message":{"id":"msg_`+id+`","type":"message","role":"assistant","model":"mock","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`)
	emit("content_block_start", `,"index":0,"content_block":`+block)
	emit("content_block_delta", `,"index":0,"delta":`+delta)
	emit("content_block_stop", `,"index":0`)
	emit("message_delta", `,"delta":{"stop_reason":"`+stopReason+`"},"usage":{"output_tokens":1}`)
	emit("message_stop", "")
}

func emitResponse(emit func(kind, members string), id string, step modelStep) {
	item := fmt.Sprintf(`{"type":"function_call","namespace":"mcp__nova","name":%q,"call_id":%q,"arguments":%s}`, step.tool, id, quoteJSON(step.input))
	switch step.tool {
	case "":
		item = `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Finished."}]}`
	case "apply_patch":
		item = fmt.Sprintf(`{"type":"custom_tool_call","name":"apply_patch","call_id":%q,"input":%s}`, id, quoteJSON(step.input))
	}
	emit("response.created", `,"response":{"id":"`+id+`"}`)
	emit("response.output_item.done", `,"item":`+item)
	emit("response.completed", `,"response":{"id":"`+id+`"}`)
}

func (m *scriptedModel) countRequests() int {
	m.lock.Lock()
	defer m.lock.Unlock()
	return len(m.requests)
}

// waitForRequest waits for the request with the given index, and checks that it is the first to contain expected.
func (m *scriptedModel) waitForRequest(t *testing.T, index int, expected string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); m.countRequests() <= index; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the model received %d requests, expected another with %q", m.countRequests(), expected)
		}
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	if !strings.Contains(m.requests[index], expected) || index > 0 && strings.Contains(m.requests[index-1], expected) {
		_, rest, _ := strings.Cut(m.requests[index], scriptMarker)
		t.Fatalf("request %d is not the first with %q: %.6000s", index, expected, rest)
	}
}
