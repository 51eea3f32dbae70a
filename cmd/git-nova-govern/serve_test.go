//go:build linux

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

const serveCommand = "serve --socket sock --policy careful.json --approvals approvals" + governtest.SignedLogFlags

func callSigner(dir, request string) string {
	conn := scripttest.Must(net.Dial("unix", filepath.Join(dir, "sock")))
	defer conn.Close()
	_, _ = fmt.Fprintln(conn, strings.ReplaceAll(request, "\n", ""))
	return scripttest.Must(bufio.NewReader(conn).ReadString('\n'))
}

func TestSigner(t *testing.T) {
	t.Parallel()
	dir := governtest.NewWorkspace(t)
	signer := governtest.StartService(t, governtest.NewCommand(dir, serveCommand))
	signer.WaitForLine("^SERVE READY")
	if mode := scripttest.Must(os.Stat(filepath.Join(dir, "sock"))).Mode().Perm(); mode != 0o660 {
		t.Errorf("the socket's mode is %o", mode)
	}
	governtest.AssertExit(t, 2, "another process is listening", dir, serveCommand)
	governtest.AssertExit(t, 2, "is not a socket", dir, strings.Replace(serveCommand, " sock ", " policy.json ", 1))
	governtest.AssertExit(t, 2, "--allow-uid is empty", dir, serveCommand+" --allow-uid", "")
	governtest.AssertContains(t, callSigner(dir, `{"op":"info"}`), `{"ok":true,"result":{"policy_id":"careful-v1"}}`)
	governtest.AssertContains(t, callSigner(dir, `{"op":"sign"}`), `{"ok":false,"error":"unknown op`)
	governtest.AssertContains(t, callSigner(dir, `{"op":"info","op":"info"}`), "duplicate key")
	governtest.AssertContains(t, callSigner(dir, strings.Repeat(" ", 1<<20)), "over the limit")

	evaluate := func(target, id string) string {
		proposal := strings.NewReplacer("orchard-v1", "careful-v1", `"orchard"`, strconv.Quote(target)).Replace(scripttest.MustReadFile(t, dir, "write.json"))
		if id == "" {
			return callSigner(dir, `{"op":"evaluate","proposal":`+proposal+"}")
		}
		return callSigner(dir, fmt.Sprintf(`{"op":"evaluate","approval_ids":[%q],"proposal":{"approval_id":%[1]q,%s}`, id, proposal[1:]))
	}
	governtest.AssertContains(t, evaluate("bed", ""), "await_human_approval")
	governtest.AssertContains(t, evaluate("bed", "invented"), `"ok":false`)
	id := regexp.MustCompile(`approval-\S+`).FindString(governtest.MustRun(t, dir, "approve --approvals approvals --by ada --yes", governtest.GetPendingHash(t, dir)))
	governtest.AssertContains(t, evaluate("lawn", id), `"ok":false`)
	allowed := evaluate("bed", id)
	governtest.AssertContains(t, allowed, `"ALLOWED"`)
	outcome := `{"op":"record_outcome","status":"completed","request_sha256":null,"decision_receipt":"` + regexp.MustCompile(`receipt:[^"]+`).FindString(allowed) + `"}`
	governtest.AssertContains(t, callSigner(dir, outcome), `"result":{"outcome":{"receipt_id":"receipt:`)
	governtest.AssertContains(t, callSigner(dir, outcome), `"ok":false`)

	// After a crash the stale socket is replaced, and the approval stays spent.
	signer.Kill()
	signer = governtest.StartService(t, governtest.NewCommand(dir, serveCommand+" --state elsewhere"))
	signer.WaitForLine("^SERVE READY")
	governtest.AssertContains(t, evaluate("bed", id), "used up")
	signer.Stop()
	governtest.AssertContains(t, governtest.MustRun(t, dir, governtest.VerifyCommand), "2 decisions, 1 outcomes")
}

