package main

import (
	"errors"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newSearchCommand() *cli.Command {
	return &cli.Command{
		Name:    "search",
		Args:    "WORDS...",
		Summary: "find notes by their subject and body, best match first",
		Description: `It searches every note on this machine, whoever it was sent to. A "quoted phrase"
is required, and a -word is excluded; put -- before a query that starts with a dash.`,
		Examples: []string{"git nova-bus search merge queue", `git nova-bus search '"the gate"' --from Bo --since 2026-10-01`},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var options gitbus.SearchOptions
			f.StringVar(&options.From, "from", "", "only notes from this `name`")
			since := f.String("since", "", "only notes at or after this `time`: a date, a timestamp, or an age such as 2h or 3d")
			f.IntVar(&options.Limit, "max", gitbus.DefaultHitCount, "list at most `n` hits, up to 1000 (0 lists 1000)")
			c := newCommonFlags(f)
			return func(call *cli.Call) error {
				var sinceErr error
				options.Since, sinceErr = parseOptionalTime(call, "since", *since)
				flagErr := errors.Join(call.RequireNonEmpty("from"), sinceErr)
				if len(call.Args) == 0 {
					flagErr = errors.Join(flagErr, &cli.UsageError{Reason: "give the words to search for"})
				}
				if options.Limit == 0 {
					options.Limit = gitbus.MaxPageSize
				}
				return c.runWithBus(call, "SEARCH", flagErr, func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitSearch(bus.Search(call.Context, strings.Join(call.Args, " "), options))
				})
			}
		},
	}
}
