package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/signer"
	"gitnova/internal/govern/unixsocket"
)

func newServeVerb() *cli.Command {
	return &cli.Command{
		Name:    "serve",
		Summary: "run the kernel, the key and the log as a service on a Unix socket",
		Description: `Run it under a dedicated account. It applies its own policy and approvals and counts
their uses, so callers need no access to the key or the log.
It stops cleanly on SIGINT or SIGTERM.`,
		Examples: []string{
			exampleKeygen,
			"git nova-govern serve --socket ick.sock --policy policy.json --log receipts.jsonl --sign-key signing.priv --approvals approvals.jsonl &",
			exampleStop,
		},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			socket := f.String("socket", "", "the `path` of the socket")
			modeText := f.String("socket-mode", "660", "the socket's file mode, in `octal`")
			accounts := f.StringSlice("allow-uid", nil, "a `uid` or user name that may connect, besides the signer's own; repeatable (Linux)")
			var flags gateFlags
			flags.declare(f)
			return func(c *cli.Call) error {
				mode, err := strconv.ParseUint(*modeText, 8, 9)
				if err != nil {
					err = fmt.Errorf("invalid --socket-mode %.20q: expected an octal mode such as 660", *modeText)
				}
				uids, uidErr := signer.ResolveUIDs(*accounts)
				if uidErr != nil {
					uidErr = fmt.Errorf("--allow-uid: %w", uidErr)
				}
				if err := errors.Join(c.RequireFlags("socket", "policy", "log"), err, uidErr); err != nil {
					return err
				}
				local, err := flags.open(c, true)
				if err != nil {
					return err
				}
				ctx := cli.NewSignalContext(c.Context)
				listener, err := unixsocket.Listen(ctx, *socket, fs.FileMode(mode))
				if err != nil {
					return err
				}
				defer startPreview(c, "SERVE", local)()
				cli.SetGCPercent(300) // the live heap is a few megabytes, and requests allocate quickly
				emitAndFlush(c, event.New("SERVE READY").Str("socket", *socket).Str("policy", local.Policy.ID).Bool("signing", flags.files.signKey != ""))
				server := signer.Server{Gate: local, AllowedUIDs: uids, Timeout: signer.RequestTimeout, OnError: func(err error) {
					emitAndFlush(c, event.New("SERVE FAIL").Message("reason", err.Error()).Truncated())
				}}
				server.Serve(ctx, listener)
				c.Out.Emit(event.New("SERVE STOPPED"))
				return nil
			}
		},
	}
}
