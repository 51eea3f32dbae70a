package main

import (
	"errors"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newShowCommand() *cli.Command {
	return &cli.Command{
		Name:    "show",
		Args:    "ID",
		Summary: "print a note, its thread or an attachment",
		Description: `Each line of a body is prefixed with "| ", so that it cannot be mistaken for an
event. At most 16 KiB of a body is printed, and 64 KiB of a thread; --raw prints
a whole body. If the checkout does not have the note, show pulls first.`,
		Examples: []string{"git nova-bus show bo-1e84777f5604 --thread", "git nova-bus show bo-1e84777f5604 --raw"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var options gitbus.ShowOptions
			flags.BoolVar(&options.Thread, "thread", false, "print the whole thread, oldest first")
			isRaw := flags.Bool("raw", false, "print only the body, whole and without prefixes")
			flags.StringVar(&options.Attachment, "attachment", "", "print only the exact bytes of the attachment with this `name`")
			c := newCommonFlags(flags).withDestination().withMax()
			return func(call *cli.Call) error {
				flagErr := errors.Join(requireOneNote(call), call.RequireNonEmpty("attachment"), call.RequireAtMostOne("thread", "raw", "attachment"))
				return c.runWithBus(call, "SHOW", flagErr, func(bus *gitbus.Bus) error {
					isDocument := *isRaw || options.Attachment != ""
					options.Route, options.Truncate = c.route, !isDocument
					result, err := bus.Show(call.Context, call.Args[0], options)
					switch emitter := c.newEmitter(call); {
					case err != nil || !isDocument || *isRaw && call.Out.JSON:
						return emitter.EmitShow(result, err)
					case call.Out.JSON:
						emitter.EmitAttachment(options.Attachment, result)
						return nil
					case *isRaw:
						emitter.EmitShowWarnings(result)
						return call.Out.WriteUntrusted([]byte(result.Notes[0].Body + "\n"))
					default:
						emitter.EmitShowWarnings(result)
						return call.Out.WriteUntrusted(result.Attachment)
					}
				})
			}
		},
	}
}
