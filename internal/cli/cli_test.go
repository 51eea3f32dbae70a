package cli

import (
	"errors"
	"strings"
	"testing"
	"time"

	"gitnova/internal/event"
)

func newTestTool() *Command {
	return &Command{Name: "nova-x", Summary: "a tool", Verbs: []*Command{{
		Name: "open", Summary: "a verb", ExitZeroIsPermission: true, Examples: []string{"git nova-x open"},
		Setup: func(f *Flags) func(*Call) error {
			box := f.String("box", "", "the `file` to read")
			f.Int("at", 0, "the slot")
			return func(c *Call) error {
				if err := errors.Join(c.RequireFlags("box", "at"), c.RequireAtLeast("at", 1)); err != nil {
					return err
				}
				c.Out.Emit(event.New("X FAIL").Str("box", *box))
				return ErrCheckFailed
			}
		},
	}}}
}

func TestRun(t *testing.T) {
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"open --box b --at 1", 1, "", "X FAIL box=b\n"},
		{"open --box b --at 1 --json", 1, `{"event":"X FAIL","box":"b"}`, ""},
		{"open", 2, "", "nova-x open: --at is required; refusing to guess\n  the slot\nnova-x open: --box is required; refusing to guess\n  the file to read\n"},
		{"open --at 0", 2, "", "  the file to read\nnova-x open: --at requires an integer of at least 1\n"},
		{"open --box b --at 1 --box b", 1, "", "X FAIL box=b\n"},
		{"open --box a --at 1 --box=b", 2, "", "nova-x open: --box is given twice, and takes one value; run"},
		{"open extra", 2, "", `unexpected argument "extra"; run: nova-x help`},
		{"open --nope", 2, "", "unknown flag: --nope; run: nova-x help"},
		{"open -box b", 2, "", "-box takes two dashes: --box; run"},
		{"open -at=1", 2, "", "-at takes two dashes: --at; run"},
		{"open -help", 2, "", "-help takes two dashes: --help; run"},
		{"open -x", 2, "", "unknown shorthand flag"},
		{"open --at 4k", 2, "", `--at requires an integer, not "4k"; run`},
		{"opne --box b", 2, "", `unknown verb "opne" (did you mean open?)`},
		{"", 2, "", "nova-x: no verb given"},
		{"open -h", 2, "examples:\n  nova-x open\n", ""},
		{"opne -h", 2, "verbs:", ""},
		{"help open", 0, "--box file", ""},
		{"help open", 0, "      --json       print one JSON object a line, all on stdout\n", ""},
		{"-h", 0, "usage: nova-x VERB", ""},
		{"--version", 0, "nova-x devel ", ""},
		{"completion bash", 2, "", `unknown verb "completion"`},
		{"__complete op", 2, "open\ta verb\n:4\n", "for shell completion"},
		{"__complete help op", 2, "open\ta verb\n:4\n", "for shell completion"},
		{"__complete help --format z", 2, "zsh\n:4\n", "for shell completion"},
		{"--json __completeNoDesc op", 2, "for shell completion", "directive"},
		{"help --format man", 0, ".TP\n\\fB\\&\\-\\-box\\fR \\fI\\&file\\fR\n", ""},
		{"help --format csh", 2, "", `--format requires man, bash, zsh or fish, not "csh"`},
		{"version now", 2, "", "unexpected argument"},
	} {
		var stdout, stderr strings.Builder
		code := run(t.Context(), newTestTool(), "nova-x", strings.Fields(c.args), nil, &stdout, &stderr)
		if code != c.code || !matchesOutput(stdout.String(), c.stdout) || !matchesOutput(stderr.String(), c.stderr) {
			t.Errorf("%q: exit %d\nstdout: %s\nstderr: %s", c.args, code, &stdout, &stderr)
		}
	}
}

// matchesOutput reports whether actual contains expected, or both are empty.
func matchesOutput(actual, expected string) bool {
	return strings.Contains(actual, expected) && (expected != "" || actual == "")
}

func TestEnvironmentDefaultsAndEmptyFlags(t *testing.T) {
	for _, c := range []struct{ args, first, second, expected string }{
		{"", "", "", "X OK timeout=1s\n"},
		{"", "", "5m", "X OK timeout=5m0s\n"},
		{"", "2.5", "5m", "X OK timeout=2.5s\n"},
		{"--timeout 3 --reason=", "invalid", "", "X OK timeout=3s\n"},
		{"", "0", "5m", `$NOVA_FIRST: invalid argument "0"`},
		{"--log=", "", "", "--log is empty"},
	} {
		t.Setenv("NOVA_FIRST", c.first)
		t.Setenv("NOVA_SECOND", c.second)
		tool := RejectEmptyFlags([]string{"reason"}, &Command{Name: "nova-x", Setup: func(flags *Flags) func(*Call) error {
			var timeout time.Duration
			SecondsVar(flags, &timeout, "timeout", time.Second, "")
			BindEnvironment(flags, "timeout", "NOVA_FIRST", "NOVA_SECOND")
			flags.String("log", "", "")
			flags.String("reason", "", "")
			return func(call *Call) error {
				call.Out.Emit(event.New("X OK").Duration("timeout", timeout))
				return nil
			}
		}})[0]
		var output strings.Builder
		if run(t.Context(), tool, "nova-x", strings.Fields(c.args), nil, &output, &output); !strings.Contains(output.String(), c.expected) {
			t.Errorf("%+v: output is %q", c, &output)
		}
	}
}
