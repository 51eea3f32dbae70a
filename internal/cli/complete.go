package cli

import (
	"context"
	"embed"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The scripts get candidates from cobra's hidden __complete verb, whose last
// line is ":4" when file names do not apply. Cobra's own scripts cannot
// complete a git subcommand.
//
//go:embed shell
var shellScripts embed.FS

func renderCompletionScript(root *cobra.Command, shell string) (script string, known bool) {
	text, err := shellScripts.ReadFile("shell/" + shell)
	return strings.NewReplacer(
		"@tool@", root.Name(), "@function@", strings.ReplaceAll(root.Name(), "-", "_"), "@summary@", root.Short,
	).Replace(string(text)), err == nil
}

// A CompletionRequest describes the value that the user is typing.
type CompletionRequest struct {
	// Subject is the flag that takes the value, such as "--to", or for an argument, the verb.
	Subject string
	flags   *Flags
}

// GetFlag returns the value of a flag that precedes the cursor, or "".
func (r CompletionRequest) GetFlag(name string) string {
	value, _ := r.flags.GetString(name) // a verb without the flag has no value
	return value
}

// registerCompletions derives completions from the usage texts: a command without
// Args takes no file name, and a value named a|b is one of those words. Any other
// value is completed by tool.Complete.
func registerCompletions(ctx context.Context, tool *Command, cmd *cobra.Command) {
	newCompleter := func(subject string) cobra.CompletionFunc {
		return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			if tool.Complete != nil {
				if candidates, isHandled := tool.Complete(ctx, CompletionRequest{Subject: subject, flags: cmd.Flags()}); isHandled {
					return filterByPrefix(typed, candidates)
				}
			}
			return nil, cobra.ShellCompDirectiveDefault
		}
	}
	switch {
	case cmd.Use == cmd.Name():
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	case cmd.ValidArgsFunction == nil:
		cmd.ValidArgsFunction = newCompleter(cmd.Name())
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		completer := newCompleter("--" + flag.Name)
		if value, _ := pflag.UnquoteUsage(flag); strings.Contains(value, "|") {
			completer = func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
				return filterByPrefix(typed, strings.Split(value, "|"))
			}
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, completer) // fails only for a flag that is unknown or already registered
	})
	for _, verb := range cmd.Commands() {
		registerCompletions(ctx, tool, verb)
	}
}

// completeVerbs completes the arguments of help.
func completeVerbs(help *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var verbs []string
	if cmd, rest, err := help.Root().Find(args); err == nil && len(rest) == 0 {
		for _, verb := range listVisibleVerbs(cmd) {
			verbs = append(verbs, cobra.CompletionWithDesc(verb.Name(), verb.Short))
		}
	}
	return filterByPrefix(typed, verbs)
}

func filterByPrefix(typed string, words []string) (matches []string, _ cobra.ShellCompDirective) {
	for _, word := range words {
		if strings.HasPrefix(word, typed) {
			matches = append(matches, word)
		}
	}
	return matches, cobra.ShellCompDirectiveNoFileComp
}
