package main

import (
	"errors"

	"gitnova/gitcheck"
	"gitnova/internal/cli"
	"gitnova/internal/event"
)

func newLinksCommand() *cli.Command {
	return &cli.Command{
		Name:    "links",
		Summary: "check that every Markdown link resolves, on GitHub or on its site",
		Description: `Checks inline, reference and HTML links and images: the case-sensitive path, and
the heading, HTML anchor or line after a #. URLs are not checked.

The pages of an MkDocs, Docusaurus, mdBook, Hugo, Jekyll or VitePress site, an Obsidian
vault or a GitHub wiki are checked by its rules. A link that the tree cannot decide is
counted as unchecked.`,
		Examples: []string{
			"git nova-check links", "git nova-check links --dir memory --exclude 'drafts/'", "git nova-check links --rev HEAD",
			"git nova-check links --list-unchecked", "git nova-check links --fix --dry-run",
		},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			t := addDirectoryFlags(flags)
			exclude := flags.StringArray("exclude", nil, "skip the files that match `GLOB`, as in .gitignore; repeatable")
			listUnchecked := flags.Bool("list-unchecked", false, "print each link that the tree cannot decide")
			fix := flags.Bool("fix", false, "rewrite the links to a renamed file or heading, in the working tree")
			dryRun := flags.Bool("dry-run", false, "with --fix, print the changes and write nothing")
			return func(c *cli.Call) error {
				if err := errors.Join(t.validate(c), c.RequireAtMostOne("fix", "rev")); err != nil {
					return err
				} else if *dryRun && !*fix {
					return &cli.UsageError{Reason: "--dry-run requires --fix"}
				}
				report, err := gitcheck.Links(c.Context, gitcheck.LinksOptions{Dir: *t.dir, Source: t.getSource(), Exclude: *exclude, Fix: *fix, DryRun: *dryRun})
				printFixes(c, report.Fixed) // an error does not undo the earlier files
				switch {
				case err != nil:
					return explainMissingRepository(c, err)
				case *fix:
					printUnchecked(c, report.Unchecked, *listUnchecked)
					return printFixSummary(c, report, *t.limit, *dryRun)
				}
				return printLinks(c, report, *t.limit, *listUnchecked)
			}
		},
	}
}

func printLinks(c *cli.Call, report gitcheck.LinksReport, limit int, listUnchecked bool) error {
	summary := newSummaryEvent("LINKS", report.Report).Int("files", report.Files).Int("links", report.Links)
	if !report.Passed() {
		summary.Int("broken", len(report.Findings)).Int("shown", printFindings(c, report.Findings, limit))
	}
	printUnchecked(c, report.Unchecked, listUnchecked)
	return printSummary(c, "LINKS", report.Report, summary)
}

func printUnchecked(c *cli.Call, unchecked []gitcheck.Finding, isListed bool) {
	if len(unchecked) == 0 {
		return
	}
	note := "the tree cannot decide these links"
	if isListed {
		for _, f := range unchecked {
			c.Out.Emit(newLinkEvent("LINKS UNCHECKED", f).Paren("reason", f.Reason).Truncated().Str("path", f.Path).JSONOnly())
		}
	} else {
		note += "; list them with git nova-check links --list-unchecked"
	}
	c.Out.Emit(event.New("LINKS NOTE").Int("unchecked", len(unchecked)).Message("note", note))
}

func printFixes(c *cli.Call, fixed []gitcheck.Finding) {
	for _, f := range fixed {
		c.Out.Emit(newLinkEvent("LINKS REWRITE", f).Paren("replacement", f.Suggestion).Str("path", f.Path).JSONOnly())
	}
}

func newLinkEvent(token string, f gitcheck.Finding) *event.Event {
	return event.New(token).Location(f.File, f.Line).Message("target", f.Target).Truncated()
}

// printFixSummary has its own token, because the index keeps the broken links until they are staged.
func printFixSummary(c *cli.Call, report gitcheck.LinksReport, limit int, isDryRun bool) error {
	shown := printFindings(c, report.Findings, limit)
	if len(report.Fixed) > 0 && !isDryRun {
		c.Out.Emit(event.New("LINKS NOTE").Message("note", "the rewritten files are not staged; review them and git add them"))
	}
	return printSummary(c, "LINKS", report.Report,
		event.New("LINKS FIX").Int("rewritten", len(report.Fixed)).Int("broken", len(report.Findings)).Int("shown", shown).Bool("dry-run", isDryRun))
}
