package main

import (
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

// setUpPreCommitFramework returns a repository in which pre-commit runs one hook of
// .pre-commit-hooks.yaml. The hook's language is "system", to avoid rebuilding the tools.
func setUpPreCommitFramework(t *testing.T, hook string) string {
	t.Helper()
	scripttest.RequireProgram(t, "pre-commit")
	if testing.Short() {
		t.Skip("pre-commit is slow to start")
	}
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	source, dir := newRepository(t), newRepository(t)
	scripttest.MustWriteFile(t, filepath.Join(source, ".pre-commit-hooks.yaml"), strings.ReplaceAll(scripttest.MustReadFile(t, scripttest.Root(), ".pre-commit-hooks.yaml"), "golang", "system"))
	rev := scripttest.MustExec(t, source, "sh", "-c", "git add -A && git commit -qm hooks && git rev-parse HEAD")
	scripttest.MustWriteFile(t, filepath.Join(dir, ".pre-commit-config.yaml"), "repos: [{repo: '"+source+"', rev: '"+rev+"', hooks: [{id: "+hook+"}]}]\n")
	scripttest.MustExec(t, dir, "pre-commit", "install")
	return dir
}

func assertCommitPasses(t *testing.T, dir, script string) {
	t.Helper()
	if actual := scripttest.MustExec(t, dir, "sh", "-c", script); !strings.Contains(actual, "Passed") {
		t.Errorf("the framework did not run:\n%s", actual)
	}
}

func assertCommitFails(t *testing.T, dir, script, finding string) {
	t.Helper()
	if actual, code := scripttest.Exec(t, dir, "sh", "-c", script); code == 0 || !strings.Contains(actual, finding) {
		t.Errorf("expected %q, got exit code %d:\n%s", finding, code, actual)
	}
}

func TestFrameworkRunsTheGate(t *testing.T) {
	dir := setUpPreCommitFramework(t, "nova-check")
	scripttest.MustWriteFile(t, filepath.Join(dir, "a.md"), "[b](b.md)\n")
	scripttest.MustWriteFile(t, filepath.Join(dir, "b.md"), "b\n")
	// The kit's hook runs before the framework's. A second "pre-commit install" renames
	// the kit's hook and calls it, so the two would call each other in a loop.
	assertCommitPasses(t, dir, "git nova-kit init && pre-commit install && git nova-kit init && git add -A && git commit -qm good")
	assertCommitFails(t, dir, "pre-commit install && git nova-kit uninstall && test ! -e .git/hooks/pre-commit.legacy && git rm -q b.md && git commit -qm bad",
		"LINKS FAIL a.md:1")
	// A finding of HEAD fails a run on a clean checkout, as in CI, but not a later commit.
	assertCommitFails(t, dir, "git commit -qm bad --no-verify && pre-commit run --all-files", "LINKS FAIL a.md:1")
	assertCommitPasses(t, dir, "git commit -q --allow-empty -m empty")
}

func TestFrameworkChecksABus(t *testing.T) {
	dir := setUpPreCommitFramework(t, "nova-bus")
	scripttest.MustWriteFile(t, filepath.Join(dir, "participants.json"), `{"participants":[{"name":"Ada","lane":"from-ada","git_name":"Ada","git_email":"ada@example.com"}]}`)
	assertCommitPasses(t, dir, "git add -A && git commit -qm good")
	assertCommitFails(t, dir, "mkdir from-ada && echo 'No header.' >from-ada/bad.md && git add -A && git commit -qm bad", "from-ada/bad.md")
}
