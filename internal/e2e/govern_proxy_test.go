package e2e

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func newClient(url string) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(url), option.WithAPIKey("client-key"), option.WithMaxRetries(0)))
}

func newChatParams(prompt string) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{Model: "ignored", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(prompt)}}
}

func sendChat(t *testing.T, url, prompt string) error {
	reply, err := newClient(url).Chat.Completions.New(t.Context(), newChatParams(prompt))
	if err == nil && reply.Choices[0].Message.Content != "A pear." {
		t.Errorf("the reply is %s", reply.RawJSON())
	}
	return err
}

// streamChat calls afterFirst once the first chunk has arrived.
func streamChat(ctx context.Context, url, prompt string, afterFirst func()) (text string, err error) {
	stream := newClient(url).Chat.Completions.NewStreaming(ctx, newChatParams(prompt))
	defer stream.Close()
	for stream.Next() {
		if text == "" && afterFirst != nil {
			afterFirst()
		}
		text += stream.Current().Choices[0].Delta.Content
	}
	return text, stream.Err()
}

func requireAPIError(t *testing.T, err error, status int, code string) *openai.Error {
	t.Helper()
	failure, ok := errors.AsType[*openai.Error](err)
	if !ok || failure.StatusCode != status || failure.Code != code {
		t.Fatalf("error %v, expected %d %s", err, status, code)
	}
	return failure
}

// requireForbidden expects 403 for both a buffered and a streamed call.
func requireForbidden(t *testing.T, url, prompt, code string) *openai.Error {
	t.Helper()
	failure := requireAPIError(t, sendChat(t, url, prompt), 403, code)
	_, err := streamChat(t.Context(), url, prompt, nil)
	_ = requireAPIError(t, err, 403, code)
	return failure
}

func TestEveryRouteIsGoverned(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	proxy, url := governtest.StartProxy(t, dir, upstream, "--policy policy.json --provider groq"+governtest.SignedLogFlags, "GROQ_API_KEY=host-key", "NOVA_API_KEY=client-key")
	client, key := newClient(url), []string{"X-API-Key", "client-key"}

	reply := scripttest.Must(client.Chat.Completions.New(t.Context(), newChatParams("a secret")))
	governtest.AssertContains(t, reply.RawJSON(), `"usage":{"total_tokens":3}`, `"nova":{"decision":"EXECUTED","ick":{"verdict":"allow"`, `"outcome_receipt_id":"receipt:`, `"receipt_verified":true`)
	if text, err := streamChat(t.Context(), url, "hold a secret", func() { <-upstream.Arrived; upstream.Release <- struct{}{} }); text != "A pear." || err != nil {
		t.Errorf("stream: %q, %v", text, err)
	}
	completion := openai.CompletionNewParams{Model: "m", Prompt: openai.CompletionNewParamsPromptUnion{OfString: openai.String("a secret")}}
	if actual := scripttest.Must(client.Completions.New(t.Context(), completion)); actual.Choices[0].Text != "A pear." || actual.Object != "text_completion" {
		t.Error(actual.RawJSON())
	}
	stream, text := client.Completions.NewStreaming(t.Context(), completion), ""
	for stream.Next() {
		text += stream.Current().Choices[0].Text
	}
	if text != "A pear." || stream.Err() != nil {
		t.Errorf("completion stream: %q, %v", text, stream.Err())
	}
	governtest.AssertResponse(t, 200, `{"text":"A pear.","decision":"EXECUTED"`, url+"/chat", `{"prompt":"a secret","tenant_id":"t"}`, key...)
	governtest.AssertResponse(t, 200, "nova", url+"/completions", `{"prompt":"a","suffix":"secret"}`, key...)
	if actual := upstream.GetLastCall(); actual.Path != "/v1/completions" || actual.Body != `{"prompt":"a","suffix":"secret","model":"m"}` {
		t.Errorf("%+v", actual)
	}

	const rest = `"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,secret"}},{"type":"text","text":" <\u00e9> "}]}],` +
		`"tools":[{"type":"function","function":{"z":1,"name":"f"}}],"temperature":0.70,"seed":9007199254740993,"x_vendor":null`
	governtest.AssertResponse(t, 200, "A pear.", url+"/chat/completions", `{"model":"other",`+rest+`}`, key...)
	if expected := (governtest.UpstreamCall{Path: "/v1/chat/completions", Authorization: "Bearer host-key", Body: `{` + rest + `,"model":"m"}`}); upstream.GetLastCall() != expected {
		t.Errorf("the upstream received %+v", upstream.GetLastCall())
	}
	if models := scripttest.Must(client.Models.List(t.Context())); len(models.Data) != 1 || models.Data[0].ID != "m" {
		t.Error(models.RawJSON())
	}

	written := proxy.Stop() + scripttest.MustReadFile(t, dir, "log") + scripttest.MustReadFile(t, dir, "anchor")
	if strings.Contains(written, "secret") || strings.Contains(written, "-key") || len(upstream.ListCalls()) != 7 ||
		strings.Count(written, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("A pear.")))) != 7 {
		t.Errorf("%d calls, and:\n%s", len(upstream.ListCalls()), written)
	}
	governtest.AssertContains(t, governtest.MustRun(t, dir, governtest.VerifyCommand), "7 decisions, 7 outcomes, 0 allowed without")
	governtest.AssertLogSchemas(t, dir)
}

