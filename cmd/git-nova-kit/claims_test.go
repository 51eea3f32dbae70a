package main

import (
	"path/filepath"
	"strings"
	"testing"

	"gitnova/hooks"
	"gitnova/internal/jsonutil"
	"gitnova/internal/scripttest"
)

func TestClaimsWorkflowLints(t *testing.T) {
	scripttest.RequireProgram(t, "actionlint")
	dir := newRepository(t)
	scripttest.MustExec(t, dir, "git-nova-kit", "init", "--profile", "specs")
	scripttest.MustExec(t, dir, "actionlint", hooks.ClaimsWorkflowPath)
}

func TestClaimsWorkflowChecksDescriptionAsData(t *testing.T) {
	bash := scripttest.RequireProgram(t, "bash")
	scripttest.RequireProgram(t, "jq")
	dir := newRepository(t)
	scripttest.MustExec(t, dir, "sh", "-c", "git nova-kit init --profile specs && mkdir -p openspec/a/b && echo '**Binds at:** data-at-rest' >openspec/a/b/c.md && git add -A && git commit -qm specs")
	script := shellStep.FindAllStringSubmatch(scripttest.MustReadFile(t, dir, hooks.ClaimsWorkflowPath), -1)[1][1]
	const fabricated = "**Evidence:** `$(touch created):1` - `text`\r\n**Evidence:** `##[error]a:1` - `text`\r\n"
	for _, c := range []struct {
		strict, description string
		expectedCode        int
	}{{"true", "No claims.", 0}, {"true", fabricated, 1}, {"false", fabricated, 0}} {
		runner := t.TempDir()
		scripttest.MustWriteFile(t, filepath.Join(runner, "event"), `{"pull_request":{"body":`+string(jsonutil.Quote(c.description))+"}}")
		output, code := scripttest.Exec(t, dir, "env", "STRICT="+c.strict, "RUNNER_TEMP="+runner, "GITHUB_EVENT_PATH="+filepath.Join(runner, "event"),
			"GITHUB_STEP_SUMMARY="+filepath.Join(runner, "summary"), bash, "-e", "-c", script)
		summary := scripttest.MustReadFile(t, runner, "summary")
		if code != c.expectedCode || strings.Contains(output, "##[") || strings.Contains(output, "## [error]") != (c.description == fabricated) ||
			!strings.Contains(output, "CLAIM OK openspec/a/b/c.md:1") || strings.Contains(summary, "    CLAIM MISSING-FILE -:1 $(touch created):1") != (c.description == fabricated) {
			t.Errorf("%+v: exit code %d\n%s\n%s", c, code, output, summary)
		}
	}
}
