package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/proxy"
	"gitnova/internal/textfile"
)

func newChatVerb() *cli.Command {
	return &cli.Command{
		Name:    "chat",
		Args:    "PROMPT",
		Summary: "send one prompt to a model, if the kernel allows it",
		Description: `Prints the reply on stdout and its receipts on stderr; --json prints both as one
object. A PROMPT of - is read from stdin. Exits 1 if the call is not allowed.`,
		Examples: exampleRequest[:2],
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var flags governorFlags
			flags.declare(f)
			f.SetNormalizeFunc(func(_ *cli.Flags, name string) pflag.NormalizedName {
				if name == "receipts" { // infinity-core's name for the flag
					name = "log"
				}
				return pflag.NormalizedName(name)
			})
			return func(c *cli.Call) error {
				prompt, err := readPromptArgument(c)
				if err != nil {
					return err
				}
				governor, err := flags.open(c, "infinity-core-runtime", false)
				if err != nil {
					return err
				}
				result, failure := governor.Chat(cli.NewSignalContext(c.Context), prompt)
				if failure != nil {
					return reportChatFailure(c, failure)
				}
				return printChatResult(c, result)
			}
		},
	}
}

func readPromptArgument(c *cli.Call) (string, error) {
	if len(c.Args) != 1 {
		return "", errors.New("expected one quoted prompt, or - for stdin")
	}
	if c.Args[0] != "-" {
		return c.Args[0], nil
	}
	text, err := textfile.Read(c.Stdin, "the prompt", 16<<20)
	return string(text), err
}

func reportChatFailure(c *cli.Call, failure *proxy.Error) error {
	if failure.Cause != nil && failure.ProposalHash == "" {
		problem := failure.Code + ": " + failure.Message
		if cause := failure.Cause.Error(); !strings.Contains(problem, cause) {
			problem += ": " + cause
		}
		return errors.New(problem)
	}
	c.Out.Emit(event.New("CHAT REFUSED").Str("code", failure.Code).Str("receipt", **failure.Receipt).
		Str("hash", failure.ProposalHash).Message("reason", failure.Message).Block("approve_with", failure.ApproveWith))
	return cli.ErrCheckFailed
}
