package main

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"gitnova/internal/cli"
	"gitnova/internal/govern/screen"
	"gitnova/internal/httpserver"
)

func newScreenVerb() *cli.Command {
	return &cli.Command{
		Name:    "screen",
		Summary: "serve the operator's page for approvals, denials and status",
		Description: `Open the link that it prints; the token in the link is the only authentication. It
listens only on loopback. Run it under the operator's account, not the proxy's.`,
		Examples: []string{
			exampleKeygen, exampleEvaluate,
			"git nova-govern screen --approvals approvals.jsonl --log receipts.jsonl --anchor anchor.jsonl --trusted-keys signing.pub --port 0 &",
			exampleStop,
		},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			page := &screen.Screen{Approvals: declareApprovals(f)}
			var files logFlags
			var trusted trustFlags
			files.declareFiles(f)
			bindLogEnvironment(f)
			trusted.declare(f)
			f.StringVar(&page.ProxyURL, "nova-url", "", "the proxy's `URL`, to show whether it is up")
			f.StringVar(&page.StatusPath, "anchor-status", "", "the publisher's status `file`")
			cli.SecondsVar(f, &page.StaleAfter, "anchor-stale-after", 15*time.Minute, "the age at which the last publication is reported as stale")
			remote := declareRemote(f, "anchor-repo")
			host := f.String("host", "127.0.0.1", "the loopback `address` to listen on")
			port := f.Uint16("port", 8765, "the `port`, or 0 for any")
			return func(c *cli.Call) error {
				_, trustErr := trusted.load()
				if err := errors.Join(c.RequireFlags("approvals"), requireLogFlag(c, "anchor", "anchor-repo", "trusted-keys"), remote.Validate(), trustErr); err != nil {
					return err
				}
				page.LogPath, page.AnchorPath, page.Remote = files.log, files.anchor, *remote
				page.KeysPath, page.LoadTrust = trusted.path, trusted.load
				listener, err := httpserver.Listen(net.JoinHostPort(*host, strconv.Itoa(int(*port))), true)
				if err != nil {
					return fmt.Errorf("cannot listen on %s: %w", *host, err)
				}
				ctx := cli.NewSignalContext(c.Context)
				handler := page.NewPage()
				printScreenURL(c, handler.FormatURL(listener))
				return httpserver.Serve(ctx, listener, handler)
			}
		},
	}
}
