package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/proxy"
	"gitnova/internal/httpserver"
)

func newProxyVerb() *cli.Command {
	return &cli.Command{
		Name:    "proxy",
		Summary: "serve an OpenAI-compatible API that asks the kernel before every call",
		Description: `Routes: /v1/responses, /v1/chat/completions, /v1/completions, /v1/chat, /v1/models,
/node/{status,submit,tool,trace/ID,replay/ID}, /health and /ready.
A call that is not allowed gets 403 and never reaches the upstream. The log gets
hashes and sizes, never text. It stops cleanly on SIGINT or SIGTERM.`,
		Examples: []string{
			`git nova-govern proxy --policy policy.json --log receipts.jsonl --upstream "$MODEL_URL" --model llama3.2 --listen 127.0.0.1:0 &`,
			exampleStop,
		},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var flags governorFlags
			flags.declare(f)
			address := f.String("listen", net.JoinHostPort("127.0.0.1", cmp.Or(os.Getenv("NOVA_PORT"), "8080")),
				"the `host:port` to serve on; a non-loopback address requires an API key [port: $NOVA_PORT]")
			keyFile := f.String("api-key-file", "", "a `file` with the key that clients must send [else $NOVA_API_KEY]")
			return func(c *cli.Call) error {
				apiKey, err := proxy.ReadSecret(*keyFile, "NOVA_API_KEY")
				if err != nil {
					return err
				}
				governor, err := flags.open(c, "nova-shell/model-provider", true)
				if err != nil {
					return err
				}
				return serveProxy(c, *address, &proxy.Server{Governor: governor, APIKey: apiKey})
			}
		},
	}
}

func serveProxy(c *cli.Call, address string, server *proxy.Server) error {
	listener, err := server.Listen(address)
	if errors.Is(err, httpserver.ErrNotLoopback) {
		return &cli.UsageError{Reason: "--listen " + address + " is not a loopback address, so it requires an API key", Hint: "set $NOVA_API_KEY, or pass --api-key-file"}
	} else if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer startPreview(c, "PROXY", server.Gate)()
	cli.SetGCPercent(300) // the live heap is a few megabytes, and requests allocate quickly
	server.OnError = func(failure *proxy.Error) {
		emitAndFlush(c, event.New("PROXY FAIL").Str("code", failure.Code).Message("reason", failure.Cause.Error()).Truncated())
	}
	ctx := cli.NewSignalContext(c.Context)
	emitAndFlush(c, event.New("PROXY READY").Str("url", "http://"+listener.Addr().String()+"/v1").
		Str("target", server.Upstream.FormatTarget()).Bool("api_key", server.APIKey != ""))
	if err := httpserver.Serve(ctx, listener, server); err != nil {
		return err
	}
	c.Out.Emit(event.New("PROXY STOPPED"))
	return nil
}
