package main

import (
	"errors"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newCheckCommand() *cli.Command {
	return &cli.Command{
		Name:    "check",
		Summary: "validate the notes, ids, threads, receipts and lanes",
		Description: `The scope is --full, the changes --since a commit, or the changes after the cursor
of --as. It reads the working tree, unless --staged or --rev is given. Without a
scope, --staged checks the staged changes, and --rev checks a whole commit.

--since also validates each later commit as the pre-receive hook does: its
deletions, the lanes that it writes, and its signature. Use it in CI.`,
		Examples: []string{"git nova-bus check --full", "git nova-bus check --rev HEAD --since HEAD", "git nova-bus check --staged"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var options gitbus.CheckOptions
			flags.BoolVar(&options.Full, "full", false, "check the whole bus")
			flags.StringVar(&options.Since, "since", "", "check the changes after this `commit`")
			flags.BoolVar(&options.Staged, "staged", false, "read git's index, for a pre-commit hook")
			flags.StringVar(&options.Rev, "rev", "", "read this `commit`; works in a bare repository")
			flags.BoolVar(&options.RebuildIndex, "rebuild-index", false, "with --full, first rewrite each lane's INDEX from its notes")
			c := newCommonFlags(flags).withAs().withLegacy().withMax()
			return func(call *cli.Call) error {
				cutoff, cutoffErr := c.parseLegacyCutoff(call)
				options.As, options.Legacy = c.as, cutoff
				flagErr := errors.Join(call.RequireNonEmpty("as", "rev", "since"), cutoffErr,
					call.RequireAtMostOne("full", "since"), call.RequireAtMostOne("as", "since"), call.RequireAtMostOne("staged", "rev"))
				return c.runWithBus(call, "BUS", flagErr, func(bus *gitbus.Bus) error {
					report, err := bus.Check(call.Context, options)
					return c.newEmitter(call).EmitCheck(report, err, c.newCutoffHinter(call, bus))
				})
			}
		},
	}
}
