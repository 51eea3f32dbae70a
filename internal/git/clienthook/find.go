// Package clienthook runs the user's pre-commit, commit-msg and pre-push hooks
// for commits and pushes that are made in process. It skips the kit's own hook
// scripts, because the caller has already validated what they check.
package clienthook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gitnova/hooks"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/subprocess"
)

// An Event is the name of a hook in githooks(5).
type Event string

// The events that a Runner supports.
const (
	PreCommit Event = "pre-commit"
	CommitMsg Event = "commit-msg"
	PrePush   Event = "pre-push"
)

// A Runner holds the hooks of one repository. A nil Runner has none.
type Runner struct {
	// WorkTree and GitDir are the directories that the hooks see. They default to
	// the repository's. A bare repository can name a temporary linked worktree.
	WorkTree, GitDir string
	// Notify, if set, receives the output of each hook that succeeds.
	Notify func(notice string)

	repo *git.Repo
	// commands holds the argument vector of each hook, in the order that git runs them.
	commands map[Event][][]string
}

// Find returns the hooks that git would run in repo. It starts no process.
func Find(repo *git.Repo) (*Runner, error) {
	runner := &Runner{WorkTree: repo.WorkTree, GitDir: repo.GitDir, repo: repo, commands: map[Event][][]string{}}
	directory := findHooksDirectory(repo)
	for _, event := range []Event{PreCommit, CommitMsg, PrePush} {
		commands, err := findConfiguredCommands(repo.Config, event)
		if err != nil {
			return nil, err
		}
		script, err := findUserScript(filepath.Join(directory, string(event)))
		if err != nil {
			return nil, fmt.Errorf("read the %s hook: %w", event, err)
		} else if script != "" {
			// Like git, the shell runs a script that has no "#!" line.
			commands = append(commands, []string{"sh", "-c", `exec "$0" "$@"`, script})
		}
		runner.commands[event] = commands
	}
	return runner, nil
}

// Has reports whether any of events has a hook.
func (r *Runner) Has(events ...Event) bool {
	return r != nil && slices.ContainsFunc(events, func(event Event) bool { return len(r.commands[event]) > 0 })
}

func findHooksDirectory(repo *git.Repo) string {
	setting, isSet := repo.Config.Lookup("core.hooksPath")
	if !isSet {
		return filepath.Join(repo.CommonDir, "hooks")
	}
	// git joins an empty value and the event with a slash, which gives the root.
	directory := config.ExpandPath(cmp.Or(setting.Value, "/"))
	if filepath.IsAbs(directory) {
		return directory
	}
	return filepath.Join(cmp.Or(repo.WorkTree, repo.GitDir), directory)
}

// findUserScript returns path if it is the user's hook, the displaced hook if
// path is the kit's and chains to one, and otherwise "".
func findUserScript(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() || runtime.GOOS != "windows" && info.Mode()&0o111 == 0 {
		return "", nil //nolint:nilerr // git ignores a hook that it cannot access or execute
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrPermission) { // a binary may be execute-only
		return "", err
	}
	switch hook, isKitHook := hooks.Parse(text); {
	case !isKitHook:
		return path, nil
	case hook.Previous == "":
		return "", nil
	default:
		// filepath.Join would resolve ".." lexically, which is wrong below a symlink.
		return filepath.Dir(path) + string(filepath.Separator) + hook.Previous, nil
	}
}

// findConfiguredCommands reads the hook.<name>.* settings of git-hook(1).
func findConfiguredCommands(settings config.Config, event Event) ([][]string, error) {
	var names []string
	for _, setting := range settings {
		name, isHook := strings.CutPrefix(setting.Key, "hook.")
		name, isEvent := strings.CutSuffix(name, ".event")
		if !isHook || !isEvent || setting.Value != "" && setting.Value != string(event) {
			continue
		}
		// An empty value clears the hook's events, and a repeated one moves it last.
		names = slices.DeleteFunc(names, func(other string) bool { return other == name })
		if setting.Value != "" {
			names = append(names, name)
		}
	}
	var commands [][]string
	for _, name := range names {
		if strings.HasPrefix(name, hooks.ConfigNamePrefix) || !settings.Bool("hook."+name+".enabled", true) || !settings.Bool("hook."+string(event)+".enabled", true) {
			continue
		}
		command := settings.Get("hook." + name + ".command")
		if command == "" {
			return nil, fmt.Errorf("hook.%s.event is %s, but hook.%[1]s.command is not set", name, event)
		}
		if event == PreCommit { // it has no arguments, so git appends no "$@"
			commands = append(commands, []string{"sh", "-c", command, command})
		} else {
			commands = append(commands, subprocess.BuildShellCommand(command))
		}
	}
	return commands, nil
}
