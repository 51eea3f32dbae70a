package main

import (
	"errors"

	"gitnova/gitcheck"
	"gitnova/internal/cli"
	"gitnova/internal/event"
)

func newGateCommand() *cli.Command {
	return &cli.Command{
		Name:    "gate",
		Summary: "check the changes in a commit; for hooks and CI",
		Description: `Runs nocode and links, and also kernel, floors, corpus and claims if .novaconfig configures
them. By default it checks the index and ignores the findings that HEAD already has.
With --rev it checks a whole commit. With --since it reports only the findings that
BASE does not have, and uses the .novaconfig of BASE.`,
		Examples: []string{"git nova-check gate", "git nova-check gate --rev HEAD", "git nova-check gate --rev HEAD --since main --github"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			dir := flags.String("dir", "", "any `DIR` in the repository; the default is the current one")
			sources := addSourceFlags(flags)
			since := flags.String("since", "", "report only findings that the commit `BASE` does not have, using its .novaconfig")
			github := flags.Bool("github", false, "also print each finding as a GitHub Actions annotation")
			limit := addFailMaxFlag(flags)
			return func(c *cli.Call) error {
				if err := errors.Join(c.RequireNonEmpty("dir", "since"), sources.validate(c), c.RequireAtMostOne("github", "json"), c.RequireAtLeast("fail-max", 0)); err != nil {
					return err
				}
				report, err := gitcheck.Gate(c.Context, gitcheck.GateOptions{Dir: *dir, Source: sources.getSource(), Since: *since})
				if err != nil {
					return err
				}
				if *github {
					printAnnotations(c, report.Findings)
				}
				return printSummary(c, "GATE", report.Report, printGate(c, report, *limit))
			}
		},
	}
}

// printGate prints a gate's findings and notes, and returns its summary event for the caller to emit.
func printGate(c *cli.Call, report gitcheck.GateReport, limit int) *event.Event {
	shown := printFindings(c, report.Findings, limit)
	if report.BaseInvalid != nil {
		c.Out.Emit(event.New("GATE NOTE").Str("config", "repaired").
			Message("note", "the base's .novaconfig is not valid, so the new one applies: "+report.BaseInvalid.Error()).Truncated())
	}
	for _, loosening := range report.Loosened {
		if report.BaseRules {
			loosening += "; this applies only to later changes, so merge or push it before the changes that depend on it"
		}
		c.Out.Emit(event.New("GATE NOTE").Str("config", "loosened").Message("note", loosening).Truncated())
	}
	if report.HookReplaced {
		c.Out.Emit(event.New("GATE NOTE").Str("hook", "replaced").Message("note", "another program replaced the pre-commit hook, so commits may skip the gate; run git nova-kit doctor --fix"))
	}
	if report.Old > 0 {
		c.Out.Emit(event.New("GATE NOTE").Int("old", report.Old).
			Message("note", "findings that were already there do not block; to list them: "+c.FormatCommand("gate", "--rev", "HEAD")))
	}
	if report.Unchecked > 0 {
		c.Out.Emit(event.New("GATE NOTE").Int("unchecked", report.Unchecked).
			Message("note", "links that the tree cannot decide do not block; to list them: "+c.FormatCommand("links", "--list-unchecked")))
	}
	checks := make([]string, len(report.Checks))
	for i, check := range report.Checks {
		checks[i] = string(check)
	}
	summary := newSummaryEvent("GATE", report.Report).List("checks", checks)
	if !report.Passed() {
		summary.Int("findings", len(report.Findings)).Int("shown", shown)
	}
	return summary.Str("base", report.Base)
}

func newPreReceiveCommand() *cli.Command {
	return &cli.Command{
		Name:    "pre-receive",
		Summary: "run the gate as a server's pre-receive hook",
		Description: `Reads the hook's input and checks the new tip of the branch nova.guard.branch against
the old tip, using the old tip's .novaconfig. It rejects the deletion of that branch.
The repository's config must also set nova.guard.kind to self.`,
		Examples: []string{
			"git config nova.guard.kind self",
			"git config nova.guard.branch main",
			`echo "$(git rev-parse HEAD) $(git rev-parse HEAD) refs/heads/main" | git nova-check pre-receive`,
		},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			limit := addFailMaxFlag(flags)
			return func(c *cli.Call) error {
				if err := c.RequireAtLeast("fail-max", 0); err != nil {
					return err
				}
				reports, err := gitcheck.PreReceive(c.Context, ".", c.Stdin)
				for _, report := range reports {
					if report.Deleted {
						c.Out.Emit(event.New("GATE FAIL").Str("ref", report.Ref).Message("reason", "the guarded branch cannot be deleted"))
					} else {
						c.Out.Emit(printGate(c, report.GateReport, *limit).Str("source", report.Source).Str("ref", report.Ref))
					}
					if !report.Passed() {
						err = cli.ErrCheckFailed
					}
				}
				return err
			}
		},
	}
}
