package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gitnova/gitcheck"
	"gitnova/internal/cli"
	"gitnova/internal/event"
)

// directoryFlags are the flags of every verb that checks a directory.
type directoryFlags struct {
	*sourceFlags
	dir   *string
	limit *int
}

func addDirectoryFlags(flags *cli.Flags) directoryFlags {
	return directoryFlags{dir: addDirFlag(flags), sourceFlags: addSourceFlags(flags), limit: addFailMaxFlag(flags)}
}

func (t directoryFlags) validate(c *cli.Call) error {
	return errors.Join(c.RequireNonEmpty("dir"), t.sourceFlags.validate(c), c.RequireAtLeast("fail-max", 0))
}

func newQuickstartCommand() *cli.Command {
	return &cli.Command{
		Name:        "quickstart",
		Summary:     "run links, then nocode",
		Description: "Runs the two checks that need no configuration. The second runs even if the first fails.",
		Examples:    []string{"git nova-check quickstart", "git nova-check quickstart --dir memory"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			t := addDirectoryFlags(flags)
			return func(c *cli.Call) error {
				if err := t.validate(c); err != nil {
					return err
				}
				return runQuickstart(c, t)
			}
		},
	}
}

func runQuickstart(c *cli.Call, t directoryFlags) error {
	links, linksErr := gitcheck.Links(c.Context, gitcheck.LinksOptions{Dir: *t.dir, Source: t.getSource()})
	noCode, noCodeErr := gitcheck.NoCode(c.Context, gitcheck.NoCodeOptions{Dir: *t.dir, Source: t.getSource()})
	failure := explainMissingRepository(c, cmp.Or(linksErr, noCodeErr))
	if _, isUsageError := errors.AsType[*cli.UsageError](failure); isUsageError {
		return failure
	}
	unstagedPaths := slices.Compact(slices.Sorted(slices.Values(append(links.Unjudged, noCode.Unjudged...))))
	links.Unjudged, noCode.Unjudged = nil, nil

	dir := *t.dir
	if dir == "" && failure == nil {
		dir = formatRelativePath(links.Root, "")
	}
	c.Out.Emit(event.New("QUICKSTART OK").Str("dir", dir).Int("checks", 2).Message("order", "links, then nocode"))
	if linksErr == nil {
		linksErr = printLinks(c, links, *t.limit, false)
	}
	if noCodeErr == nil {
		noCodeErr = printNoCode(c, noCode, *t.limit)
	}
	printUnstagedNote(c, "QUICKSTART", unstagedPaths)
	worstExitCode, result := 0, cmp.Or(failure, linksErr, noCodeErr)
	if failure != nil {
		worstExitCode = 2
	} else if result != nil {
		worstExitCode = 1
	}
	c.Out.Emit(event.New("QUICKSTART OK").Int("done", 2).Int("worst-exit", worstExitCode).List("next", []string{"kernel", "attest", "floors", "corpus"}).
		Paren("hint", "each needs a budget, a manifest or a ledger from you: "+c.Tool+" help"))
	return result
}

func newNoCodeCommand() *cli.Command {
	return &cli.Command{
		Name:    "nocode",
		Summary: "report code, executables, scripts and build files",
		Description: `Reports files by extension, name, location, executable bit and #! line, and submodules.
A LIST is comma-separated extensions, or @FILE with one per line and # comments.`,
		Examples: []string{"git nova-check nocode", "git nova-check nocode --allow tools --deny-ext-add .sql,.ipynb", "git nova-check nocode --print-deny-list"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			t := addDirectoryFlags(flags)
			allow := flags.StringArray("allow", nil, "skip `PREFIX` and every path below it; repeatable")
			only := flags.String("deny-ext", "", "deny the extensions in `LIST` instead of the built-in ones")
			also := flags.String("deny-ext-add", "", "deny the extensions in `LIST` as well as the built-in ones")
			printList := flags.Bool("print-deny-list", false, "print the effective deny lists and check nothing")
			return func(c *cli.Call) error {
				deny, err := parseDenyListFlag(c, "deny-ext", *only, gitcheck.DenyOnly)
				if !c.IsFlagSet("deny-ext") {
					deny, err = parseDenyListFlag(c, "deny-ext-add", *also, gitcheck.DenyAlso)
				}
				if err := errors.Join(t.validate(c), c.RequireAtMostOne("deny-ext", "deny-ext-add"), err); err != nil {
					return err
				}
				if *printList {
					return printDenyList(c, t, deny)
				}
				report, err := gitcheck.NoCode(c.Context, gitcheck.NoCodeOptions{Dir: *t.dir, Source: t.getSource(), Allow: *allow, Deny: deny})
				if err != nil {
					return explainMissingRepository(c, err)
				}
				return printNoCode(c, report, *t.limit)
			}
		},
	}
}

func parseDenyListFlag(c *cli.Call, flag, value string, build func(...string) (gitcheck.DenyList, error)) (list gitcheck.DenyList, err error) {
	if !c.IsFlagSet(flag) {
		return list, nil
	}
	extensions, err := gitcheck.ReadExtensions(value)
	if err == nil {
		list, err = build(extensions...)
	}
	if err != nil {
		return list, fmt.Errorf("--%s: %w", flag, err)
	}
	return list, nil
}

func printNoCode(c *cli.Call, report gitcheck.NoCodeReport, limit int) error {
	summary := newSummaryEvent("NOCODE", report.Report).Int("files", report.Files)
	if report.Passed() {
		summary.Word("clean")
	} else {
		summary.Int("findings", len(report.Findings)).Int("shown", printFindings(c, report.Findings, limit))
	}
	if report.Files == 0 {
		c.Out.Emit(event.New("NOCODE NOTE").Message("note", "no file was checked: the directory is empty, or all of it is allowed").Stderr())
	}
	return printSummary(c, "NOCODE", report.Report, summary.Constant("deny-list", report.Deny.Source()))
}

func printDenyList(c *cli.Call, t directoryFlags, deny gitcheck.DenyList) error {
	if !c.IsFlagSet("deny-ext") && !c.IsFlagSet("deny-ext-add") {
		settings, err := gitcheck.ReadSettings(c.Context, *t.dir, t.getSource())
		if err != nil {
			return err
		}
		deny = settings.Deny
	}
	// In JSON output, each list is a field of its heading event.
	list := func(prefix string, entries []string) {
		for _, entry := range entries {
			if !c.Out.JSON {
				fmt.Fprintln(c.Out, prefix+entry)
			}
		}
	}
	extensions, names, locations := deny.Extensions(), deny.Names(), deny.Locations()
	c.Out.Emit(event.New("NOCODE DENY-LIST").Constant("source", deny.Source()).Int("count", len(extensions)).List("extensions", extensions).JSONOnly())
	list("", extensions)
	c.Out.Emit(event.New("NOCODE NAME-LIST").Constant("source", gitcheck.DenyList{}.Source()).Int("names", len(names)).Int("paths", len(locations)).
		List("name-list", names).JSONOnly().List("path-list", locations).JSONOnly())
	list("name:", names)
	list("path:", locations)
	return nil
}
