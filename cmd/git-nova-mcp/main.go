// Command git-nova-mcp serves a bus to an agent's harness over the Model Context Protocol.
package main

import (
	"gitnova/internal/busmcp"
	"gitnova/internal/cli"
)

func main() {
	cli.SetGCPercent(400) // the live heap is a few megabytes, and each call allocates a large part of that
	cli.Main(&cli.Command{
		Name:    "nova-mcp",
		Summary: "serve the bus to an agent over the Model Context Protocol",
		Description: `A harness starts this server and exchanges JSON-RPC messages with it on standard
input and output. It uses the bus and the participant that git nova-bus would use
in the same directory, and exits when its input ends.

git nova-kit init --profile team registers it with your harnesses.`,
		Examples: []string{"git nova-mcp < /dev/null"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			directory := flags.String("bus", "", "the `directory` of the bus or its project; by default NOVA_BUS, or the current one")
			return func(call *cli.Call) error {
				if err := call.RequireNonEmpty("bus"); err != nil {
					return err
				}
				options := busmcp.Options{BusDirectory: *directory, Version: cli.GetBuildVersion()}
				return busmcp.Serve(cli.NewSignalContext(call.Context), call.Stdin, call.Out, options)
			}
		},
	})
}
