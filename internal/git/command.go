package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"gitnova/internal/git/subprocess"
)

// A Command is one invocation of the user's git, for a repository feature that is
// not implemented in process.
type Command struct {
	// Config holds "key=value" overrides, and Args the subcommand and its arguments.
	Config, Args []string
	Stdin        string
	// IndexFile and WorkTree default to the repository's.
	IndexFile, WorkTree string
	// MayPrompt allows prompts on the terminal, for a command that may need credentials.
	MayPrompt bool
}

// RunGit runs command on r, at the top of the working tree, and returns its standard output.
func (r *Repo) RunGit(ctx context.Context, command Command) (string, error) {
	var stdout, stderr bytes.Buffer
	process := r.newGitProcess(ctx, command)
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(command.Stdin), &stdout, &stderr
	if err := process.Run(); err != nil {
		return "", fmt.Errorf("git %s: %w: %s", command.Args[0], err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return stdout.String(), nil
}

func (r *Repo) newGitProcess(ctx context.Context, command Command) subprocess.Process {
	// The in-process readers also ignore replace refs.
	environment := append(ForeignEnvironment(), "GIT_DIR="+r.GitDir, "GIT_NO_REPLACE_OBJECTS=1")
	workTree := cmp.Or(command.WorkTree, r.WorkTree)
	if workTree != "" {
		environment = append(environment, "GIT_WORK_TREE="+workTree)
	}
	if indexFile := cmp.Or(command.IndexFile, r.IndexFile); indexFile != "" {
		environment = append(environment, "GIT_INDEX_FILE="+indexFile)
	}
	inherited := []string{"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"}
	if r.usesEnvironment {
		inherited = append(inherited, "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
	}
	for _, name := range inherited {
		if value := os.Getenv(name); value != "" {
			environment = append(environment, name+"="+value)
		}
	}
	argv := []string{"git"}
	for _, setting := range command.Config {
		argv = append(argv, "-c", setting)
	}
	newProcess := subprocess.NewDetached
	if command.MayPrompt {
		newProcess = subprocess.NewInteractive
	}
	return newProcess(ctx, cmp.Or(workTree, r.GitDir), environment, slices.Concat(argv, command.Args))
}

// queryGit is RunGit for a short, local, read-only command.
func (r *Repo) queryGit(args ...string) (string, error) {
	return r.RunGit(context.Background(), Command{Args: args})
}
