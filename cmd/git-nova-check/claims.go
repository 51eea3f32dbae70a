package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"gitnova/gitcheck"
	"gitnova/internal/claims"
	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/jsonutil"
	"gitnova/internal/textfile"
)

const maxStdinBytes = 64 << 20

func newClaimsCommand() *cli.Command {
	return &cli.Command{
		Name:    "claims",
		Args:    "[GLOB...|-]",
		Summary: "verify the citations in documents",
		Description: "Checks each line of these forms against the repository:\n\n" +
			"  **Evidence:** `PATH:LINE[@REV]` — `QUOTE`\n" +
			"  **Evidence:** `grep or rg command` → N results\n" +
			"  **Binds at:** `moment`\n\n" +
			`Without arguments, it checks the "docs" of nullius.config.json. "-" reads a document
from stdin. A named file that is untracked or outside the repository is read from the
disk. Searches run in process: a document never starts a program.`,
		Examples: []string{
			"git nova-check claims '**/*.md'",
			"echo '**Evidence:** `grep -r no-such-text .` -> 0 results' | git nova-check claims -",
			"git nova-check claims --fix '**/*.md'",
		},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var options gitcheck.ClaimsOptions
			flags.StringVar(&options.Dir, "dir", "", "run in `DIR`; the default is the current directory")
			flags.StringVar(&options.ConfigFile, "config", "", "read `FILE` instead of nullius.config.json")
			flags.BoolVar(&options.RequireMarkers, "require-markers", false, "fail a document that has no claim")
			flags.BoolVar(&options.Fix, "fix", false, "correct the line number of each quote that has one match; implies --worktree")
			github := flags.Bool("github", false, "also print each finding as a GitHub Actions annotation")
			sources := addSourceFlags(flags)
			return func(c *cli.Call) error {
				if err := errors.Join(c.RequireNonEmpty("dir", "config"), sources.validate(c), c.RequireAtMostOne("github", "json")); err != nil {
					return err
				}
				options.Source, options.Globs = sources.getSource(), slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "-" })
				if len(options.Globs) < len(c.Args) {
					text, err := textfile.ReadRaw(c.Stdin, "stdin", maxStdinBytes)
					if err != nil {
						return err
					}
					options.Texts = map[string][]byte{"-": text}
				}
				report, err := gitcheck.Claims(c.Context, options)
				if err != nil {
					return err
				}
				if *github {
					printAnnotations(c, report.Findings)
				}
				return printClaims(c, report)
			}
		},
	}
}

func printClaims(c *cli.Call, report gitcheck.ClaimsReport) error {
	kindCounts := map[string]int{}
	for _, claim := range report.Claims {
		kindCounts[claim.Kind]++
		if claim.PreviousCitation != "" {
			c.Out.Emit(event.New("CLAIMS FIXED").Arg("path", claim.Path).Attach("line", claim.Line).Str("from", claim.PreviousCitation).Str("to", claim.Citation))
		}
		e := event.New("CLAIM").Arg("verdict", claim.Verdict).Arg("path", claim.Path).Attach("line", claim.Line).Arg("citation", claim.Citation).Truncated()
		if claim.Detail != "" {
			e.Message("detail", claim.Detail).Truncated()
		} else {
			e.Str("detail", "").JSONOnly()
		}
		if e.Str("kind", claim.Kind).JSONOnly().Bool("failed", claim.Failed).JSONOnly(); claim.Failed {
			e.Stderr()
		}
		c.Out.Emit(e)
	}
	hasUnmarkedFinding := false
	for _, finding := range report.Findings {
		if finding.Line == 0 {
			c.Out.Emit(newFindingEvent(finding))
			hasUnmarkedFinding = true
		}
	}
	if !hasUnmarkedFinding {
		for _, path := range report.Unmarked {
			c.Out.Emit(event.New("CLAIMS NOTE").Arg("path", path).Message("note", "the document has no claims"))
		}
	}
	return printSummary(c, "CLAIMS", report.Report, newSummaryEvent("CLAIMS", report.Report).Int("documents", len(report.Documents)).Int("unmarked", len(report.Unmarked)).
		Int("claims", len(report.Claims)).Int("presence", kindCounts["presence"]).Int("search", kindCounts["search"]).Int("failed", len(report.Findings)))
}

func newPlanHookCommand() *cli.Command {
	return &cli.Command{
		Name:    "plan-hook",
		Summary: "verify a plan's citations, as Claude Code's hook for ExitPlanMode",
		Description: `Reads the PreToolUse payload, and checks its plan against the working tree. If a claim
fails, it prints the findings to stderr and exits 2, which returns the plan to the agent.
Otherwise it exits 0, with a warning if it could not run.
NULLIUS_REQUIRE_MARKERS=1 also rejects a plan without claims.`,
		Examples: []string{`echo '{"tool_input":{"plan":"**Evidence:** trust me"}}' | git nova-check plan-hook # exits 2`},
		Setup: func(*cli.Flags) func(*cli.Call) error {
			return func(c *cli.Call) error {
				report, err := checkPlan(c)
				if err != nil {
					// The harness hides the stderr of a hook that exits 0, and shows a systemMessage.
					fmt.Fprintf(c.Out, "%s\n", jsonutil.NewBuilder(nil).String("systemMessage", "git nova-check did not check the plan: "+err.Error()).End())
				}
				if err != nil || report.Passed() {
					return nil //nolint:nilerr // only a finding may block the plan
				}
				printFindings(c, report.Findings, 0)
				c.Out.Emit(event.New("CLAIMS FAIL").Int("failed", len(report.Findings)).Message("note", "read the cited code, correct the plan, and present it again"))
				return cli.ErrCouldNotRun // exit code 2 blocks the tool call
			}
		},
	}
}

func checkPlan(c *cli.Call) (gitcheck.ClaimsReport, error) {
	payload, err := textfile.Read(c.Stdin, "stdin", maxStdinBytes)
	if err != nil {
		return gitcheck.ClaimsReport{}, err
	}
	plan, err := claims.ParsePlanPayload(payload)
	if err != nil || plan.Text == "" && plan.Path == "" {
		return gitcheck.ClaimsReport{}, err
	}
	options := gitcheck.ClaimsOptions{Dir: plan.ProjectDir, Source: gitcheck.Worktree(), RequireMarkers: strings.TrimSpace(os.Getenv("NULLIUS_REQUIRE_MARKERS")) == "1"}
	if plan.Text != "" {
		options.Texts = map[string][]byte{"plan": []byte(plan.Text)}
	} else {
		options.Globs = []string{plan.Path}
	}
	return gitcheck.Claims(c.Context, options)
}
