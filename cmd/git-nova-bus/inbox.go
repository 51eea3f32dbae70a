package main

import (
	"errors"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/cli"
)

// inboxFlags holds the flags of inbox and wait.
type inboxFlags struct {
	*commonFlags
	options                         gitbus.InboxOptions
	advance, open, legacyNow, brief bool
	since                           string
}

func newInboxFlags(flags *cli.Flags) *inboxFlags {
	c := &inboxFlags{}
	flags.BoolVar(&c.advance, "advance", false, "pull first, then move your cursor past the listing and push it")
	flags.BoolVar(&c.open, "open", false, "list every open note, not only the new ones")
	flags.BoolVar(&c.options.Bodies, "bodies", false, "print the start of each listed note's body, with \"| \" before each line")
	flags.BoolVar(&c.brief, "brief", false, "print only each note's id, marks and subject")
	flags.StringVar(&c.options.Filter.From, "from", "", "list only the notes from this `name`")
	flags.BoolVar(&c.options.Filter.Direct, "direct", false, "list only the notes that name you in To: no copies, and none to a group")
	flags.StringVar(&c.since, "since", "", "list only the notes since this `time`: a UTC date, a timestamp, or an age such as 2h or 7d")
	c.commonFlags = newCommonFlags(flags).withAs().withReceiptMaxWords().withMax().withLegacy().require("as")
	flags.BoolVar(&c.legacyNow, "legacy-now", false, "treat every note that is on the bus now as history")
	flags.BoolVar(&c.options.CarryHistory, "carry-history", false, "let a first advance open the notes from before today")
	c.withRoute()
	return c
}

// runWithEmitter is runWithBus for a verb that lists the inbox. The emitter holds the decoded options.
func (c *inboxFlags) runWithEmitter(call *cli.Call, token string, flagErr error, verb func(*gitbus.Bus, *busevent.InboxEmitter) error) error {
	cutoff, cutoffErr := c.parseLegacyCutoff(call)
	if c.legacyNow {
		cutoff = gitbus.SwitchDayNow()
	}
	options := c.options
	options.As, options.ReceiptMaxWords, options.Legacy, options.NewOnly, options.Max = c.as, c.receiptMaxWords, cutoff, !c.open, c.max
	since, sinceErr := parseOptionalTime(call, "since", c.since)
	options.Filter.Since, options.Headers = since, call.Out.JSON && !c.brief
	flagErr = errors.Join(cutoffErr, sinceErr, call.RequireNonEmpty("from"), call.RequireAtMostOne("legacy-before", "legacy-now", "carry-history"), flagErr)
	return c.runWithBus(call, token, flagErr, func(bus *gitbus.Bus) error {
		emitter := &busevent.InboxEmitter{Emitter: c.newEmitter(call), FormatCutoffCommand: c.newCutoffHinter(call, bus), Options: options, IsAdvance: c.advance, IsBrief: c.brief}
		emitter.Options.FinishOutput = emitter.FinishOutput
		return verb(bus, emitter)
	})
}

func newInboxCommand() *cli.Command {
	return &cli.Command{
		Name:    "inbox",
		Summary: "list the notes addressed to you that you have not answered",
		Description: `Reads only the changes after your cursor, and lists the new notes. A note stays
open until you reply to it or close it. A new note that a filter or --max hides
is announced later. Without --advance, it does not pull or commit.`,
		Examples: []string{"git nova-bus inbox --advance --legacy-now", "git nova-bus inbox --open --bodies", "git nova-bus inbox --summary"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			c := newInboxFlags(flags)
			flags.BoolVar(&c.options.Full, "full", false, "read every note and rebuild the open list")
			flags.BoolVar(&c.options.Summary, "summary", false, "count the open notes of each sender, and list none")
			return func(call *cli.Call) error {
				if c.advance {
					c.require("remote", "branch")
				}
				return c.runWithEmitter(call, "INBOX", nil, func(bus *gitbus.Bus, emitter *busevent.InboxEmitter) error {
					if c.advance {
						advanced, err := bus.Advance(call.Context, emitter.Options, c.route, emitter.EmitInbox)
						return emitter.EmitAdvance("INBOX", advanced, err)
					}
					inbox, err := bus.Inbox(call.Context, emitter.Options)
					if err != nil {
						return err
					}
					return emitter.EmitInbox(inbox)
				})
			}
		},
	}
}

func newWaitCommand() *cli.Command {
	return &cli.Command{
		Name:    "wait",
		Summary: "block until your inbox has a new note, then list it",
		Description: `Call it in a loop if your harness does not notify you. Both a listing and WAIT
TIMEOUT exit 0. Keep --timeout below your harness's limit for one call. Without
--advance, the next wait returns the same note immediately.`,
		Examples: []string{"git nova-bus wait --timeout 1s --advance --bodies --carry-history"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var options gitbus.WaitOptions
			flags.DurationVar(&options.Deadline, "timeout", 0, "the maximum `duration` of the wait, such as 25m; at most 60m")
			flags.DurationVar(&options.Interval, "interval", gitbus.DefaultInterval, "a fixed `duration` between polls, at least 100ms; if omitted, polls are more frequent after activity")
			flags.StringVar(&options.ReplyTo, "reply-to", "", "wait until a recipient answers or closes the note with this `id`, and list only the replies")
			c := newInboxFlags(flags)
			c.require("timeout", "remote", "branch")
			return func(call *cli.Call) error {
				var durationErr error
				if call.IsFlagSet("timeout") {
					durationErr = options.Validate()
				}
				if !call.IsFlagSet("interval") {
					options.Interval = 0
				}
				return c.runWithEmitter(call, "WAIT", errors.Join(durationErr, call.RequireNonEmpty("reply-to")), func(bus *gitbus.Bus, emitter *busevent.InboxEmitter) error {
					options.InboxOptions, options.Route, options.Advance = emitter.Options, c.route, c.advance
					emitter.BindWaitCallbacks(&options)
					return emitter.EmitWait(bus.Wait(call.Context, options, emitter.EmitWaitListing))
				})
			}
		},
	}
}
