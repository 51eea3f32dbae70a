package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func TestResponsesAPI(t *testing.T) {
	t.Parallel()
	const (
		item     = `{"type":"message","id":"m1","status":"completed","role":"assistant","content":[{"type":"output_text","text":"A pear.","annotations":[]}]}`
		response = `{"id":"r1","object":"response","status":"completed","error":null,"output":[` + item + `]}`
		failed   = `{"id":"r1","object":"response","status":"failed","error":{"code":"server_error","message":"no pears"},"output":[]}`
		delta    = "event: response.output_text.delta\ndata: " + `{"type":"response.output_text.delta","delta":"A pear."}` + "\n\n" +
			"event: response.output_item.done\ndata: " + `{"type":"response.output_item.done","item":` + item + "}\n\n"
	)
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	_, url := governtest.StartProxy(t, dir, upstream, "--policy policy.json"+governtest.SignedLogFlags)
	client := newClient(url)
	params := responses.ResponseNewParams{Model: "other", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("a secret")}}
	readStream := func(events string) (text, lastEvent string, err error) {
		upstream.EnqueueReply(200, events)
		stream := client.Responses.NewStreaming(t.Context(), params)
		defer stream.Close()
		for stream.Next() {
			text, lastEvent = text+stream.Current().Delta, stream.Current().RawJSON()
		}
		return text, lastEvent, stream.Err()
	}

	upstream.EnqueueReply(200, response)
	reply := scripttest.Must(client.Responses.New(t.Context(), params))
	if call := upstream.GetLastCall(); reply.OutputText() != "A pear." || call.Path != "/v1/responses" || call.Body != `{"input":"a secret","model":"m"}` {
		t.Errorf("reply %s to %+v", reply.RawJSON(), call)
	}
	text, lastEvent, err := readStream(delta + "data: " + `{"type":"response.completed","response":` + response + "}\n\n")
	if text != "A pear." || err != nil {
		t.Errorf("stream: %q, %v", text, err)
	}
	governtest.AssertContains(t, lastEvent, `"type":"response.completed"`, `"outcome_receipt_id":"receipt:`)

	upstream.EnqueueReply(200, failed)
	_, err = client.Responses.New(t.Context(), params)
	_ = requireAPIError(t, err, 500, "server_error")
	for ending, expected := range map[string]string{
		"": "ended early",
		"data: " + `{"type":"response.failed","response":` + failed + "}\n\n":       "server_error",
		"data: " + `{"type":"error","code":"rate_limit_exceeded","message":"slow"}`: "rate_limit_exceeded",
	} {
		_, _, err := readStream(delta + ending)
		governtest.AssertContains(t, fmt.Sprint(err), expected)
	}
	params.Tools = []responses.ToolUnionParam{{OfWebSearch: &responses.WebSearchToolParam{Type: "web_search"}}}
	_, err = client.Responses.New(t.Context(), params)
	_ = requireAPIError(t, err, 403, "KERNEL_AWAITING_APPROVAL")

	log := scripttest.MustReadFile(t, dir, "log")
	if strings.Count(log, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("A pear.")))) != 2 || strings.Count(log, `"failed"`) != 4 || strings.Contains(log, "secret") {
		t.Error(log)
	}
}
