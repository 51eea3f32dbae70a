package formattest

import (
	"testing"

	"gitnova/internal/scripttest"
)

func TestAmIsGatedAndRevertIsReported(t *testing.T) { runScript(t, "am-revert", "") }

func TestHookManagers(t *testing.T) {
	for _, program := range []string{"husky", "lefthook", "pre-commit"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			scripttest.RequireProgram(t, program)
			if testing.Short() {
				t.Skip("hook managers are slow to start")
			}
			runScript(t, program, "")
		})
	}
}

func TestHookManagerConfigFormats(t *testing.T) {
	const preCommitHook = `{repo: local, hooks: [{id: a, name: a, entry: touch ../first, language: system}]}`
	for _, test := range []struct{ manager, file, text string }{
		{"lefthook", "lefthook.toml", `pre-commit = {commands = {a = {run = "touch ../first"}}}`},
		{"lefthook", ".lefthook.jsonc", `/* Hooks */ {"pre-commit": {"commands": {"a": {"run": "touch ../first"}}}}`},
		{"pre-commit", ".pre-commit-config.yaml", "repos: [" + preCommitHook + "]"},
	} {
		t.Run(test.file, func(t *testing.T) {
			t.Parallel()
			scripttest.RequireProgram(t, test.manager)
			if testing.Short() {
				t.Skip("hook managers are slow to start")
			}
			runScript(t, "manager-format", "manager="+test.manager+" file="+test.file+" text='"+test.text+"'")
		})
	}
}

func TestHookManagerAdoptedAfterInit(t *testing.T) {
	scripttest.RequireProgram(t, "husky")
	scripttest.RequireProgram(t, "lefthook")
	runScript(t, "manager-adopted", "")
}

func TestTrackedHooksDirectory(t *testing.T) { runScript(t, "tracked-hooks", "") }

func TestTrackedHooksUpgrade(t *testing.T) { runScript(t, "tracked-upgrade", "") }

const configHooksProbe = `git help --config | grep -q '^hook\..*\.command'`

func TestSharedHooksDirectory(t *testing.T) {
	if _, exitCode := scripttest.Exec(t, t.TempDir(), "sh", "-c", configHooksProbe); exitCode == 0 {
		t.Skip("this git has hook.<name> settings, which TestConfigHooks covers")
	}
	runScript(t, "shared-hooks", "")
}

func TestConfigHooks(t *testing.T) {
	requireGitFeature(t, configHooksProbe)
	runScript(t, "config-hooks", "")
}

func TestDoctorChecksTheActualRepository(t *testing.T) { runScript(t, "doctor", "") }
