// Package cli derives a tool's flag parsing, usage errors, help, man page, shell
// completion and exit code from its Command definition.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gitnova/internal/event"
)

// The exit codes of every tool.
const (
	exitPassed      = 0
	exitCheckFailed = 1
	exitCouldNotRun = 2
)

// ErrCheckFailed makes the tool exit 1: the verb ran and has already printed why
// it failed. Any other error exits 2.
var ErrCheckFailed = errors.New("check failed")

// ErrCouldNotRun makes the tool exit 2 without a message, for a verb that has printed its own.
var ErrCouldNotRun = errors.New("could not run")

// Flags is the set on which a command declares its flags.
type Flags = pflag.FlagSet

// A Command is a tool, or one of its verbs.
type Command struct {
	// Name is the verb, or the tool's plain name, such as "nova-bus".
	Name string
	// Args names the positional arguments in the usage line. A command
	// without Args rejects positional arguments.
	Args string
	// Summary is one line; Description is the paragraphs of the help page.
	Summary, Description string
	// Examples are shell lines at the end of the help. Each invokes the tool
	// through git, as in "git nova-bus inbox". Tests run them and expect exit
	// code 0, unless the line ends with a comment such as "# exits 1".
	Examples []string
	// Setup declares the flags and returns the function that runs the command.
	// A flag's usage text describes its value, because usage errors print it
	// as a hint. A word in backquotes names the value.
	Setup func(*Flags) func(*Call) error
	Verbs []*Command
	// ExitZeroIsPermission makes --help exit 2, for verbs whose exit code 0 authorizes an action.
	ExitZeroIsPermission bool
	// FlagsFirst stops flag parsing at the first positional argument, so that
	// free text may start with a dash.
	FlagsFirst bool
	// Table, if set on a tool, lays out its listings on a terminal, and shows its progress there.
	Table *event.TableStyle
	// Complete, if set on a tool, returns the values that a shell offers, each with an
	// optional tab and description. isHandled is false to offer file names.
	Complete func(context.Context, CompletionRequest) (candidates []string, isHandled bool)
}

// Main runs the tool with the process's arguments and exits.
func Main(tool *Command) {
	os.Exit(run(context.Background(), tool, getInvokedName(os.Args[0]), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// getInvokedName returns the tool's name as the user typed it. Git sets GIT_EXEC_PATH
// for the subcommands that it starts.
func getInvokedName(argv0 string) string {
	name := strings.TrimSuffix(filepath.Base(argv0), ".exe")
	if rest, ok := strings.CutPrefix(name, "git-"); ok && os.Getenv("GIT_EXEC_PATH") != "" {
		return "git " + rest
	}
	return name
}

// run runs the tool under the given name and returns its exit code.
func run(ctx context.Context, tool *Command, name string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	call := &Call{Context: ctx, Tool: name, Stdin: stdin, Stderr: stderr, Out: event.NewWriter(stdout, stderr)}
	call.configureTerminal(tool)
	root := call.buildTool(selectVerb(tool, args))
	root.SetOut(call.Out)
	root.SetErr(stderr)
	if len(args) > 0 && args[0] == "--version" {
		args = append([]string{"version"}, args[1:]...)
	}
	if len(args) > 0 && args[0] == cobra.ShellCompRequestCmd {
		root.InitDefaultHelpCmd()
		registerCompletions(ctx, tool, root)
	}
	root.SetArgs(append([]string{}, args...))

	executed, err := root.ExecuteC()
	code := exitPassed
	switch {
	case executed.Name() == cobra.ShellCompRequestCmd:
		// Shells ignore the exit code, and any other caller would read 0 as a passed check.
		call.Out.EmitUsageError(name, executed.CalledAs()+" is for shell completion", "for a file of that name, write ./"+executed.CalledAs())
		code = exitCouldNotRun
	case errors.Is(err, ErrCheckFailed):
		code = exitCheckFailed
	case errors.Is(err, ErrCouldNotRun):
		code = exitCouldNotRun
	case err != nil:
		call.emitError(call.getCommandPath(executed), err)
		code = exitCouldNotRun
	case call.helpExitsNonZero:
		code = exitCouldNotRun
	}
	if err := call.Out.Flush(); err != nil {
		report := event.NewWriter(io.Discard, stderr)
		report.EmitUsageError(name, "cannot write the output: "+err.Error(), "")
		_ = report.Flush() // no stream remains on which to report a failure
		return exitCouldNotRun
	}
	return code
}

// selectVerb returns tool with only the verb that args starts with, if there is one.
// Defining the flags of all verbs would take a tenth of a short run.
func selectVerb(tool *Command, args []string) *Command {
	index := slices.IndexFunc(tool.Verbs, func(verb *Command) bool { return len(args) > 0 && verb.Name == args[0] })
	if index < 0 {
		return tool
	}
	selected := *tool
	selected.Verbs = tool.Verbs[index : index+1]
	return &selected
}

func (c *Call) buildTool(tool *Command) *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = ""
	root := c.buildCommand(tool)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.DisableDefaultCmd = true
	root.PersistentFlags().BoolVar(&c.Out.JSON, "json", false, "print one JSON object a line, all on stdout")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return c.newUsageError(explainFlagError(cmd, err)) })
	root.AddCommand(c.buildCommand(newVersionCommand()))
	root.SetHelpCommand(c.newHelpCommand(root))
	return root
}

func (c *Call) buildCommand(definition *Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:     strings.TrimSpace(definition.Name + " " + definition.Args),
		Short:   definition.Summary,
		Long:    definition.Description,
		Example: strings.Join(definition.Examples, "\n"),
		Args:    cobra.ArbitraryArgs,
	}
	cmd.Annotations = map[string]string{operandsAnnotation: formatOperands(definition)}
	cmd.Flags().SortFlags = false
	cmd.Flags().SetInterspersed(!definition.FlagsFirst)
	var verb func(*Call) error
	if definition.Setup != nil {
		verb = definition.Setup(cmd.Flags())
		rejectRepeatedFlags(cmd.Flags())
	} else {
		// Report the unknown verb instead of the flags that follow it.
		cmd.FParseErrWhitelist.UnknownFlags = true
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c.Args, c.flags = args, cmd.Flags()
		switch {
		case verb == nil:
			return c.newVerbError(cmd, args)
		case definition.Args == "" && len(args) > 0:
			return c.newUsageError("unexpected argument " + quoteArgument(args[0]))
		}
		if err := c.applyEnvironmentDefaults(); err != nil {
			return err
		}
		return verb(c)
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		c.helpExitsNonZero = definition.ExitZeroIsPermission || verb == nil && cmd.Flags().NArg() > 0
		c.printHelp(cmd)
	})
	for _, each := range definition.Verbs {
		cmd.AddCommand(c.buildCommand(each))
	}
	return cmd
}

// getCommandPath returns the full name of cmd, starting with the invoked name of the tool.
func (c *Call) getCommandPath(cmd *cobra.Command) string {
	if !cmd.HasParent() {
		return c.Tool
	}
	return c.getCommandPath(cmd.Parent()) + " " + cmd.Name()
}
