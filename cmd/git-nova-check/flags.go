package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gitnova/gitcheck"
	"gitnova/internal/cli"
	"gitnova/internal/git"
)

// sourceFlags select the version of the files that a verb reads.
type sourceFlags struct {
	staged, worktree bool
	rev              string
}

func addSourceFlags(flags *cli.Flags) *sourceFlags {
	var sources sourceFlags
	flags.BoolVar(&sources.staged, "staged", false, "read the index")
	flags.BoolVar(&sources.worktree, "worktree", false, "read the files on disk, including untracked and ignored files")
	flags.StringVar(&sources.rev, "rev", "", "read the commit that `REV` names")
	return &sources
}

func (sources *sourceFlags) validate(c *cli.Call) error {
	return errors.Join(c.RequireAtMostOne("staged", "worktree", "rev"), c.RequireNonEmpty("rev"))
}

func (sources *sourceFlags) getSource() gitcheck.Source {
	switch {
	case sources.staged:
		return gitcheck.Staged()
	case sources.worktree:
		return gitcheck.Worktree()
	case sources.rev != "":
		return gitcheck.Revision(sources.rev)
	}
	return gitcheck.Source{}
}

func addDirFlag(flags *cli.Flags) *string {
	return flags.String("dir", "", "the `DIR` to check; the default is the enclosing repository")
}

// explainMissingRepository converts git.ErrNoRepository to a usage error that asks for --dir.
func explainMissingRepository(c *cli.Call, err error) error {
	if errors.Is(err, git.ErrNoRepository) && !c.IsFlagSet("dir") {
		return &cli.UsageError{Reason: "--dir is required; refusing to guess", Hint: "the directory to check; the current directory is not in a git repository"}
	}
	return err
}

func addFailMaxFlag(flags *cli.Flags) *int {
	return flags.Int("fail-max", 0, "print at most `N` findings of each kind; 0 prints all")
}

// readConfiguredCheck returns the repository's settings, and true if they
// enable check and none of flags, which override them, is set.
func readConfiguredCheck(c *cli.Call, sources *sourceFlags, check gitcheck.Check, flags ...string) (gitcheck.Settings, bool, error) {
	if slices.ContainsFunc(flags, c.IsFlagSet) {
		return gitcheck.Settings{}, false, nil
	}
	settings, err := gitcheck.ReadSettings(c.Context, "", sources.getSource())
	printUnstagedNote(c, formatToken(check), settings.Unjudged)
	return settings, slices.Contains(settings.Checks, check), err
}

// formatRelativePath joins root and path, and makes the result relative to the
// working directory if possible.
func formatRelativePath(root, path string) string {
	path = filepath.Join(root, path)
	workingDirectory, err := os.Getwd()
	if err == nil {
		workingDirectory, err = filepath.EvalSymlinks(workingDirectory)
	}
	if relative, relErr := filepath.Rel(workingDirectory, path); err == nil && relErr == nil {
		return relative
	}
	return path
}
