package main

import (
	"cmp"
	"errors"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newNamesCommand() *cli.Command {
	return &cli.Command{
		Name:     "names",
		Summary:  "list the names, aliases and groups that a To: line may use",
		Examples: []string{"git nova-bus names"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			c := newCommonFlags(f).withMax()
			return func(call *cli.Call) error {
				return c.runWithBus(call, "NAMES", nil, func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitNames(bus.Roster(call.Context))
				})
			}
		},
	}
}

func newInitCommand() *cli.Command {
	return &cli.Command{
		Name:    "init",
		Args:    "[NAME[=EMAIL]...]",
		Summary: "create a bus",
		Description: `With --project, the bus is stored in the git directory of the enclosing project
and shared by all its worktrees. It stays on this machine unless --remote names a
remote or a URL; the branch defaults to nova-bus. Then run join in each worktree.

Otherwise the bus is the current directory, or --bus; a repository is created
there if it is not the root of one. In a clone, the first commit is pushed.

Each NAME becomes a sender with a lane, whose commits carry EMAIL. Your git email
is recorded in .novaconfig as the keeper, who may change the roster.`,
		Examples: []string{"git nova-bus init --bus ../new-bus Ada=ada@example.com Bo=bo@example.com --reader Dana --group 'All=Ada,Bo,Dana'"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var options gitbus.InitOptions
			f.StringArrayVar(&options.Readers, "reader", nil, "the `name` of a participant who receives notes but cannot send; repeats")
			groups := f.StringArray("group", nil, "a group, as `NAME=MEMBER,MEMBER`; repeats")
			f.StringVar(&options.Keeper, "keeper", "", "the keeper's `email`, if not your git email")
			f.BoolVar(&options.Project, "project", false, "create the bus beside the code, outside the project's branches and files")
			f.BoolVar(&options.InTree, "in-tree", false, "commit the bus into a repository that tracks other files")
			c := newCommonFlags(f).withRoute()
			return func(call *cli.Call) error {
				var argsErr error
				if len(call.Args) == 0 && !options.Project {
					argsErr = &cli.UsageError{Reason: "name the participants; refusing to guess", Hint: "each sender, as NAME or NAME=EMAIL"}
				}
				if err := errors.Join(argsErr, call.RequireAtMostOne("project", "in-tree"), c.decodeNumbers(call)); err != nil {
					return err
				}
				for _, arg := range call.Args {
					options.Senders = append(options.Senders, parseSender(arg))
				}
				for _, group := range *groups {
					options.Groups = append(options.Groups, parseGroup(group))
				}
				options.Route = c.route
				return toExitError(c.newEmitter(call).EmitInit(gitbus.Init(call.Context, cmp.Or(c.dir, "."), options)))
			}
		},
	}
}

// parseSender parses NAME, NAME=EMAIL or git's form, NAME <EMAIL>.
func parseSender(arg string) gitbus.Participant {
	name, email := arg, ""
	if index := strings.IndexAny(arg, "=<"); index >= 0 {
		name, email = arg[:index], strings.Trim(arg[index+1:], "<> ")
	}
	return gitbus.Participant{Name: strings.TrimSpace(name), GitEmail: email}
}

func newJoinCommand() *cli.Command {
	return &cli.Command{
		Name:    "join",
		Summary: "record who uses this worktree, as the default for the other verbs",
		Description: `In a project, it adds a name that the roster lacks, and in a new clone it fetches
the bus. --remote, a name or a URL, publishes a local bus there, or fetches a bus
from somewhere other than origin.

In a bus checkout, it writes nova.bus.name, receiptMaxWords, remote and branch to
git config. The first join takes the remote and the branch from the upstream of
the checked-out branch. An omitted flag keeps its recorded value.`,
		Examples: []string{"git nova-bus join --as Ada"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			box := f.String("box", "", "the nova-fuse `file` that every read checks for a lockdown, or a quarantine of bus:NAME")
			force := f.Bool("force", false, "use a name that another worktree or machine uses, or replace a recorded name or remote")
			c := newCommonFlags(f).withAs().withReceiptMaxWords().withConnection()
			return func(call *cli.Call) error {
				if err := errors.Join(call.RequireNonEmpty("as", "box", "bus", "remote", "branch"), c.decodeNumbers(call)); err != nil {
					return err
				}
				options := gitbus.JoinOptions{As: c.as, ReceiptMaxWords: c.receiptMaxWords, Route: c.route, Box: *box, Force: *force}
				joined, err := gitbus.Join(call.Context, c.dir, options)
				if invalid, ok := errors.AsType[*gitbus.RequestError](err); ok && invalid.Code == gitbus.CodeMissingValue && invalid.Field == gitbus.FieldAs {
					return call.RequireFlags("as")
				}
				return toExitError(c.newEmitter(call).EmitJoin(joined, err))
			}
		},
	}
}
