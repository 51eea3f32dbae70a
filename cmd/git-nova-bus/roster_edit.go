package main

import (
	"errors"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/cli"
)

func newRosterCommand() *cli.Command {
	return &cli.Command{
		Name:        "roster",
		Summary:     "add and retire participants, set groups, and add keepers",
		Description: "Each verb commits one change with your git identity, which must be a keeper's, and pushes it.",
		Examples:    []string{"git nova-bus roster add Eve=eve@example.com"},
		Verbs:       []*cli.Command{newRosterAddCommand(), newRosterRetireCommand(), newRosterGroupCommand(), newRosterKeeperCommand()},
	}
}

func newRosterAddCommand() *cli.Command {
	return &cli.Command{
		Name:        "add",
		Args:        "NAME[=EMAIL]...",
		Summary:     "add participants, or reinstate retired ones",
		Description: "Each NAME becomes a sender with a lane, whose commits carry EMAIL.",
		Examples:    []string{"git nova-bus roster add Eve=eve@example.com --alias reviewer", "git nova-bus roster add Flo --reader"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			asReaders := f.Bool("reader", false, "add participants who receive notes but cannot send")
			aliases := f.StringArray("alias", nil, "another `spelling` of the one NAME; repeats")
			c := newRosterFlags(f)
			return func(call *cli.Call) error {
				argsErr := requireNames(call.Args)
				if len(*aliases) > 0 && len(call.Args) > 1 {
					argsErr = errors.New("--alias requires exactly one NAME")
				}
				return c.runWithBus(call, "ROSTER", argsErr, func(bus *gitbus.Bus) error {
					participants := make([]gitbus.Participant, len(call.Args))
					for i, arg := range call.Args {
						participants[i] = parseSender(arg)
						participants[i].Aliases = *aliases
					}
					return c.newEmitter(call).EmitRosterUpdate(bus.AddParticipants(call.Context, participants, gitbus.AddOptions{Route: c.route, AsReaders: *asReaders}))
				})
			}
		},
	}
}

func newRosterRetireCommand() *cli.Command {
	return &cli.Command{
		Name:        "retire",
		Args:        "NAME...",
		Summary:     "refuse new notes from and to participants",
		Description: "Their notes stay valid. They leave each group that has another member.",
		Examples:    []string{"git nova-bus roster retire Bo"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			c := newRosterFlags(f)
			return func(call *cli.Call) error {
				return c.runWithBus(call, "ROSTER", requireNames(call.Args), func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitRosterUpdate(bus.RetireParticipants(call.Context, call.Args, c.route))
				})
			}
		},
	}
}

func newRosterGroupCommand() *cli.Command {
	return &cli.Command{
		Name:        "group",
		Args:        "GROUP MEMBER...",
		Summary:     "create a group, or replace its members",
		Description: "The form of init, GROUP=MEMBER,MEMBER, is also accepted.",
		Examples:    []string{"git nova-bus roster group Reviewers Ada Bo"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			c := newRosterFlags(f)
			return func(call *cli.Call) error {
				var group gitbus.Group
				if len(call.Args) > 0 {
					group = parseGroup(call.Args[0])
					group.Members = append(group.Members, splitNames(strings.Join(call.Args[1:], ","))...)
				}
				return c.runWithBus(call, "ROSTER", requireNames(group.Members), func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitRosterUpdate(bus.SetGroup(call.Context, group, c.route))
				})
			}
		},
	}
}

func newRosterKeeperCommand() *cli.Command {
	return &cli.Command{
		Name:        "keeper",
		Args:        "EMAIL...",
		Summary:     "let other people change the roster",
		Description: "EMAIL is their git email. Their agents can then join a project bus under new names.",
		Examples:    []string{"git nova-bus roster keeper lee@example.com"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			c := newRosterFlags(f)
			return func(call *cli.Call) error {
				var argsErr error
				if len(call.Args) == 0 {
					argsErr = &cli.UsageError{Reason: "give at least one email address"}
				}
				return c.runWithBus(call, "ROSTER", argsErr, func(bus *gitbus.Bus) error {
					return c.newEmitter(call).EmitRosterUpdate(bus.AddKeepers(call.Context, call.Args, c.route))
				})
			}
		},
	}
}

func newRosterFlags(f *cli.Flags) *commonFlags {
	return newCommonFlags(f).withConnection().require("remote", "branch")
}

func requireNames(names []string) error {
	if len(names) == 0 {
		return &cli.UsageError{Reason: "name at least one participant"}
	}
	return nil
}

// parseGroup parses NAME=MEMBER,MEMBER.
func parseGroup(arg string) gitbus.Group {
	name, members, _ := strings.Cut(arg, "=")
	return gitbus.Group{Name: name, Members: splitNames(members)}
}

func splitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
