package main

import (
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

const approveCommand = "approve --approvals approvals --by ada --yes"

func TestHostedToolsMustSatisfyPolicyAsReadAndWrite(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	for rule, expected := range map[string]string{
		`"denied_effects":["write"]`: "KERNEL_DENIED", `"denied_effects":["read"]`: "KERNEL_DENIED",
		`"effects_requiring_approval":["read"]`: "AWAITING", `"risks_requiring_approval":["high"]`: "AWAITING",
	} {
		scripttest.MustWriteFile(t, filepath.Join(dir, "rule.json"), `{"version":"infinity.policy.v1","policy_id":"p",`+rule+"}")
		proxy, url := governtest.StartProxy(t, dir, upstream, "--policy rule.json --log log")
		governtest.AssertResponse(t, 403, expected, url+"/chat/completions", `{"messages":[{}],"tools":[{"type":"code_interpreter"}]}`)
		proxy.Stop()
	}
}

func TestUpstreamErrorsAndApprovalUses(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	_, url := governtest.StartProxy(t, dir, upstream, "--policy careful.json --approvals approvals"+governtest.SignedLogFlags)
	governtest.AssertChat(t, 403, "AWAITING", url, "a")
	governtest.MustRun(t, dir, approveCommand, governtest.GetPendingHash(t, dir))
	for status, fields := range map[int]string{
		429: `"code":"rate_limit_exceeded"`, 402: `"code":402`, 400: `"code":"context_length_exceeded","type":"invalid_request_error","param":"messages"`,
	} {
		upstream.EnqueueReply(status, `{"error":{`+fields+"}}")
		governtest.AssertChat(t, status, fields, url, "a")
	}
	upstream.EnqueueReply(200, `{"choices":[{"message":{"content":"A"},"finish_reason":"error","error":{"code":502}}]}`)
	status, _, header := governtest.SendRequest(t, url+"/chat/completions", `{"messages":[{"role":"user","content":"a"}]}`)
	if status != 500 || header.Get("X-Should-Retry") != "false" || strings.Contains(scripttest.MustReadFile(t, dir, "log"), "completed") {
		t.Errorf("a failed generation got status %d and headers %v, or was logged as completed", status, header)
	}
	governtest.AssertChat(t, 403, "AWAITING", url, "a")

	const history = "history --approvals approvals --log log"
	governtest.AssertExit(t, 0, "calls=1 evidence=logged", dir, history)
	scripttest.MustWriteFile(t, filepath.Join(dir, "approvals"), strings.Replace(scripttest.MustReadFile(t, dir, "approvals"), `"ada"`, `"bo"`, 1))
	governtest.AssertExit(t, 1, "removed=1", dir, history)
	governtest.MustRun(t, dir, governtest.VerifyCommand)
	governtest.AssertLogSchemas(t, dir)
}

func TestApproveVerifiesWhatItShows(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	_, url := governtest.StartProxy(t, dir, upstream, "--policy careful.json --approvals approvals --state state --log log")
	governtest.AssertResponse(t, 403, "AWAITING", url+"/responses", `{"input":"a secret\u001b[2J","instructions":"secret","seed":7,"tools":[{"type":"function","name":"run_shell"}]}`)
	pending := scripttest.MustReadFile(t, dir, "state/pending.jsonl")
	if strings.Contains(pending, "secret") {
		t.Errorf("prompt text is on disk: %s", pending)
	}
	hash := governtest.DecodeJSON[struct {
		Hash string `json:"proposal_hash"`
	}](pending).Hash
	output, _ := governtest.Run(t, dir, "approve --approvals approvals --state state --by ada", hash)
	if governtest.AssertContains(t, output, "HELD: policy careful-v1", "tools=run_shell", "seed", "| a secret"); strings.Contains(output, "\x1b") {
		t.Errorf("a control character is not escaped: %q", output)
	}
	governtest.AssertExit(t, 2, "check --approvals", dir, "approve --approvals typo --state state --by ada --yes", hash)
	scripttest.MustWriteFile(t, filepath.Join(dir, "state/pending.jsonl"), strings.Replace(pending, "external:m", "external:x", 1))
	governtest.AssertExit(t, 1, "does not match the proposal hash", dir, approveCommand+" --state state", hash)
}
