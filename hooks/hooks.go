// Package hooks embeds the hook scripts and the CI workflows in this directory, and
// renders them for one installation.
package hooks

import (
	"embed"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/event"
	"gitnova/internal/lazyregexp"
)

//go:embed pre-commit pre-commit-bus pre-commit-team post-commit pre-receive
var files embed.FS

// A Script is the file name of a hook script in this directory, or a result of GuardScript.
type Script string

// The scripts.
const (
	Gate             Script = "pre-commit"
	BusCheck         Script = "pre-commit-bus"
	PostCommit       Script = "post-commit"
	ReservationCheck Script = "pre-commit-team"
	PreReceive       Script = "pre-receive"
)

// GuardScript returns the variant of PreReceive that runs the guard of one kind. A
// repository with several values of nova.guard.kind needs one for each.
func GuardScript(kind string) Script { return PreReceive + " " + Script(kind) }

// ConfigNamePrefix starts the name of each hook.<name> setting that the kit writes.
const ConfigNamePrefix = "git-nova-"

// FallbackNamePrefix and a hook's name form the name of the setting that runs the
// commands of that hook after another program has replaced its script.
const FallbackNamePrefix = ConfigNamePrefix + "fallback-"

// A Tool is a program that a script calls.
type Tool string

// The tools.
const (
	Bus    Tool = "git-nova-bus"
	Check  Tool = "git-nova-check"
	Govern Tool = "git-nova-govern"
)

// A Hook is one or more scripts with the values of one installation.
type Hook struct {
	// Scripts run in order, until one fails.
	Scripts []Script
	// Programs holds the absolute path of each Tool, so that the hook works with any
	// PATH. A script searches PATH for a Tool whose path is absent or does not exist.
	Programs map[Tool]string
	// Previous is the path, relative to this hook's directory, of a hook that runs
	// first and whose failure fails this hook. It may be empty.
	Previous string
}

// formatStep returns the shell lines that run command before the last script of h. A
// pre-receive hook saves its standard input, because each program reads the pushed refs.
func (h Hook) formatStep(command string) string {
	if command += " || exit\n"; !strings.HasPrefix(string(h.Scripts[0]), string(PreReceive)) {
		return command
	}
	return "refs=$(cat)\n" + `printf '%s\n' "$refs" | ` + command + "exec <<REFS\n$refs\nREFS\n"
}

// split returns the first two lines of s, the assignments that follow, and the rest.
func (s Script) split() (header string, assignments []string, body string) {
	name, kind, hasKind := strings.Cut(string(s), " ")
	template, _ := files.ReadFile(name) // every Script is embedded
	settings, body, _ := strings.Cut(string(template), "\n\n")
	if hasKind {
		body = strings.Replace(body, "--local nova.guard.kind", "--local --get nova.guard.kind "+kind, 1)
	}
	lines := strings.SplitAfter(settings+"\n", "\n")
	return strings.Join(lines[:2], ""), lines[2 : len(lines)-1], body
}

// Text returns the content of the hook's file.
func (h Hook) Text() []byte {
	var settings, bodies string
	var assignments []string
	for i, script := range h.Scripts {
		header, ownAssignments, body := script.split()
		if settings, assignments = header, append(assignments, ownAssignments...); i < len(h.Scripts)-1 {
			body = h.formatStep("(\n" + body + ")") // a script may call exec or exit
		}
		bodies += "\n" + body
	}
	if len(h.Scripts) > 1 {
		settings = "#!/bin/sh\n" + DescriptionPrefix + "runs the checks of several profiles, until one fails.\n"
	}
	for i, assignment := range assignments {
		if slices.Contains(assignments[:i], assignment) {
			continue
		}
		name, tool, _ := strings.Cut(strings.TrimSpace(assignment), "=")
		if program := h.Programs[Tool(tool)]; program != "" {
			assignment = name + "=" + event.FormatShellCommand(filepath.ToSlash(program)) + "\n"
		}
		settings += assignment
	}
	if h.Previous != "" {
		settings += "previous=" + event.FormatShellCommand(filepath.ToSlash(h.Previous)) + "\n" + h.formatStep(`"$(dirname "$0")/$previous" "$@"`)
	}
	return []byte(settings + bodies)
}

var variablePattern = lazyregexp.New(`(?m)^(bus|check|govern|previous)=((?:[^'\\\n]|'[^']*'|\\')+)$`)

// DescriptionPrefix starts the comment on the second line of every script.
const DescriptionPrefix = "# git-nova: "

var descriptionPattern = lazyregexp.New(`\A(.*\n` + DescriptionPrefix + `).*`)

// Parse recognizes a result of Text, or an unmodified copy of a script. Any other
// file, including an edited script, is user-owned. The wording of the description
// comment is ignored, because it differs between releases. Every other byte of the
// scripts is a stored format: Parse must keep recognizing the installed copies.
func Parse(data []byte) (Hook, bool) {
	text, hook := string(data), Hook{Programs: map[Tool]string{}}
	offsets := map[Script]int{}
	for _, script := range []Script{Gate, BusCheck, ReservationCheck, PostCommit, PreReceive, GuardScript("anchor"), GuardScript("bus"), GuardScript("self")} {
		_, _, body := script.split()
		if offsets[script] = strings.Index(text, body); offsets[script] >= 0 {
			hook.Scripts = append(hook.Scripts, script)
		}
	}
	if len(hook.Scripts) == 0 {
		return Hook{}, false
	}
	slices.SortFunc(hook.Scripts, func(a, b Script) int { return offsets[a] - offsets[b] })
	for _, match := range variablePattern().FindAllStringSubmatch(text, -1) {
		value := strings.NewReplacer(`'\''`, "'", "'", "").Replace(match[2])
		if tool := Tool("git-nova-" + match[1]); match[1] == "previous" {
			hook.Previous = filepath.FromSlash(value)
		} else if value != string(tool) {
			hook.Programs[tool] = filepath.FromSlash(value)
		}
	}
	trimDescription := func(script string) string { return descriptionPattern().ReplaceAllString(script, "$1") }
	if trimDescription(string(hook.Text())) != trimDescription(text) {
		return Hook{}, false
	}
	return hook, true
}