func TestProxyFailsClosedWithoutSigner(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	_, url := governtest.StartProxy(t, dir, upstream, "", "NOVA_ICK_SERVICE=sock")
	governtest.AssertChat(t, 403, "KERNEL_UNAVAILABLE", url, "a")
	governtest.AssertResponse(t, 403, "KERNEL_UNAVAILABLE", url+"/chat/completions", `{"stream":true,"messages":[{"content":"a"}]}`)
	origin := strings.TrimSuffix(url, "/v1")
	governtest.AssertResponse(t, 503, "KERNEL_UNAVAILABLE", origin+"/ready", "")
	var signer *governtest.Service
	for range 2 { // the proxy's idle connection survives no restart
		if signer != nil {
			signer.Kill()
		}
		signer = governtest.StartService(t, governtest.NewCommand(dir, serveCommand))
		signer.WaitForLine("^SERVE READY")
		governtest.AssertResponse(t, 200, `"policy_id":"careful-v1"`, origin+"/node/status", "")
	}
	refusal := governtest.DecodeJSON[struct {
		Error map[string]string `json:"error"`
	}](governtest.AssertResponse(t, 403, "KERNEL_AWAITING_APPROVAL", url+"/chat/completions", `{"messages":[{"role":"user","content":"hold"}]}`)).Error
	governtest.AssertResponse(t, 200, "await_human_approval", origin+"/node/trace/"+refusal["kernel_receipt"], "")
	governtest.AssertContains(t, scripttest.MustExec(t, t.TempDir(), "sh", "-c", refusal["approve_with"]+" --by ada --yes"), "TEXT VERIFIED part=user\n| hold\n", "APPROVE OK")
	go func() {
		<-upstream.Arrived
		signer.Kill()
		upstream.Release <- struct{}{}
	}()
	governtest.AssertChat(t, 500, "KERNEL_OUTCOME_NOT_RECORDED", url, "hold")
	if len(upstream.ListCalls()) != 1 {
		t.Errorf("the upstream received %v", upstream.ListCalls())
	}
}

func runAs(name string, cmd *exec.Cmd) *exec.Cmd {
	account := scripttest.Must(user.Lookup(name))
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{
		Uid: uint32(scripttest.Must(strconv.Atoi(account.Uid))), Gid: uint32(scripttest.Must(strconv.Atoi(account.Gid))),
	}}
	return cmd
}

func TestTwoAccounts(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can act as two other accounts")
	}
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	scripttest.MustExec(t, dir, "sh", "-c", `cp "$(command -v git-nova-govern)" . && chmod 755 . .. git-nova-govern && chmod 644 *.json && chown -R daemon .`)
	newCommandAs := func(name, commandLine string) *exec.Cmd {
		cmd := runAs(name, governtest.NewCommand(dir, commandLine))
		cmd.Path = filepath.Join(dir, governtest.Program)
		return cmd
	}
	governtest.StartService(t, newCommandAs("daemon", "serve --socket sock --socket-mode 666 --allow-uid nobody --policy policy.json"+governtest.SignedLogFlags)).WaitForLine("^SERVE READY")
	chat := "chat fruit --service sock --model m --upstream " + upstream.URL
	governtest.AssertContains(t, string(scripttest.Must(newCommandAs("nobody", chat).Output())), "A pear.")
	output, _ := newCommandAs("bin", chat).CombinedOutput()
	governtest.AssertContains(t, string(output), "may not use this signer")
	governtest.AssertContains(t, governtest.MustRun(t, dir, governtest.VerifyCommand), "2 verified")
	for _, attempt := range []string{"cat key", "echo >>log", "echo >>anchor", "echo >>policy.json", "echo >>approvals"} {
		shell := runAs("nobody", exec.Command("sh", "-c", attempt))
		shell.Dir = dir
		output, _ := shell.CombinedOutput()
		governtest.AssertContains(t, string(output), "Permission denied")
	}

	checkTextAccess(t, dir, upstream, newCommandAs)

	const audit = "audit --policy policy.json --approvals approvals --log log --anchor anchor --sign-key key --user "
	governtest.AssertExit(t, 0, "AUDIT OK user=nobody safe=6 exposed=0 unchecked=pending,uses", dir, audit+"nobody")
	governtest.AssertExit(t, 1, "exposed=6", dir, audit+"daemon")
	governtest.AssertExit(t, 2, "does not exist", dir, strings.Replace(audit, " log ", " typo/log ", 1)+"nobody")
	for _, c := range []struct{ change, undo, expected string }{
		{"chmod 644 key", "chmod 600 key", "file=key path=key: nobody can read it"},
		{"chmod 666 log", "chmod 644 log", "file=log path=log: nobody can write it"},
		{"chown nobody anchor; chmod 444 anchor", "chown daemon anchor", "file=anchor path=anchor: nobody owns"},
		{"chmod 1777 .", "chmod 755 .", "file=approvals path=approvals: nobody can replace it"},
		{"mkdir -m 777 open; mv policy.json open; ln -s open/policy.json .", "true", "file=policy path=policy.json: nobody can replace it"},
	} {
		scripttest.MustExec(t, dir, "sh", "-c", c.change)
		governtest.AssertExit(t, 1, c.expected, dir, audit+"nobody")
		scripttest.MustExec(t, dir, "sh", "-c", c.undo)
	}
}

