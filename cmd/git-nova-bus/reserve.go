package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newReserveCommand() *cli.Command {
	return &cli.Command{
		Name:    "reserve",
		Args:    "PATTERN...",
		Summary: "reserve paths or a task name, so that no one else works on them",
		Description: `A pattern is a path, which covers everything below it; a quoted glob with *, ?,
[a-z] or **; or task:NAME. Paths are relative to the current directory.

All patterns are granted, or none: a conflict exits 1 and names the holder.
Reserving again renews. With a remote, nothing is granted offline.`,
		Examples: []string{"git nova-bus reserve 'src/*.go' task:parser --ttl 30m --reason 'split the parser'"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var options gitbus.ReserveOptions
			f.DurationVar(&options.TTL, "ttl", gitbus.DefaultTTL, "the `duration` until the reservation expires; at most 24h")
			f.BoolVar(&options.IsShared, "shared", false, "allow other shared reservations of the same paths")
			f.StringVar(&options.Reason, "reason", "", "the `text` that other participants see")
			f.DurationVar(&options.Wait, "wait", 0, "wait at most this `duration` for the conflicts to be released or to expire")
			c := newCommonFlags(f).withAs().withConnection().require("as", "remote", "branch")
			return func(call *cli.Call) error {
				var flagErr error
				if options.TTL == 0 { // gitbus would read it as a request for the default
					flagErr = fmt.Errorf("--ttl: must be between 1s and %v, got 0s", gitbus.MaxTTL)
				}
				return c.runWithBus(call, "RESERVE", flagErr, func(bus *gitbus.Bus) error {
					options.As, options.Route, options.Patterns = c.as, c.route, call.Args
					return c.newEmitter(call).EmitReserve(bus.Reserve(call.Context, options))
				})
			}
		},
	}
}

func newReleaseCommand() *cli.Command {
	return &cli.Command{
		Name:    "release",
		Args:    "[PATTERN...]",
		Summary: "end reservations before they expire",
		Description: `Give the patterns as you reserved them, or --all. Ending another participant's
reservations requires --holder and --force, and sends them a note.`,
		Examples: []string{"git nova-bus release --all"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var options gitbus.ReleaseOptions
			f.BoolVar(&options.All, "all", false, "end every reservation of the holder")
			f.StringVar(&options.Holder, "holder", "", "the `name` of the participant whose reservations end; default: you")
			f.BoolVar(&options.Force, "force", false, "end the reservations of another holder, and notify them")
			c := newCommonFlags(f).withAs().withConnection().require("as", "remote", "branch")
			return func(call *cli.Call) error {
				flagErr := call.RequireNonEmpty("holder")
				if options.All == (len(call.Args) > 0) {
					flagErr = errors.Join(flagErr, &cli.UsageError{Reason: "give either patterns or --all"})
				}
				return c.runWithBus(call, "RELEASE", flagErr, func(bus *gitbus.Bus) error {
					options.As, options.Route, options.Patterns = c.as, c.route, call.Args
					return c.newEmitter(call).EmitRelease(bus.Release(call.Context, options))
				})
			}
		},
	}
}

func newReservationsCommand() *cli.Command {
	return &cli.Command{
		Name:    "reservations",
		Args:    "[PATH...]",
		Summary: "list reservations, or check paths against them",
		Description: `With paths or --staged, it exits 1 if another participant holds one of them
exclusively. Without --fetch, it reads the local copy of the bus.

--staged checks both names of a rename, and ignores the files that a merge, a
cherry-pick or a rebase only carries. It passes in a clone that has no bus.`,
		Examples: []string{"git nova-bus reservations", "git nova-bus reservations --staged --fetch"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			isStaged := f.Bool("staged", false, "check the paths that the next commit changes")
			isFetch := f.Bool("fetch", false, "fetch first if the local copy is over 3 seconds old, with a timeout of 5 seconds")
			c := newCommonFlags(f).withAs().withMax()
			return func(call *cli.Call) error {
				// The index is the project's, so NOVA_BUS selects the bus, unlike in check --staged.
				c.dir = cmp.Or(c.dir, os.Getenv(gitbus.BusVariable))
				if *isStaged && len(call.Args) == 0 && c.dir == "" && !call.IsFlagSet("bus") {
					if _, err := gitbus.Discover("."); errors.Is(err, gitbus.ErrNoBus) {
						return c.newEmitter(call).EmitReservations(nil, nil)
					}
				}
				return c.runWithBus(call, "RESERVATIONS", nil, func(bus *gitbus.Bus) error {
					emitter := c.newEmitter(call)
					query := gitbus.ReservationQuery{As: c.as, Paths: call.Args, Staged: *isStaged, Fetch: *isFetch, FetchFailed: emitter.EmitFetchFailure}
					return emitter.EmitReservations(bus.Reservations(call.Context, query))
				})
			}
		},
	}
}