func TestDeniedCallIsNotForwarded(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	_, denyingURL := governtest.StartProxy(t, dir, upstream, "--log denied --policy "+filepath.Join(governtest.VectorsDir, "policy-no-reads.json"))
	governtest.AssertContains(t, requireForbidden(t, denyingURL, "a", "KERNEL_DENIED").RawJSON(), `"kernel_receipt":"receipt:`)
	governtest.AssertResponse(t, 403, "KERNEL_DENIED", denyingURL+"/completions", `{"prompt":"a"}`)
	governtest.AssertResponse(t, 403, "KERNEL_DENIED", denyingURL+"/chat", `{"prompt":"a"}`)

	_, url := governtest.StartProxy(t, dir, upstream, "", "NOVA_ICK_POLICY=careful.json", "NOVA_ICK_LOG=log", "NOVA_ICK_APPROVALS=approvals")
	errorBody := requireAPIError(t, sendChat(t, url, "a secret"), 403, "KERNEL_AWAITING_APPROVAL").RawJSON()
	hash := governtest.GetPendingHash(t, dir)
	governtest.AssertContains(t, errorBody, `"proposal_hash":"`+hash, "approve "+hash)
	governtest.AssertExit(t, 1, "pass --yes", dir, "approve --approvals approvals --by ada", hash)
	governtest.AssertExit(t, 1, "not pending", dir, "approve --approvals approvals --by ada --yes", strings.Repeat("0", 64))
	governtest.AssertExit(t, 2, "--approvals is required", dir, "approve --by ada --yes", hash)
	governtest.MustRun(t, dir, "approve --approvals approvals --by ada --yes --uses 2", hash)

	variant := newChatParams("a secret")
	variant.Temperature = openai.Float(2)
	_, err := newClient(url).Chat.Completions.New(t.Context(), variant)
	_ = requireAPIError(t, err, 403, "KERNEL_AWAITING_APPROVAL")
	_ = requireForbidden(t, url, "another", "KERNEL_AWAITING_APPROVAL")
	if len(upstream.ListCalls()) != 0 {
		t.Fatalf("the upstream received %v", upstream.ListCalls())
	}
	governtest.AssertContains(t, scripttest.Must(newClient(url).Chat.Completions.New(t.Context(), newChatParams("a secret"))).RawJSON(), `"approved_by":"ada"`)

	governtest.MustRun(t, dir, "deny --approvals approvals --by ada --yes", hash)
	_ = requireAPIError(t, sendChat(t, url, "a secret"), 403, "KERNEL_DENIED_BY_HUMAN")
	scripttest.MustWriteFile(t, filepath.Join(dir, "approvals.denials"), "{torn")
	_ = requireForbidden(t, url, "a secret", "KERNEL_DENIED_BY_HUMAN")
	governtest.AssertExit(t, 1, "line 1 of approvals.denials is corrupt", dir, "approvals --approvals approvals")
	if len(upstream.ListCalls()) != 1 || strings.Contains(scripttest.MustReadFile(t, dir, ".runtime/ick-state/pending.jsonl"), "secret") {
		t.Errorf("the upstream received %v", upstream.ListCalls())
	}
}

