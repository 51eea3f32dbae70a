package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

// bashCompletionPath is the file that testdata/tab.bash loads.
const bashCompletionPath = "/usr/share/bash-completion/bash_completion"

func testCompletion(t *testing.T) {
	type completionCase struct{ typed, added string }
	cases := []completionCase{
		{"git nova-bus quicks", "tart"},
		{"git -C . nova-bus send --sub", "ject"},
		{"git nova-self-t", "alk"},
		{"nova-bus quicks", "tart"},
		{"git-nova-bus help quicks", "tart"},
		{"nova-fuse lift quar", "antine"},
		{"git nova-kit init --profile rem", "ote"},
		{"git nova-kit init --guard=anc", "hor"},
		{"git nova-fuse check --box zeb", "ra.json"},
		{"git nova-fuse check --box=zeb", "ra.json"},
		{"nova-self-talk zeb", "ra.json"},
		{"git nova-bus names zeb", ""},
	}
	for _, tool := range listTools(t) {
		cases = append(cases, completionCase{"git " + tool + " help --form", "at"})
	}
	t.Setenv("XDG_DATA_DIRS", os.ExpandEnv("$PREFIX/share:/usr/share"))
	dir := t.TempDir()
	scripttest.MustExec(t, dir, "touch", "zebra.json")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := os.Stat(bashCompletionPath); shell == "bash" && err != nil {
				scripttest.SkipMissing(t, "bash-completion")
			}
			args := []string{filepath.Join(scripttest.Root(), "internal", "install", "testdata", "tab."+shell)}
			for _, c := range cases {
				args = append(args, c.typed)
			}
			output := scripttest.MustExec(t, dir, scripttest.RequireProgram(t, shell), args...)
			lines := strings.Split(output, "\n")
			if len(lines) != len(cases) {
				t.Fatalf("expected a line for each case:\n%s", output)
			}
			for i, c := range cases {
				if actual := strings.TrimSpace(lines[i]); actual != "="+c.typed+c.added {
					t.Errorf("%s<TAB> gave %q", c.typed, actual)
				}
			}
		})
	}
}
