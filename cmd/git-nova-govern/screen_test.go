package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func TestScreenAccessControl(t *testing.T) {
	t.Parallel()
	s := governtest.NewScreenFixture(t)
	governtest.AssertExit(t, 2, "not a loopback address", s.Dir, "screen --approvals approvals --host 0.0.0.0 --port 0")
	auth := []string{"Authorization", "Bearer " + s.Token}
	body := func(rest string) string {
		return `{"proposal_hash":"` + governtest.GetPendingHash(t, s.Dir) + `"` + rest + "}"
	}
	validBody := body("")
	for route, body := range map[string]string{"/api/state": "", "/api/approve": validBody, "/api/deny": validBody, "/api/check-published": "{}"} {
		governtest.AssertResponse(t, 401, "error", s.Origin+route, body)
		governtest.AssertResponse(t, 401, "error", s.Origin+route, body, "Authorization", "Bearer x"+s.Token)
		for _, foreign := range [][]string{{"Host", "rebound.example"}, {"Host", "localhost:1"}, {"Origin", "http://page.example"}, {"Origin", "null"}} {
			governtest.AssertResponse(t, 403, "error", s.Origin+route, body, append(foreign, auth...)...)
		}
	}
	for _, rest := range []string{`,"uses":0`, `,"uses":101`, `,"expires_in":59`, `,"expires_in":86401`, `,"approved_by":"<b>"`, `,"use":1`} {
		governtest.AssertResponse(t, 400, "error", s.Origin+"/api/approve", body(rest), auth...)
	}
	governtest.AssertResponse(t, 400, "200 characters", s.Origin+"/api/deny", body(`,"reason":"`+strings.Repeat("x", 201)+`"`), auth...)
	governtest.AssertResponse(t, 413, "limit", s.Origin+"/api/deny", body(strings.Repeat(" ", 4096)), auth...)
	governtest.AssertResponse(t, 404, "not pending", s.Origin+"/api/approve", `{"proposal_hash":"sha3-256:0"}`, auth...)
	governtest.AssertContains(t, governtest.MustRun(t, s.Dir, "approvals --approvals approvals --json"), `"approved":[],"denied":[]`)

	_, page, first := governtest.SendRequest(t, s.Origin, "")
	_, _, second := governtest.SendRequest(t, s.Origin, "")
	policy := first.Get("Content-Security-Policy")
	governtest.AssertContains(t, policy, "default-src 'none'", "frame-ancestors 'none'", "script-src 'nonce-"+regexp.MustCompile(`<script nonce="(\w+)"`).FindStringSubmatch(page)[1])
	if policy == second.Get("Content-Security-Policy") || strings.Contains(page, s.Token) || first.Get("Access-Control-Allow-Origin") != "" {
		t.Error("the nonce repeats, or the response exposes the token or allows CORS")
	}
}

func TestScreenReportsProblems(t *testing.T) {
	t.Parallel()
	s := governtest.NewScreenFixture(t)
	auth := []string{"Authorization", "Bearer " + s.Token}
	assertState := func(parts ...string) {
		t.Helper()
		for deadline := time.Now().Add(governtest.Timeout); ; time.Sleep(50 * time.Millisecond) { // the log is checked in the background
			_, state, _ := governtest.SendRequest(t, s.Origin+"/api/state", "", auth...)
			if !strings.Contains(state, "changed since") && !strings.Contains(state, `"checking"`) || time.Now().After(deadline) {
				governtest.AssertContains(t, state, parts...)
				return
			}
		}
	}
	assertState("log verified", "signatures verified", "no publication is recorded", "proxy is up")
	log, anchor := scripttest.MustReadFile(t, s.Dir, "log"), scripttest.MustReadFile(t, s.Dir, "anchor")
	governtest.AssertChat(t, 403, "KERNEL_AWAITING_APPROVAL", s.ProxyURL, "b")
	governtest.MustRun(t, s.Dir, governtest.PublishCommand)
	governtest.AssertChat(t, 403, "KERNEL_AWAITING_APPROVAL", s.ProxyURL, "c")
	assertState("anchor published ", "1 entry not yet published")
	governtest.AssertResponse(t, 200, "log matches the published anchor", s.Origin+"/api/check-published", "{}", auth...)
	governtest.AssertExit(t, 2, "", s.Dir, strings.Replace(governtest.PublishCommand, "anchors.git", "gone.git", 1))
	s.Proxy.Stop()
	assertState("anchor publishing failing (1 in a row)", "proxy is down")

	scripttest.MustWriteFile(t, filepath.Join(s.Dir, "log"), log)
	assertState("LOG FAILS ITS CHECK", "receipts were deleted")
	scripttest.MustWriteFile(t, filepath.Join(s.Dir, "anchor"), anchor)
	governtest.AssertExit(t, 1, "INTEGRITY", s.Dir, governtest.PublishCommand)
	assertState("ANCHOR PUBLISH REFUSED (possible tampering)", "a rollback?")
	governtest.AssertResponse(t, 200, "LOG FAILS THE CHECK AGAINST THE PUBLISHED ANCHOR", s.Origin+"/api/check-published", "{}", auth...)

	// A signed entry does not authenticate the unsigned entries before it.
	scripttest.MustWriteFile(t, filepath.Join(s.Dir, "log"), "")
	scripttest.MustWriteFile(t, filepath.Join(s.Dir, "anchor"), "")
	governtest.MustRun(t, s.Dir, "evaluate --proposal read.json --policy policy.json --log log --anchor anchor")
	assertState("LOG FAILS ITS CHECK", "no signed entry", `"level":"bad","headline":"NOT AUTHENTICATED: no signatures"`)
	governtest.MustRun(t, s.Dir, "evaluate --proposal read.json --policy policy.json"+governtest.SignedLogFlags)
	assertState(`"level":"warning","headline":"signatures verified","details":["1 verified, 1 unsigned"`)
}
