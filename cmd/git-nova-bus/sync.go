package main

import (
	"errors"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/cli"
)

func newSyncCommand() *cli.Command {
	return &cli.Command{
		Name:    "sync",
		Summary: "pull, and publish this tool's unpushed commits",
		Description: `A commit that the remote rejected, or whose note uses a name since removed from
the roster, is kept under refs/nova/refused/. sync retries it, and exits 1
until it is delivered or dropped. One whose name starts with held-, such as a
commit that your own hook rejected, is published only by --retry.`,
		Examples: []string{"git nova-bus sync"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			retry := f.String("retry", "", "publish the rejected commit with this `name` again")
			drop := f.String("drop", "", "delete the rejected commit with this `name`")
			draft := f.String("draft", "", "print the note in the rejected commit with this `name`, as a draft")
			attachment := f.String("attachment", "", "with --draft, print the exact bytes of the note's attachment with this `name` instead")
			acceptRewrite := f.Bool("accept-rewrite", false, "drop the commits that were removed from the remote, and keep unpushed ones")
			republish := f.Bool("republish", false, "publish commits that were removed from the remote, or its deleted branch, again")
			c := newCommonFlags(f).withConnection().withMax()
			return func(call *cli.Call) error {
				if !call.IsFlagSet("drop") && !call.IsFlagSet("draft") {
					c.require("remote", "branch")
				}
				flagErr := errors.Join(call.RequireAtMostOne("retry", "drop", "draft", "accept-rewrite", "republish"), call.RequireNonEmpty("attachment"))
				if call.IsFlagSet("attachment") && !call.IsFlagSet("draft") {
					flagErr = errors.Join(flagErr, &cli.UsageError{Reason: "--attachment requires --draft"})
				}
				return c.runWithBus(call, "SYNC", flagErr, func(bus *gitbus.Bus) error {
					emitter := c.newEmitter(call)
					switch {
					case call.IsFlagSet("draft"):
						return printRejectedNote(call, emitter, bus, *draft, *attachment)
					case call.IsFlagSet("drop"):
						return emitter.EmitDrop(bus.Drop(call.Context, *drop))
					case call.IsFlagSet("retry"):
						return emitter.EmitSync(bus.Retry(call.Context, *retry, c.route))
					case *republish:
						return emitter.EmitSync(bus.Republish(call.Context, c.route))
					case *acceptRewrite:
						return emitter.EmitSync(bus.AcceptRewrite(call.Context, c.route))
					}
					return emitter.EmitSync(bus.Sync(call.Context, c.route))
				})
			}
		},
	}
}

// printRejectedNote prints the draft of the rejected commit with name or, if
// attachmentName is not empty, that attachment.
func printRejectedNote(call *cli.Call, emitter busevent.Emitter, bus *gitbus.Bus, name, attachmentName string) error {
	note, err := bus.ReadRejectedNote(call.Context, name)
	if err != nil {
		return err
	} else if attachmentName == "" {
		emitter.EmitOmittedAttachments(note.Attachments, "the draft does not include it; save it with "+
			call.FormatCommand("sync", "--draft", name, "--attachment", "NAME")+", and send it with --attach")
		return printDraft(call, emitter, note.Draft)
	}
	attachment, err := note.FindAttachment(attachmentName)
	if err != nil {
		return emitter.EmitError("SYNC", err)
	} else if call.Out.JSON {
		emitter.EmitRejectedAttachment(attachment)
		return nil
	}
	return call.Out.WriteUntrusted(attachment.Content)
}
