package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

func (c *Call) newHelpCommand(root *cobra.Command) *cobra.Command {
	help := c.buildCommand(&Command{
		Name:    "help",
		Args:    "[VERB]",
		Summary: "print the help of the tool or of one verb",
		Setup: func(flags *Flags) func(*Call) error {
			format := flags.String("format", "", "print the tool's man page or a shell's completion script instead: `man|bash|zsh|fish`")
			return func(call *Call) error {
				cmd, rest, err := root.Find(call.Args)
				switch {
				case err != nil || len(rest) > 0:
					return call.newVerbError(cmd, rest)
				case call.IsFlagSet("format"):
					return call.printFormat(root, *format)
				}
				call.printHelp(cmd)
				return nil
			}
		},
	})
	help.ValidArgsFunction = completeVerbs
	return help
}

func (c *Call) printFormat(root *cobra.Command, format string) error {
	text, known := renderCompletionScript(root, format)
	if format == "man" {
		text = renderManPage(root)
	} else if !known {
		return fmt.Errorf("--format requires man, bash, zsh or fish, not %s", quoteArgument(format))
	}
	_, _ = c.Out.Write([]byte(text)) // Flush reports a failure
	return nil
}

func (c *Call) printHelp(cmd *cobra.Command) {
	var page strings.Builder
	fmt.Fprintf(&page, "%s: %s\n\nusage: %[1]s %[3]s\n", c.getCommandPath(cmd), cmd.Short, cmd.Annotations[operandsAnnotation])
	if cmd.Long != "" {
		fmt.Fprintf(&page, "\n%s\n", strings.TrimSpace(cmd.Long))
	}
	if cmd.HasSubCommands() {
		page.WriteString("\nverbs:\n")
		for _, verb := range listVisibleVerbs(cmd) {
			fmt.Fprintf(&page, "  %-15s %s\n", verb.Name(), verb.Short)
		}
	}
	cmd.InheritedFlags() // merges --json into Flags
	fmt.Fprintf(&page, "\nflags:\n%s", formatFlagUsages(cmd.Flags()))
	if cmd.Example != "" {
		page.WriteString("\nexamples:\n")
		for line := range strings.SplitSeq(cmd.Example, "\n") {
			fmt.Fprintf(&page, "  %s\n", strings.ReplaceAll(line, "git "+cmd.Root().Name(), c.Tool))
		}
	}
	_, _ = c.Out.Write([]byte(page.String())) // Flush reports a failure
}

// formatFlagUsages prints a boolean flag as --json. pflag prints
// --json[=true|false] if the value has an IsBoolFlag method, so the copies hide it.
func formatFlagUsages(flags *Flags) string {
	var copies Flags
	flags.VisitAll(func(flag *pflag.Flag) {
		flagCopy := *flag
		if flag.Value.Type() == "bool" {
			flagCopy.Value = struct{ pflag.Value }{flag.Value}
		}
		copies.AddFlag(&flagCopy)
	})
	return copies.FlagUsagesWrapped(helpWidth)
}

func listVisibleVerbs(cmd *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(cmd.Commands()), func(verb *cobra.Command) bool { return verb.Hidden })
}

// operandsAnnotation is the key under which a cobra.Command holds the result of formatOperands.
const operandsAnnotation = "operands"

// formatOperands returns the text after a command's name in its usage line.
func formatOperands(definition *Command) string {
	if definition.Setup == nil {
		return "VERB [flags]"
	}
	return strings.TrimSpace("[flags] " + definition.Args)
}
