package main

import (
	"errors"
	"fmt"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

// commonFlags holds the flags that verbs share. Each verb declares the ones that it
// accepts with the with methods.
type commonFlags struct {
	flags *cli.Flags

	dir, as              string
	receiptMaxWords, max int
	route                gitbus.Route
	timeoutSeconds       int
	legacyBefore         string
	// required lists the flags that must be given, unless join recorded them.
	required []string
}

func newCommonFlags(flags *cli.Flags) *commonFlags {
	c := &commonFlags{flags: flags}
	flags.StringVar(&c.dir, "bus", "", "the `directory` of the bus or its project; default: $NOVA_BUS, or the enclosing one")
	return c
}

func (c *commonFlags) require(flags ...string) *commonFlags {
	c.required = append(c.required, flags...)
	return c
}

func (c *commonFlags) withAs() *commonFlags {
	c.flags.StringVar(&c.as, "as", "", "your `name` on the roster; default: $NOVA_BUS_AS, or the one that join --as NAME recorded for this worktree")
	return c
}

func (c *commonFlags) withReceiptMaxWords() *commonFlags {
	c.flags.IntVar(&c.receiptMaxWords, "receipt-max-words", 0, "a note of fewer than `n` words may be a receipt even without Kind: receipt (40 is typical); join records it")
	return c
}

func (c *commonFlags) withMax() *commonFlags {
	c.flags.IntVar(&c.max, "max", 0, "list at most `n` of each kind, and print the totals (0 lists all)")
	return c
}

func (c *commonFlags) withDestination() *commonFlags {
	c.flags.StringVar(&c.route.Remote, "remote", "", "the `name` of the git remote that hosts the bus; join records it")
	c.flags.StringVar(&c.route.Branch, "branch", "", "the `name` of the bus's branch; join records it")
	return c
}

func (c *commonFlags) withConnection() *commonFlags {
	c.withDestination()
	c.flags.IntVar(&c.route.Attempts, "attempts", gitbus.DefaultAttempts, "push at most `n` times when other writers push first")
	c.flags.IntVar(&c.timeoutSeconds, "git-timeout", int(gitbus.DefaultTimeout.Seconds()), "the timeout of each connection, in `seconds`")
	c.flags.BoolVar(&c.route.NoVerify, "no-verify", false, "skip your pre-commit, commit-msg and pre-push hooks")
	return c
}

func (c *commonFlags) withRoute() *commonFlags {
	c.withConnection()
	c.flags.BoolVar(&c.route.NoPush, "no-push", false, "only commit; the next send or sync publishes")
	return c
}

func (c *commonFlags) withLegacy() *commonFlags {
	c.flags.StringVar(&c.legacyBefore, "legacy-before", "", "treat notes before this UTC `date` or timestamp as history")
	return c
}

// decodeNumbers converts --git-timeout, and rejects an explicit zero, which gitbus
// would read as a request for the default.
func (c *commonFlags) decodeNumbers(call *cli.Call) error {
	const maxTimeoutSeconds = 1 << 30 // avoids overflow of time.Duration
	c.route.Timeout = time.Duration(min(c.timeoutSeconds, maxTimeoutSeconds)) * time.Second
	var problems []error
	for _, bound := range []struct {
		flag    string
		minimum int
	}{{"attempts", 1}, {"git-timeout", 1}, {"max", 0}, {"receipt-max-words", 1}} {
		if call.IsFlagSet(bound.flag) {
			problems = append(problems, call.RequireAtLeast(bound.flag, bound.minimum))
		}
	}
	return errors.Join(problems...)
}

func (c *commonFlags) parseLegacyCutoff(call *cli.Call) (gitbus.SwitchDay, error) {
	if !call.IsFlagSet("legacy-before") {
		return gitbus.SwitchDay{}, nil
	}
	cutoff, err := gitbus.ParseSwitchDay(c.legacyBefore)
	if err != nil {
		return cutoff, fmt.Errorf("--legacy-before %w", err)
	}
	return cutoff, nil
}

// parseOptionalTime parses text, the value of flag. It returns the zero time if flag is omitted.
func parseOptionalTime(call *cli.Call, flag, text string) (at time.Time, err error) {
	if call.IsFlagSet(flag) {
		if at, err = gitbus.ParseTime(text); err != nil {
			err = fmt.Errorf("--%s %w", flag, err)
		}
	}
	return at, err
}

// requireOneNote returns an error unless there is exactly one positional argument.
func requireOneNote(call *cli.Call) error {
	if len(call.Args) != 1 || call.Args[0] == "" {
		return &cli.UsageError{Reason: "name one note", Hint: "its id, or its path from the root of the bus"}
	}
	return nil
}
