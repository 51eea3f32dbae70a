package main

import (
	"fmt"
	"io"

	"gitnova/internal/cli"
	"gitnova/internal/harness"
)

func newHookCommand() *cli.Command {
	return &cli.Command{
		Name:    "hook",
		Summary: "answer a hook of a coding agent's harness",
		Description: `Reads the harness's JSON on stdin, and answers in its format: announces new notes,
denies an edit of a reserved path, and blocks a stop once while a note is unread.
git nova-kit init --profile team registers it.

Harnesses treat exit code 2 as a denial, so a missing or broken bus exits 0 with one
warning, and an invalid --harness exits 1. Only --wake exits 2, to wake Claude Code.`,
		Examples: []string{`echo '{"hook_event_name":"SessionStart","session_id":"1"}' | git nova-bus hook --harness claude`},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			name := flags.String("harness", "", "the program that runs the hook: `claude|codex|gemini|cursor`")
			isWaker := flags.Bool("wake", false, "wait for a note, and then start a turn in the idle session (claude and codex)")
			activityFile := flags.String("fetch", "", "only poll the remote, until this `file` is 5 minutes old; a hook starts this in the background")
			return func(call *cli.Call) error {
				if *activityFile != "" {
					return harness.Fetch(call.Context, *activityFile)
				}
				response, err := runHook(call, *name, *isWaker)
				if err != nil {
					_, _ = fmt.Fprintf(call.Stderr, "%s: %v\n", call.FormatCommand("hook"), err)
					return cli.ErrCheckFailed
				}
				// A harness that has closed its pipes needs no answer.
				_, _ = call.Out.Write(response.Stdout)
				if response.Stderr != "" {
					_, _ = io.WriteString(call.Stderr, response.Stderr)
				}
				if response.IsWake {
					return cli.ErrCouldNotRun
				}
				return nil
			}
		},
	}
}

func runHook(call *cli.Call, name string, isWaker bool) (harness.Response, error) {
	h, err := harness.Find(name)
	if err != nil {
		return harness.Response{}, err
	} else if isWaker {
		return h.Wake(call.Context, call.Stdin)
	}
	return h.Answer(call.Context, call.Stdin), nil
}
