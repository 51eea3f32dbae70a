package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func TestNodeRoutes(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	_, url := governtest.StartProxy(t, dir, upstream, "--policy policy.json"+governtest.SignedLogFlags, "NOVA_API_KEY=k")
	nodeURL := strings.TrimSuffix(url, "v1") + "node/"
	assertRoute := func(status int, text, route, body string) string {
		t.Helper()
		governtest.AssertResponse(t, 401, "UNAUTHORIZED", nodeURL+route, body)
		return governtest.AssertResponse(t, status, text, nodeURL+route, body, "X-API-Key", "k")
	}
	const submission = `{"task_id":"t","payload":{"prompt":"a","max_tokens":5}}`
	traceID := regexp.MustCompile(`receipt:[^"]+`).FindString(assertRoute(200, `"result":{"output":"A pear.","completion_id":"c1"}`, "submit", submission))
	governtest.AssertContains(t, upstream.GetLastCall().Body, `{"max_tokens":5,"messages":[{"role":"user","content":"a"}],"model":"m"}`)
	assertRoute(200, `"receipt_count":2`, "status", "")
	assertRoute(200, `"decision_receipt_id":"`+traceID, "trace/"+traceID, "")
	assertRoute(404, "NOT_FOUND", "trace/unknown", "")
	assertRoute(409, "REQUEST_MISMATCH", "replay/"+traceID, `{"payload":{"prompt":"b"}}`)
	assertRoute(200, `"deterministic":true`, "replay/"+traceID, submission)
	upstream.EnqueueReply(200, `{"choices":[{"message":{"content":"A fig."}}]}`)
	assertRoute(200, `"deterministic":false`, "replay/"+traceID, submission)

	upstream.EnqueueReply(200, `{"choices":[{"message":{"content":"`+"```go\\nnew\\n```"+`"}}]}`)
	assertRoute(200, `-old\n+new\n`, "tool", `{"intent":"code","instruction":"a","current_code":"old\n","file_path":"f.go"}`)
	assertRoute(200, `"glue_code":"A pear."`, "tool", `{"intent":"wire","goal":"a","components":["x"],"model":"other"}`)
	assertRoute(200, `"analysis":"A pear."`, "tool", `{"intent":"explain","patch":"a"}`)
	assertRoute(400, "unknown-tool-intent", "tool", `{"intent":"deploy"}`)
	governtest.AssertContains(t, governtest.MustRun(t, dir, governtest.VerifyCommand), "6 decisions, 6 outcomes")
}

func TestConfigFile(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	const chat = "chat --policy policy.json --log log "
	configPath := filepath.Join(dir, "config.json")
	scripttest.MustWriteFile(t, configPath, fmt.Sprintf("\ufeff{\"provider\":\"ollama\",\r\n\"ollama_url\":%q,\"ollama_model\":\"file\",\"timeout\":90}", upstream.URL))
	for flags, expectedModel := range map[string]string{"": "file", "--model flag": "flag"} {
		scripttest.Must(governtest.NewCommand(dir, chat+"a "+flags, "NOVA_CONFIG=config.json", "NOVA_PROVIDER=groq", "NOVA_OLLAMA_MODEL=variable").Output())
		governtest.AssertContains(t, fmt.Sprint(upstream.GetLastCall()), "/v1/chat/completions", `"model":"`+expectedModel)
	}
	governtest.AssertExit(t, 2, "missing.json", dir, chat+"a --config missing.json")
	cases := map[string]string{
		"{": "config.json", `{"model_name":"m"}`: "model_name", `{"provider":"local"}`: "PROVIDER_UNSUPPORTED",
		fmt.Sprintf(`{"external_url":%q,"external_model":"m","timeout":0.05}`, upstream.URL): "sent nothing for 50ms",
	}
	if runtime.GOOS != "windows" {
		cases[`{"external_api_key":"k"}`] = "chmod 600"
	}
	for config, expected := range cases {
		scripttest.MustWriteFile(t, configPath, config)
		if err := os.Chmod(configPath, 0o644); err != nil {
			t.Fatal(err)
		}
		governtest.AssertExit(t, 2, expected, dir, chat+"stall --config config.json")
	}
}