// checkTextAccess checks that the signer shows a request's text to the owner of the approvals file alone.
func checkTextAccess(t *testing.T, dir string, upstream *governtest.Upstream, newCommandAs func(name, commandLine string) *exec.Cmd) {
	files := " --approvals operator/approvals --state " + strings.Repeat("s", 120) // longer than a socket address
	scripttest.MustExec(t, dir, "install", "-d", "-o", "bin", "operator")
	governtest.StartService(t, newCommandAs("daemon", "serve --socket sock2 --socket-mode 666 --policy careful.json --log log2"+files)).WaitForLine("^SERVE READY")
	refusal, _ := newCommandAs("nobody", "chat quince --service sock2 --model m --upstream "+upstream.URL).CombinedOutput()
	hash := regexp.MustCompile(` hash=(sha3-256:\w+)`).FindStringSubmatch(string(refusal))[1]
	for name, expected := range map[string]string{"nobody": "TEXT UNAVAILABLE: only the owner", "bin": "| quince"} {
		output, _ := newCommandAs(name, "approve --by ada "+hash+files).CombinedOutput()
		governtest.AssertContains(t, string(output), expected)
	}
}

// systemd-analyze and crontab validate the deployment files, whose commands then
// run with their paths moved into a temporary directory.
func TestDeployment(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	deployDir := filepath.Join(scripttest.Root(), "docs/govern/deploy")
	pathReplacer := strings.NewReplacer("/usr/local/bin/"+governtest.Program, scripttest.Must(exec.LookPath(governtest.Program)), "/etc/nova-govern", dir, "/var/lib/nova-govern", dir,
		"/var/lib/nova-anchor", dir, "/run/nova-govern", dir, ":8080", ":0", "-uid nova-proxy", "-uid nobody", "\\\n", "")
	units := []string{"./nova-govern-signer.service", "./nova-govern-proxy.service", "./nova-govern-anchor.service"}
	for _, unit := range units {
		scripttest.MustWriteFile(t, filepath.Join(dir, unit), pathReplacer.Replace(scripttest.MustReadFile(t, deployDir, unit)))
	}
	if output := scripttest.MustExec(t, dir, scripttest.RequireProgram(t, "systemd-analyze"), append([]string{"verify"}, units...)...); strings.Contains(output, "nova-govern") {
		t.Error(output)
	}
	scripttest.MustExec(t, dir, scripttest.RequireProgram(t, "crontab"), "-n", filepath.Join(deployDir, "nova-govern-anchor.crontab"))

	scripttest.MustExec(t, dir, "sh", "-c", "mv key signing.priv; mv key.pub trusted.keys; git init -q --bare anchors.git; echo NOVA_ANCHOR_REPO=anchors.git >anchor.env")
	run := func(unit string) *governtest.Service {
		commandLine := regexp.MustCompile(`(?m)^ExecStart=\S+ (.*)`).FindStringSubmatch(scripttest.MustReadFile(t, dir, unit))[1]
		return governtest.StartService(t, governtest.NewCommand(dir, commandLine, "NOVA_EXTERNAL_URL="+upstream.URL, "NOVA_EXTERNAL_MODEL=m", "NOVA_ANCHOR_REPO=anchors.git"))
	}
	run(units[0]).WaitForLine("^SERVE READY")
	url := run(units[1]).WaitForLine(`url=(\S+)`)
	governtest.AssertChat(t, 200, "A pear.", url, "a")
	run(units[2]).WaitForLine("^PUBLISH OK records=2 ")
	governtest.AssertChat(t, 200, "A pear.", url, "b")
	_, line, _ := strings.Cut(pathReplacer.Replace(scripttest.MustReadFile(t, deployDir, "nova-govern-anchor.crontab")), "* * * * ")
	scripttest.MustExec(t, dir, "sh", "-c", line)
	governtest.AssertContains(t, scripttest.MustReadFile(t, dir, "status.json"), `"published_records":4`)
}

