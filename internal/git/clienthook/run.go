package clienthook

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/index"
	"gitnova/internal/git/subprocess"
)

// A RejectedError means that a hook stopped a commit or a push.
type RejectedError struct {
	Event  Event
	Reason string
	// Output is what the hook wrote to stdout and stderr.
	Output string
}

func (e *RejectedError) Error() string {
	return fmt.Sprintf("the local %s hook %s", e.Event, e.Reason)
}

// VerifyCommit runs the pre-commit and commit-msg hooks, and returns the message
// as they left it. HEAD must be the commit's parent, and the working tree must
// hold the files that the commit changes. The hooks get a temporary index.
func (r *Runner) VerifyCommit(ctx context.Context, commit *git.Commit) (message string, err error) {
	if err := r.repo.Objects.Flush(); err != nil {
		return "", err
	}
	directory, err := os.MkdirTemp(r.GitDir, "nova-hook-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(directory)
	indexFile, messageFile := filepath.Join(directory, "index"), filepath.Join(directory, "COMMIT_EDITMSG")
	environment := append(r.buildEnvironment(), "GIT_INDEX_FILE="+indexFile, "GIT_EDITOR=:",
		"GIT_AUTHOR_NAME="+commit.Author.Name, "GIT_AUTHOR_EMAIL="+commit.Author.Email)

	_ = os.Link(r.repo.IndexFile, indexFile) // only a stat cache for read-tree, which replaces the link
	readTree := subprocess.NewDetached(ctx, r.getDirectory(), environment, []string{"git", "read-tree", "--reset", "-i", commit.Tree.String()})
	if output, err := readTree.CombinedOutput(); err != nil {
		return "", fmt.Errorf("create the index for the commit hooks: %w: %s", err, bytes.TrimSpace(output))
	}
	if err := r.runHooks(ctx, PreCommit, environment, ""); err != nil {
		return "", err
	}
	if err := r.requireUnmodified(commit, indexFile); err != nil {
		return "", err
	}
	if err := os.WriteFile(messageFile, []byte(commit.Message), 0o600); err != nil {
		return "", err
	}
	if err := r.runHooks(ctx, CommitMsg, environment, "", messageFile); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(messageFile)
	return string(edited), err
}

// requireUnmodified rejects a commit whose files a hook has staged again with other
// content. The hook may have redacted them, so the original must not be committed.
func (r *Runner) requireUnmodified(commit *git.Commit, indexFile string) error {
	parentTree, treeErr := r.repo.ReadTreeID(commit.Parent())
	changes, diffErr := r.repo.Diff(parentTree, commit.Tree)
	staged, indexErr := index.Load(r.repo, indexFile)
	if err := cmp.Or(treeErr, diffErr, indexErr); err != nil {
		return err
	}
	for _, change := range changes {
		var file git.File
		if entry := staged.Find(change.Path); entry != nil {
			file = entry.File
		}
		if file != change.New {
			return &RejectedError{Event: PreCommit, Reason: "modified " + change.Path + ", which must be committed exactly as it was generated"}
		}
	}
	return nil
}

// A Push is the update of one remote ref.
type Push struct {
	RemoteName, URL     string
	LocalRef, RemoteRef string
	LocalID, RemoteID   git.ID
}

// VerifyPush runs the pre-push hooks.
func (r *Runner) VerifyPush(ctx context.Context, push Push) error {
	if !r.Has(PrePush) {
		return nil
	}
	if err := r.repo.Objects.Flush(); err != nil {
		return err
	}
	input := fmt.Sprintln(push.LocalRef, push.LocalID, push.RemoteRef, push.RemoteID)
	return r.runHooks(ctx, PrePush, r.buildEnvironment(), input, push.RemoteName, push.URL)
}

func (r *Runner) runHooks(ctx context.Context, event Event, environment []string, input string, arguments ...string) error {
	for _, command := range r.commands[event] {
		var output subprocess.Transcript
		process := subprocess.NewInteractive(ctx, r.getDirectory(), environment, slices.Concat(command, arguments))
		process.Stdin, process.Stdout, process.Stderr = strings.NewReader(input), &output, &output
		err := process.Run()
		switch text := strings.TrimSpace(string(output)); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return &RejectedError{Event: event, Reason: fmt.Sprintf("failed (%v)", err), Output: text}
		case text != "" && r.Notify != nil:
			r.Notify(fmt.Sprintf("%s hook: %.1000s", event, text))
		}
	}
	return nil
}

func (r *Runner) getDirectory() string { return cmp.Or(r.WorkTree, r.GitDir) }

// buildEnvironment points git at this repository, whichever one the caller's
// environment names, and keeps the settings of git -c.
func (r *Runner) buildEnvironment() []string {
	environment := git.ForeignEnvironment()
	for _, name := range []string{"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"} {
		if value, isSet := os.LookupEnv(name); isSet {
			environment = append(environment, name+"="+value)
		}
	}
	if r.WorkTree == "" {
		return append(environment, "GIT_DIR="+r.GitDir)
	} else if r.GitDir != filepath.Join(r.WorkTree, ".git") {
		return append(environment, "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.WorkTree)
	}
	return environment
}
