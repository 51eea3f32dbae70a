package main

import (
	"errors"
	"fmt"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/memory"
)

var verifyVerb = &cli.Command{
	Name:    "verify",
	Summary: "check coverage, backlinks, front matter and wikilinks",
	Description: `Exits 1 on any finding, except that --links info only lists broken wikilinks.
Globs are relative to the root, and --exclude does not apply to them.`,
	Examples: []string{
		"git nova-memory verify --root corpus --links gate",
		"git nova-memory verify --root corpus --links info --coverage 'notes/*.md:notes/index.md' --frontmatter 'notes/*.md' --exempt index",
	},
	Setup: func(flags *cli.Flags) func(*cli.Call) error {
		source := declareSourceFlags(flags)
		var checks memory.Checks
		links := flags.String("links", "", "`gate|info`: gate fails on broken wikilinks, and info only lists them")
		coverageRules := flags.StringArray("coverage", nil, "globs `A:B`: a B file must name each A file, and B's links must resolve; repeatable")
		frontMatterGlobs := flags.StringArray("frontmatter", nil, "a `glob` of files that need a name: in their front matter; repeatable")
		flags.StringArrayVar(&checks.Exempt, "exempt", nil, "exempt basenames with this `prefix` from --frontmatter; repeatable")
		limit := declareFailMaxFlag(flags)
		return func(call *cli.Call) error {
			var globsErr error
			checks.FrontMatter, globsErr = parseGlobs("frontmatter", *frontMatterGlobs)
			problems := []error{source.validate(call, "links"), call.RequireAtLeast("fail-max", 0), globsErr}
			for _, text := range *coverageRules {
				pair, err := memory.ParseCoverageRule(text)
				if checks.Coverage = append(checks.Coverage, pair); err != nil {
					problems = append(problems, &cli.UsageError{Reason: "--coverage: " + err.Error(), Hint: "for example: --coverage 'notes/*.md:index.md'"})
				}
			}
			checks.Links = memory.LinkMode(*links)
			if err := errors.Join(append(problems, explainInvalidChecks(checks)...)...); err != nil {
				return err
			}
			corpus, err := source.load(call, "VERIFY")
			if err != nil {
				return err
			}
			return runVerify(call.Out, corpus, checks, *limit)
		}
	},
}

// explainInvalidChecks converts the errors of checks.Validate to messages that name the flags.
func explainInvalidChecks(checks memory.Checks) []error {
	problems := checks.Validate()
	for i, err := range problems {
		switch {
		case errors.Is(err, memory.ErrUnknownLinkMode):
			problems[i] = fmt.Errorf("--links must be gate or info, not %q", checks.Links)
		case errors.Is(err, memory.ErrNoGatingCheck):
			problems[i] = &cli.UsageError{
				Reason: "--links info with no other check could never fail", Hint: "add --coverage or --frontmatter, or use --links gate",
			}
		case errors.Is(err, memory.ErrUnusedExempt):
			problems[i] = errors.New("--exempt applies to --frontmatter, which was not given")
		case errors.Is(err, memory.ErrEmptyExempt):
			problems[i] = errors.New("an empty --exempt would exempt every file")
		}
	}
	return problems
}

func runVerify(out *event.Writer, corpus *memory.Corpus, checks memory.Checks, limit int) error {
	result, err := corpus.Verify(checks)
	if err != nil {
		return err
	}
	listing := event.NewListing(out, "VERIFY", "--fail-max", limit)
	for _, finding := range result.Findings {
		listing.Emit(finding.Kind, newFindingEvent(finding))
	}
	listing.Close()
	shown := listing.CountShown()
	summary := event.New("VERIFY OK").Int("gating", 0).Int("info", result.InfoCount).Int("shown", shown)
	if result.GatingCount > 0 {
		summary, err = event.New("VERIFY FAIL").Int("gating", result.GatingCount).Int("shown", shown).Int("info", result.InfoCount), cli.ErrCheckFailed
	}
	out.Emit(addRevision(summary.Int("coverage", len(checks.Coverage)).Int("frontmatter", len(checks.FrontMatter)).Str("links", string(checks.Links)), corpus))
	return err
}

func newFindingEvent(finding memory.Finding) *event.Event {
	var e *event.Event
	if finding.IsInformational {
		e = event.New("VERIFY INFO").Arg("kind", finding.Kind).Message("detail", finding.Detail).Truncated()
	} else {
		e = event.New("VERIFY FAIL").Arg("kind", finding.Kind).Arg("detail", finding.Detail).Truncated()
	}
	e.Str("file", finding.File).JSONOnly()
	if finding.Line > 0 {
		e.Int("line", finding.Line).JSONOnly()
	}
	return e
}
