package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/fuse"
)

// insertFlagTerminator inserts "--" before a surface or reason that the flag
// parser could take for a flag. A surface name may be untrusted input: if it were
// parsed as a flag, check would pass without checking any quarantine.
func insertFlagTerminator(args []string) []string {
	var verb []string
	boxSeen := false
	for i := 0; i < len(args); i++ {
		arg, name := args[i], strings.Join(verb, " ")
		switch {
		case arg == "-h" || arg == "--help":
		case boxSeen && name == "check" && i == len(args)-1,
			boxSeen && name == "lockdown" && arg != "--" && !looksLikeFlag(arg):
			return slices.Insert(slices.Clone(args), i, "--")
		case arg == "--":
			return args
		case arg == "--box":
			boxSeen = true
			i++
		case strings.HasPrefix(arg, "--box="):
			boxSeen = true
		case strings.HasPrefix(arg, "-"):
		case name == "lift" && arg == "lockdown":
			// Drop the other arguments, so that no flag error suggests that the command could succeed.
			return append([]string{"lift", "lockdown"}, slices.DeleteFunc(slices.Clone(args), func(a string) bool { return a != "--json" })...)
		case name == "" || name == "lift":
			verb = append(verb, arg)
		default:
			return args
		}
	}
	return args
}

// looksLikeFlag reports whether arg has the form --name or --name=value. An unknown
// flag such as --dry-run must not become the reason of an irreversible lockdown.
func looksLikeFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return strings.HasPrefix(name, "--") && !strings.Contains(name, " ")
}

// boxFlag is the value of --box. It rejects mistyped paths, which would name a
// missing file and therefore read as a clear box.
type boxFlag string

func (b *boxFlag) String() string { return string(*b) }
func (b *boxFlag) Type() string   { return "string" }

func (b *boxFlag) Set(path string) error {
	switch {
	case strings.HasPrefix(path, "-"):
		return errors.New("expected a path, found a flag")
	case strings.HasPrefix(path, "~"):
		return errors.New("the shell did not expand the ~")
	case strings.TrimSpace(path) != path:
		return errors.New("the path starts or ends with white space")
	}
	*b = boxFlag(path)
	return nil
}

// withBoxFlag declares --box and passes its value to run.
func withBoxFlag(run func(c *cli.Call, box string) error) func(*cli.Flags) func(*cli.Call) error {
	return func(flags *cli.Flags) func(*cli.Call) error {
		var box boxFlag
		flags.Var(&box, "box", "the `path` of the fuse box, before any surface or reason; a missing file is clear")
		return func(c *cli.Call) error { return run(c, string(box)) }
	}
}

// parseSurface returns the first argument as a normalized surface name.
func parseSurface(c *cli.Call) (string, error) {
	if len(c.Args) > 0 && strings.HasPrefix(c.Args[0], "-") {
		return "", &cli.UsageError{
			Reason: fmt.Sprintf("invalid surface %q: must not start with a dash", event.Truncate(c.Args[0])),
			Hint:   "if it is a flag, put it before --box",
		}
	}
	if len(c.Args) > 0 {
		if surface := fuse.NormalizeSurface(c.Args[0]); surface != "" {
			return surface, nil
		}
	}
	return "", &cli.UsageError{Reason: "a surface is required, and cannot be blank", Hint: "the name of an input source, such as a-forum"}
}

// parseSingleSurface is like parseSurface, but rejects further arguments.
func parseSingleSurface(c *cli.Call) (string, error) {
	surface, err := parseSurface(c)
	if err == nil && len(c.Args) > 1 {
		err = &cli.UsageError{
			Reason: fmt.Sprintf("unexpected argument %q", event.Truncate(c.Args[1])),
			Hint:   "name one surface, after the flags; quote it if it has spaces",
		}
	}
	return surface, err
}

// parseReason joins and normalizes the arguments from index skip on.
func parseReason(c *cli.Call, skip int) (string, error) {
	if reason := fuse.NormalizeReason(strings.Join(c.Args[min(skip, len(c.Args)):], " ")); reason != "" {
		return reason, nil
	}
	return "", &cli.UsageError{Reason: "a reason is required, and cannot be blank", Hint: "a short description of what you observed; it is stored in the box"}
}
