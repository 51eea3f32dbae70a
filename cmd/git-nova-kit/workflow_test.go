package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gitnova/hooks"
	"gitnova/internal/scripttest"
)

func TestWorkflowLints(t *testing.T) {
	scripttest.RequireProgram(t, "actionlint")
	dir := newRepository(t)
	scripttest.MustExec(t, dir, "git-nova-kit", "init", "--tool-source", `/srv/it's "odd": #\ é@v1`)
	scripttest.MustExec(t, dir, "actionlint", hooks.WorkflowPath)
}

func TestRepairKeepsTrackedWorkflowSource(t *testing.T) {
	dir := newRepository(t)
	const settings = "[links]\r\n\texclude = drafts\r\n"
	scripttest.MustWriteFile(t, filepath.Join(dir, ".novaconfig"), settings)
	scripttest.MustExec(t, dir, "sh", "-c", "git nova-kit init --ci --tool-source /srv/nova@v1 && git add -A && git commit -qm kit")
	bumped := hooks.Workflow("/srv/nova", "v2")
	scripttest.MustWriteFile(t, filepath.Join(dir, hooks.WorkflowPath), bumped+"junk\n")
	scripttest.MustExec(t, dir, "git-nova-kit", "doctor", "--fix")
	if actual := scripttest.MustReadFile(t, dir, hooks.WorkflowPath); actual != bumped {
		t.Errorf("a repair gave:\n%s", actual)
	}
	scripttest.MustExec(t, dir, "git-nova-kit", "uninstall")
	if actual := scripttest.MustReadFile(t, dir, ".novaconfig"); actual != settings {
		t.Errorf("uninstall left %q", actual)
	}
}

var shellStep = regexp.MustCompile(`run: \|\n((?: {10}.*\n)+)`)

func TestWorkflowStepsOnAShallowClone(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the tool")
	}
	bash := scripttest.RequireProgram(t, "bash")
	source, origin, runner := newRepository(t), newRepository(t), t.TempDir()
	scripttest.MustExec(t, source, "git", "--work-tree", scripttest.Root(), "add", "go.mod", "go.sum", "cmd/git-nova-check", "gitcheck", "hooks", "internal")
	scripttest.MustExec(t, source, "sh", "-c", "git commit -qm source && git tag v1")
	commit := func(change string) string {
		return scripttest.MustExec(t, origin, "sh", "-c", "{ "+change+"; } >/dev/null && git add -A && git commit -qm change --no-verify && git rev-parse HEAD")
	}
	first := commit("echo '# Home' >README.md")
	kit := commit("git nova-kit init --tool-source 'file://" + source + "@v1'")
	broken := commit("echo '[gone](gone.md)' >old.md")
	harmless := commit("echo more >>README.md")
	loosened := commit("echo '[nocode] enabled = false' >>.novaconfig && echo x >x.py")

	workflow := scripttest.MustReadFile(t, origin, hooks.WorkflowPath)
	steps := shellStep.FindAllStringSubmatch(workflow, -1)
	url, rev, _ := hooks.WorkflowSource(workflow)
	for name, value := range map[string]string{"NOVA_URL": url, "NOVA_REV": rev, "RUNNER_TEMP": runner, "GITHUB_PATH": filepath.Join(runner, "path")} {
		t.Setenv(name, value)
	}
	scripttest.MustExec(t, runner, "bash", "-e", "-c", steps[0][1])
	// Only the tool that the workflow built is on PATH.
	path := "PATH=" + strings.TrimSpace(scripttest.MustReadFile(t, runner, "path")) + ":" + filepath.Dir(scripttest.RequireProgram(t, "git"))

	noBase := strings.Repeat("0", 40)
	for _, c := range []struct{ name, base, head, finding string }{
		{"the change that adds the workflow", first, kit, ""},
		{"a first push", noBase, harmless, "::error file=old.md"},
		{"new breakage", kit, broken, "::error file=old.md"},
		{"old breakage", broken, harmless, ""},
		{"a change that switches off its own gate", harmless, loosened, "::error file=x.py"},
	} {
		clone := newRepository(t)
		scripttest.MustExec(t, clone, "sh", "-c", `git remote add origin "file://$0" && git fetch -q --depth 1 origin $1 && git checkout -q $1`, origin, c.head)
		output, code := scripttest.Exec(t, clone, "env", path, "BASE="+c.base, bash, "-e", "-c", steps[1][1])
		if (code == 0) != (c.finding == "") || !strings.Contains(output, c.finding) {
			t.Errorf("%s: exit code %d\n%s", c.name, code, output)
		}
	}
}
