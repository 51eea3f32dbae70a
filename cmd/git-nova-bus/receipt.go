package main

import (
	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newReceiptCommand() *cli.Command {
	return &cli.Command{
		Name:        "receipt",
		Summary:     "record that you have read a note, without answering it",
		Description: "The note stays on your open list, as heard, until you reply.",
		Examples:    []string{"git nova-bus receipt --note bo-2b360ca48419"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			notes := f.StringArray("note", nil, "the `id` or path of a note; repeats")
			c := newCommonFlags(f).withAs().withRoute().require("as", "note", "remote", "branch")
			return func(call *cli.Call) error {
				return c.runWithBus(call, "RECEIPT", nil, func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitReceipt(bus.Receipt(call.Context, c.as, *notes, c.route))
				})
			}
		},
	}
}
