package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func TestProxySurvivesClosedStdout(t *testing.T) {
	t.Parallel()
	cmd := governtest.NewCommand(governtest.NewWorkspace(t), "proxy --listen 127.0.0.1:0 --model m --policy policy.json --log log --upstream "+governtest.NewUpstream(t).URL)
	output := scripttest.Must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	var url string
	scripttest.Must(fmt.Fscanf(output, "PROXY READY url=%s", &url))
	_ = output.Close()
	governtest.AssertChat(t, 500, "PROVIDER_EMPTY_RESPONSE", url, "nothing")
	governtest.AssertChat(t, 200, "A pear.", url, "a")
}

func TestProxyRejectsInvalidConfigurationAndRequests(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	base := "proxy --model m --upstream " + upstream.URL
	governtest.AssertExit(t, 2, "--policy is required", dir, base+" --log log")
	governtest.AssertExit(t, 2, "--upstream is required", dir, "proxy --policy policy.json --log log")
	governtest.AssertExit(t, 2, "PROVIDER_UNSUPPORTED", dir, base+" --policy policy.json --log log --provider local")
	governtest.AssertExit(t, 2, "NVIDIA_API_KEY", dir, base+" --policy policy.json --log log --provider nvidia")
	governtest.AssertExit(t, 2, "cannot be used with --service", dir, base+" --service s --sign-key key")
	governtest.AssertExit(t, 2, "requires an API key", dir, base+" --policy policy.json --log log --listen :0")

	const call = `{"messages":[{"content":"a"}]}`
	_, open := governtest.StartProxy(t, dir, upstream, "--policy policy.json --log log")
	governtest.AssertResponse(t, 401, "UNAUTHORIZED", open+"/chat/completions", call, "Origin", "http://page.example")
	governtest.AssertResponse(t, 401, "UNAUTHORIZED", open+"/chat/completions", call, "Host", "rebound.example")
	for _, route := range []string{"/approve", "/v1/approve", "/api/approve", "/node/gossip"} {
		governtest.AssertResponse(t, 404, "NOT_FOUND", strings.TrimSuffix(open, "/v1")+route, "{}")
	}
	for _, body := range []string{"[]", "{}", `{"messages":[]}`, call + "x", `{"a":1,"a":2,` + call[1:], `{"Model":"x",` + call[1:], `{"stream":"yes",` + call[1:]} {
		governtest.AssertResponse(t, 400, "INVALID_REQUEST", open+"/chat/completions", body)
	}
	governtest.AssertResponse(t, 400, "nested", open+"/chat/completions", strings.Repeat(`{"a":`, 200)+"0"+strings.Repeat("}", 199)+","+call[1:])
	governtest.AssertResponse(t, 413, "over the limit", open+"/chat/completions", strings.Repeat(" ", 32<<20+1))

	scripttest.MustWriteFile(t, filepath.Join(dir, "api-key"), "\ufeffsesame\r\n")
	_, authenticatedURL := governtest.StartProxy(t, dir, upstream, "--policy policy.json --log log --api-key-file api-key")
	governtest.AssertResponse(t, 200, "ok", strings.TrimSuffix(authenticatedURL, "/v1")+"/health", "")
	governtest.AssertResponse(t, 200, `"id":"m"`, authenticatedURL+"/models", "", "Authorization", "Bearer sesame")
	for route, body := range map[string]string{"/models": "", "/chat/completions": call, "/completions": call, "/chat": call, "/other": ""} {
		governtest.AssertResponse(t, 401, "UNAUTHORIZED", authenticatedURL+route, body)
		governtest.AssertResponse(t, 401, "UNAUTHORIZED", authenticatedURL+route, body, "Authorization", "Bearer sesam")
	}
	if len(upstream.ListCalls()) != 0 || scripttest.MustReadFile(t, dir, "log") != "" {
		t.Errorf("the upstream received %v", upstream.ListCalls())
	}
}

func TestEightProcessesRaceForOneUse(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	chat := "chat fruit --policy careful.json --approvals approvals --model m --upstream " + upstream.URL
	governtest.AssertExit(t, 1, "no approvals file is configured", dir, strings.Replace(chat, "--approvals approvals", "--log log", 1))
	governtest.AssertExit(t, 1, "/approvals --state ", dir, chat+" --receipts log")
	governtest.MustRun(t, dir, "approve --approvals approvals --by ada --yes", governtest.GetPendingHash(t, dir))
	var group sync.WaitGroup
	codes := make([]int, 8)
	for i := range codes {
		group.Go(func() { _, codes[i] = governtest.Run(t, dir, chat+" --log log") })
	}
	group.Wait()
	if all := fmt.Sprint(codes); strings.Count(all, "0") != 1 || strings.Count(all, "1") != 7 || len(upstream.ListCalls()) != 1 {
		t.Errorf("exit codes %v, and %d calls", codes, len(upstream.ListCalls()))
	}
	// The log records the use, so an empty state directory does not restore it.
	governtest.AssertExit(t, 1, "KERNEL_AWAITING_APPROVAL", dir, chat+" --log log --state elsewhere")
	governtest.AssertExit(t, 2, "the upstream returned status 500", dir, "chat --policy policy.json --log log --model m --upstream "+upstream.URL, "status 500")
}
