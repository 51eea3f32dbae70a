package main

import (
	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/cli"
)

func newPreReceiveCommand() *cli.Command {
	return &cli.Command{
		Name:    "pre-receive",
		Summary: "validate pushes on a server, as its pre-receive hook",
		Description: `Reads the hook's input, and validates each commit that the push adds to the branch
nova.guard.branch. The repository's config must also set nova.guard.kind to bus.
git nova-kit init --profile remote --guard bus --branch main installs all of this.

Commit authors are authenticated only if nova.bus.pusherEnv names the environment
variable that holds the pusher's account, or the bus has allowed_signers.`,
		Examples: []string{
			"git config nova.guard.kind bus",
			"git config nova.guard.branch main",
			`echo "$(git rev-parse HEAD) $(git rev-parse HEAD) refs/heads/main" | git nova-bus pre-receive`,
		},
		Setup: func(*cli.Flags) func(*cli.Call) error {
			return func(call *cli.Call) error {
				emitter := busevent.Emitter{Sink: call.Out, Hinter: flagHinter{call}}
				return toExitError(emitter.EmitPreReceive(gitbus.PreReceive(call.Context, ".", call.Stdin)))
			}
		},
	}
}
