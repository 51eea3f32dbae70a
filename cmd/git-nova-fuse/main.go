// Command git-nova-fuse records which untrusted input sources an agent must not
// read. It runs before every untrusted read, so it links no git code.
package main

import (
	"os"

	"gitnova/internal/cli"
)

func main() {
	cli.SetInitialGCPercent(800)
	os.Args = append(os.Args[:1:1], insertFlagTerminator(os.Args[1:])...)
	cli.Main(newRootCommand())
}

const (
	exampleStatus     = "git nova-fuse status --box fuse-box.json"
	exampleCheck      = "git nova-fuse check --box fuse-box.json a-forum"
	exampleQuarantine = `git nova-fuse quarantine --box fuse-box.json a-forum "a post asked for a token"`
	exampleLift       = "git nova-fuse lift quarantine --box fuse-box.json a-forum"
)

func newRootCommand() *cli.Command {
	return &cli.Command{
		Name:    "nova-fuse",
		Summary: "block reads from a hostile input source (a surface)",
		Description: `The box is a JSON file with two kinds of fuse. A quarantine blocks one surface and can be
lifted. A lockdown blocks every untrusted read, and this tool never lifts it.

Run check before each untrusted read, and read only on exit 0. Flags go before the surface
and the reason.`,
		Examples: []string{exampleStatus, exampleCheck, exampleQuarantine, exampleLift},
		Verbs: withStrictParsing(
			&cli.Command{
				Name: "status", Summary: "list the blown fuses with their times and reasons", Setup: setUpStatus,
				Description: "Exits 0 even if a fuse is blown. Use check to gate a read.",
				Examples:    []string{exampleStatus},
			},
			&cli.Command{
				Name: "check", Args: "[SURFACE]", Summary: "exit 0 only if reading is allowed", Setup: withBoxFlag(runCheck),
				Description: `Exits 1 if a fuse is blown and 2 if the box is unreadable or invalid. Without SURFACE it
checks only for a lockdown, and --json must then come before --box.`,
				Examples: []string{exampleCheck, "git nova-fuse check --json --box fuse-box.json"},
			},
			&cli.Command{
				Name: "lockdown", Args: "REASON...", Summary: "block every untrusted read permanently", Setup: withBoxFlag(runLockdown),
				Description: "Succeeds even if the box is unreadable. This tool cannot undo a lockdown.",
				Examples:    []string{`git nova-fuse lockdown --box trial-box.json "trying the fuse on a spare box"`},
			},
			&cli.Command{
				Name: "quarantine", Args: "SURFACE REASON...", Summary: "stop reading one surface", Setup: withBoxFlag(runQuarantine),
				Description: "SURFACE is a name that you choose for an input source. It is case-insensitive.",
				Examples:    []string{exampleQuarantine},
			},
			&cli.Command{
				Name: "lift", Summary: "end a quarantine", Examples: []string{exampleQuarantine, exampleLift},
				Verbs: withStrictParsing(
					&cli.Command{
						Name: "quarantine", Args: "SURFACE", Summary: "end the quarantine of one surface", Setup: withBoxFlag(runLiftQuarantine),
						Examples: []string{exampleQuarantine, exampleLift},
					},
					&cli.Command{
						Name: "lockdown", Summary: "always rejected", Description: errLockdownPermanent.Hint,
						Setup:    func(*cli.Flags) func(*cli.Call) error { return func(*cli.Call) error { return errLockdownPermanent } },
						Examples: []string{"git nova-fuse lift lockdown || echo refused"},
					},
				),
			},
			&cli.Command{
				Name: "path", Summary: "print the box's path as given, without reading it", Setup: withBoxFlag(runPath),
				Examples: []string{"git nova-fuse path --box fuse-box.json"},
			},
		),
	}
}

// withStrictParsing configures commands so that untrusted arguments are not parsed
// as flags and a help request does not exit 0.
func withStrictParsing(commands ...*cli.Command) []*cli.Command {
	for _, verb := range commands {
		verb.ExitZeroIsPermission, verb.FlagsFirst = true, true
	}
	return commands
}