func TestProxyFailsClosedOnEditedLog(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	_, url := governtest.StartProxy(t, dir, upstream, "--policy policy.json"+governtest.SignedLogFlags)
	replaceInLog := func(from, to string) {
		scripttest.MustWriteFile(t, filepath.Join(dir, "log"), strings.Replace(scripttest.MustReadFile(t, dir, "log"), from, to, 1))
	}
	editDuringCall := func() {
		<-upstream.Arrived
		replaceInLog("SAFE_READ", "SAFE_REED")
		upstream.Release <- struct{}{}
	}
	go editDuringCall()
	failure := requireAPIError(t, sendChat(t, url, "hold"), 500, "KERNEL_OUTCOME_NOT_RECORDED")
	governtest.AssertContains(t, requireForbidden(t, url, "a", "KERNEL_UNAVAILABLE").RawJSON(), `"kernel_receipt":null`)
	if strings.Contains(string(failure.DumpResponse(true)), "pear") || len(upstream.ListCalls()) != 1 {
		t.Errorf("%d calls; %s", len(upstream.ListCalls()), failure.DumpResponse(true))
	}

	replaceInLog("SAFE_REED", "SAFE_READ")
	_, err := streamChat(t.Context(), url, "hold", editDuringCall)
	governtest.AssertContains(t, fmt.Sprint(err), "KERNEL_OUTCOME_NOT_RECORDED")
}

func TestUpstreamFailuresAreRecorded(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	proxy, url := governtest.StartProxy(t, dir, upstream, "--policy policy.json"+governtest.SignedLogFlags, "NOVA_EXTERNAL_API_KEY=host-key")
	rateLimitError := requireAPIError(t, sendChat(t, url, "status 429"), 429, "EXTERNAL_REQUEST_FAILED")
	if rateLimitError.Response.Header.Get("Retry-After") != "7" || !strings.HasSuffix(rateLimitError.Message, "no pears for Bearer ***") {
		t.Error(rateLimitError)
	}
	for prompt, status := range map[string]int{"status 500": 500, "status 401": 401, "status 307": 500} {
		_ = requireAPIError(t, sendChat(t, url, prompt), status, "EXTERNAL_REQUEST_FAILED")
	}
	_ = requireAPIError(t, sendChat(t, url, "nothing"), 500, "PROVIDER_EMPTY_RESPONSE")
	_, err := streamChat(t.Context(), url, "status 500", nil)
	_ = requireAPIError(t, err, 500, "EXTERNAL_REQUEST_FAILED")
	for _, prompt := range []string{"cut", "end early"} {
		_, err := streamChat(t.Context(), url, prompt, nil)
		governtest.AssertContains(t, fmt.Sprint(err), "EXTERNAL_REQUEST_FAILED")
	}
	raw := governtest.AssertResponse(t, 200, `"finish_reason":"error"`, url+"/chat/completions", `{"stream":true,"messages":[{"content":"cut"}]}`)
	governtest.AssertContains(t, raw, `"nova":{`, "}\n\ndata: [DONE]\n\n")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _ = streamChat(ctx, url, "stall", cancel)
	if output := proxy.Stop(); strings.Contains(output, "pears") || len(upstream.ListCalls()) != 10 {
		t.Errorf("%d calls, and:\n%s", len(upstream.ListCalls()), output)
	}

	_, url = governtest.StartProxy(t, dir, upstream, "--policy policy.json --timeout 0.1"+governtest.SignedLogFlags)
	governtest.AssertContains(t, requireAPIError(t, sendChat(t, url, "stall"), 500, "EXTERNAL_REQUEST_FAILED").Message, "sent nothing for 100ms")
	_, raw, _ = governtest.SendRequest(t, url+"/chat/completions", `{"stream":true,"messages":[{"content":"stall"}]}`)
	governtest.AssertContains(t, raw, "sent nothing for 100ms") // in the stream or, on a slow machine, as the whole response
	governtest.AssertContains(t, governtest.MustRun(t, dir, governtest.VerifyCommand), "12 decisions, 12 outcomes")
	if strings.Contains(scripttest.MustReadFile(t, dir, "log"), "completed") {
		t.Error("a failure was recorded as completed")
	}
}