func TestWatchRetriesAfterFailures(t *testing.T) {
	t.Parallel()
	dir := governtest.NewWorkspace(t)
	const evaluate = "evaluate --proposal read.json --policy policy.json" + governtest.SignedLogFlags
	governtest.MustRun(t, dir, evaluate)
	watch := governtest.StartService(t, governtest.NewCommand(dir, "anchor watch --log log --anchor anchor --repo anchors.git --cache cache --status-file status --interval 0.02 --max-backoff 0.06"))
	watch.WaitForLine("^PUBLISH FAIL failures=2 retry=40ms")
	watch.WaitForLine("^PUBLISH FAIL failures=3 retry=60ms")
	scripttest.MustExec(t, dir, "sh", "-c", "git init -q --bare new.git && mv new.git anchors.git")
	watch.WaitForLine("^PUBLISH OK records=1 ")
	governtest.MustRun(t, dir, evaluate)
	watch.WaitForLine("^PUBLISH OK records=2 new=1")
	scripttest.MustWriteFile(t, filepath.Join(dir, "anchor"), "")
	watch.WaitForLine("^PUBLISH REFUSED .*INTEGRITY REFUSAL")
	governtest.AssertContains(t, watch.Stop(), "WATCH STOPPED")
	governtest.AssertContains(t, scripttest.MustReadFile(t, dir, "status"), `"published_records":2`, `"integrity_failure":true`)
}

// script(1) runs each command on a pseudo-terminal.
func TestTerminalPromptAndProgress(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	runOnTerminal := func(input, commandLine string) string {
		output, _ := scripttest.Exec(t, dir, "sh", "-c", `echo "$1" | "$2" -qec "$3" /dev/null`, "sh", input, scripttest.RequireProgram(t, "script"), governtest.Program+" "+commandLine)
		return output
	}
	governtest.AssertExit(t, 1, "AWAITING", dir, "chat fruit --policy careful.json --log log --approvals approvals --model m --upstream "+upstream.URL)
	approve := "approve --approvals approvals --by ada " + governtest.GetPendingHash(t, dir)
	governtest.AssertContains(t, runOnTerminal("y", approve), "target=external:m", "Type yes to approve", "not confirmed")
	governtest.AssertContains(t, runOnTerminal("yes", approve), "APPROVE OK")

	// The log is a FIFO that gets its content only after the progress line has appeared.
	output, _ := scripttest.Exec(t, dir, "sh", "-c", `mkfifo fifo
		TERM=xterm "$1" -qfec "$2 verify-log --log fifo" typescript </dev/null &
		{ for _ in $(seq 600); do grep -qs verifying typescript && break; sleep 0.1; done; cat "$3"; } >fifo
		wait`, "sh", scripttest.RequireProgram(t, "script"), governtest.Program, scripttest.Must(filepath.Abs(filepath.Join(governtest.VectorsDir, "receipts.jsonl"))))
	governtest.AssertContains(t, output, "verifying: ", "log verified")
}

func TestSignerRefundsRejectedCallsUpToLimit(t *testing.T) {
	t.Parallel()
	dir, upstream := governtest.NewWorkspace(t), governtest.NewUpstream(t)
	governtest.StartService(t, governtest.NewCommand(dir, serveCommand)).WaitForLine("^SERVE READY")
	proxy, url := governtest.StartProxy(t, dir, upstream, "", "NOVA_ICK_SERVICE=sock")
	approveAndReject := func(rejectionCount int) {
		governtest.AssertChat(t, 403, "AWAITING", url, "a")
		governtest.MustRun(t, dir, "approve --approvals approvals --by ada --yes", governtest.GetPendingHash(t, dir))
		for index := range rejectionCount {
			upstream.EnqueueReply(429, `{"error":{"code":"rate_limit_exceeded"}}`)
			status, body, header := governtest.SendRequest(t, url+"/chat/completions", `{"messages":[{"role":"user","content":"a"}]}`)
			isConsumed := index == approval.MaxRefunds
			if status != 429 || (header.Get("X-Should-Retry") == "false") != isConsumed || strings.Contains(body, "consumed one use") != isConsumed {
				t.Fatalf("rejected call %d got status %d, headers %v and body %s", index, status, header, body)
			}
		}
	}
	approveAndReject(approval.MaxRefunds + 1)
	proxy.WaitForLine("limit of 10 refunds")
	approveAndReject(1)
	governtest.AssertChat(t, 200, "A pear.", url, "a")
	governtest.AssertChat(t, 403, "AWAITING", url, "a")
	history := governtest.MustRun(t, dir, "history --approvals approvals --log log")
	if !regexp.MustCompile(`calls=1 .* refunds=10\b.*\n.* calls=1 .* refunds=1\b`).MatchString(history) {
		t.Errorf("history is %q; expected 10 refunds for the first approval and 1 for the second", history)
	}
}
