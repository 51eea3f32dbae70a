package kit

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
)

const repositoryTestSubject = "this repository"

// checkHooksDirectory fails if git looks for hooks in another directory than the kit,
// as an old git does with a config feature that it lacks.
func (d doctor) checkHooksDirectory(ctx context.Context) {
	output, err := d.repo.RunGit(ctx, git.Command{Args: []string{"rev-parse", "--git-path", "hooks"}})
	directory := strings.TrimSuffix(output, "\n")
	if !filepath.IsAbs(directory) {
		directory = filepath.Join(d.Root, directory)
	}
	if err != nil {
		d.addResult(StatusFailed, repositoryTestSubject, "%v", err)
	} else if directory = diskpath.ResolveSymlinks(directory); directory != d.hooksDir {
		d.addResult(StatusFailed, repositoryTestSubject, "git runs the hooks in %s, but the config selects %s; see git config --show-origin core.hooksPath",
			d.formatPath(directory), d.formatPath(d.hooksDir))
	}
}

// testRepository runs the hook's command on the index, because a repository can have
// a feature that the temporary one of the self-test lacks.
func (d doctor) testRepository(ctx context.Context, spec hookSpec) {
	program, err := findProgram(string(spec.tool))
	if err == nil {
		_, err = runCommand(ctx, d.Root, git.ForeignEnvironment(), "", program, strings.Fields(spec.command)[1:]...)
	}
	switch exit, hasExited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		d.addResult(StatusOK, repositoryTestSubject, "git %s accepts the index", spec.command)
	case hasExited && exit.ExitCode() == 1:
		d.addResult(StatusOK, repositoryTestSubject, "git %s runs, and has findings for the staged changes", spec.command)
	default:
		d.addResult(StatusFailed, repositoryTestSubject, "git %s cannot run, so every commit is rejected: %v", spec.command, err)
	}
}
