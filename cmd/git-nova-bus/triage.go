package main

import (
	"errors"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newCloseCommand() *cli.Command {
	return &cli.Command{
		Name:    "close",
		Args:    "[ID...]",
		Summary: "remove notes from your open list without a reply",
		Description: `It adds nothing to anyone's inbox; the sender sees state=closed in sent. --before
and --all also close notes that you have not seen, and unannounced= counts them.`,
		Examples: []string{"git nova-bus close 2b360c", "git nova-bus close --before 7d"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var options gitbus.CloseOptions
			before := flags.String("before", "", "close the notes from before this `time`: a UTC date, a timestamp, or an age such as 2h or 7d")
			flags.BoolVar(&options.All, "all", false, "close every open note")
			c := newCommonFlags(flags).withAs().withRoute().require("as", "remote", "branch")
			return func(call *cli.Call) error {
				var timeErr, argsErr error
				options.Before, timeErr = parseOptionalTime(call, "before", *before)
				if hasArgs := len(call.Args) > 0; hasArgs == (options.All || call.IsFlagSet("before")) {
					argsErr = &cli.UsageError{Reason: "give exactly one of ids, --before and --all", Hint: "the notes to close"}
				}
				return c.runWithBus(call, "CLOSE", errors.Join(timeErr, argsErr, call.RequireAtMostOne("before", "all")), func(bus *gitbus.Bus) error {
					options.As, options.Route, options.Notes = c.as, c.route, call.Args
					return c.newEmitter(call).EmitClose(bus.CloseNotes(call.Context, options))
				})
			}
		},
	}
}

func newRetractCommand() *cli.Command {
	return &cli.Command{
		Name:    "retract",
		Args:    "ID",
		Summary: "withdraw a note that you sent",
		Description: `The note stays in history, and every listing marks it retracted=true. A recipient
who has it open sees it once more, and then it leaves their open list.`,
		Examples: []string{"git nova-bus retract bo-2b360ca48419 --as Bo"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			c := newCommonFlags(flags).withAs().withRoute().require("as", "remote", "branch")
			return func(call *cli.Call) error {
				return c.runWithBus(call, "RETRACT", requireOneNote(call), func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitRetract(bus.Retract(call.Context, c.as, call.Args[0], c.route))
				})
			}
		},
	}
}

func newSentCommand() *cli.Command {
	return &cli.Command{
		Name:    "sent",
		Summary: "list the notes that you sent, with each recipient's state",
		Description: `The state is delivered, seen, heard, answered or closed. It does not pull: run
sync first to include what others have published since.`,
		Examples: []string{"git nova-bus sent --unanswered"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			unanswered := flags.Bool("unanswered", false, "list only the recipients who have neither answered nor closed the note")
			c := newCommonFlags(flags).withAs().withMax().require("as")
			return func(call *cli.Call) error {
				return c.runWithBus(call, "SENT", nil, func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitSent(bus.ListSent(call.Context, gitbus.SentOptions{As: c.as, Unanswered: *unanswered}))
				})
			}
		},
	}
}

func newStatusCommand() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Summary:     "show each participant's activity and open notes, and what is unpublished",
		Description: "It does not pull: run sync first to include what others have published since.",
		Examples:    []string{"git nova-bus status"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			c := newCommonFlags(flags).withAs().withMax()
			return func(call *cli.Call) error {
				return c.runWithBus(call, "STATUS", nil, func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitStatus(bus.GetStatus(call.Context, c.as))
				})
			}
		},
	}
}
