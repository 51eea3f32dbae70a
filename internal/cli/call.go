package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gitnova/internal/event"
)

// A Call is one invocation of a verb.
type Call struct {
	Context context.Context
	// Tool is the name by which the user invoked the tool, for messages and suggestions.
	Tool  string
	Args  []string
	Stdin io.Reader
	// Stderr is for progress output on a terminal. All other output goes through Out.
	Stderr io.Writer
	Out    *event.Writer

	flags *Flags
	// helpExitsNonZero is set when help was printed but exit code 0 would be misleading.
	helpExitsNonZero bool
}

// A UsageError is a reason why a verb cannot run, with an optional hint.
// Errors combined with errors.Join print on separate lines.
type UsageError struct{ Reason, Hint string }

func (e *UsageError) Error() string { return e.Reason }

// IsFlagSet reports whether the flag was on the command line.
func (c *Call) IsFlagSet(flag string) bool { return c.flags.Changed(flag) }

// RequireFlags returns a UsageError for each of flags that is unset or empty, sorted by name.
func (c *Call) RequireFlags(flags ...string) error {
	var missing []error
	for _, name := range slices.Sorted(slices.Values(flags)) {
		flag := c.flags.Lookup(name)
		if flag.Changed && flag.Value.String() != "" {
			continue
		}
		_, usage := pflag.UnquoteUsage(flag)
		missing = append(missing, &UsageError{Reason: "--" + name + " is required; refusing to guess", Hint: usage})
	}
	return errors.Join(missing...)
}

// RequireNonEmpty rejects each of flags that is set to the empty string, which
// is what an unset shell variable expands to.
func (c *Call) RequireNonEmpty(flags ...string) error {
	return c.RequireFlags(slices.DeleteFunc(slices.Clone(flags), func(name string) bool { return !c.IsFlagSet(name) })...)
}

// SetDefault sets flag to a value from another source, such as git config. It
// does nothing if the flag is undeclared or already set, or if value is empty.
func (c *Call) SetDefault(flag, value string) error {
	if value == "" || c.flags.Lookup(flag) == nil || c.IsFlagSet(flag) {
		return nil
	}
	return c.flags.Set(flag, value)
}

// RequireAtMostOne returns an error if more than one of flags is set.
func (c *Call) RequireAtMostOne(flags ...string) error {
	var given []string
	for _, name := range flags {
		if c.IsFlagSet(name) {
			given = append(given, "--"+name)
		}
	}
	if len(given) > 1 {
		return fmt.Errorf("%s cannot be given together; choose one", strings.Join(given, " and "))
	}
	return nil
}

// RequireAtLeast returns an error if the integer flag is set to less than minimum.
func (c *Call) RequireAtLeast(flag string, minimum int) error {
	if value, err := c.flags.GetInt(flag); err != nil || c.IsFlagSet(flag) && value < minimum {
		return fmt.Errorf("--%s requires an integer of at least %d", flag, minimum)
	}
	return nil
}

// FormatCommand returns a shell command that invokes this tool with args.
func (c *Call) FormatCommand(args ...string) string {
	return c.Tool + " " + event.FormatShellCommand(args...)
}

func (c *Call) emitError(command string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && strings.Contains(err.Error(), "\n") {
		for _, each := range joined.Unwrap() {
			c.emitError(command, each)
		}
		return
	}
	hint := ""
	if usageError, ok := errors.AsType[*UsageError](err); ok {
		hint = usageError.Hint
	}
	c.Out.EmitUsageError(command, err.Error(), hint)
}

func (c *Call) newUsageError(problem string) error {
	return fmt.Errorf("%s; run: %s help", problem, c.Tool)
}

func (c *Call) newVerbError(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return c.newUsageError("no verb given")
	}
	problem := "unknown verb " + quoteArgument(args[0])
	cmd.SuggestionsMinimumDistance = 2
	if suggestions := cmd.SuggestionsFor(args[0]); len(suggestions) > 0 {
		problem += " (did you mean " + suggestions[0] + "?)"
	}
	return c.newUsageError(problem)
}

func quoteArgument(argument string) string { return strconv.Quote(event.Truncate(argument)) }
