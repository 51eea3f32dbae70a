package main

import (
	"errors"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/memory"
)

// sourceOptions holds the flags that select the corpus.
type sourceOptions struct {
	root, rev string
	exclude   []string
	excluded  []memory.Glob
}

func declareSourceFlags(flags *cli.Flags) *sourceOptions {
	s := new(sourceOptions)
	flags.StringVar(&s.root, "root", "", "the `dir` of Markdown files to read, by default the repository; with --rev, a directory of that commit")
	flags.StringVar(&s.rev, "rev", "", "read this `commit` instead of the working tree; without --root, the whole commit")
	flags.StringArrayVar(&s.exclude, "exclude", nil, "a path or `glob`, relative to the root, to exclude; repeatable")
	return s
}

// validate parses --exclude, and reports an empty --root or --rev together with any missing requiredFlags.
func (s *sourceOptions) validate(call *cli.Call, requiredFlags ...string) error {
	var globsErr error
	s.excluded, globsErr = parseGlobs("exclude", s.exclude)
	return errors.Join(call.RequireFlags(requiredFlags...), call.RequireNonEmpty("rev", "root"), globsErr)
}

// formatArgs returns the command-line arguments that select this source.
func (s *sourceOptions) formatArgs() (args []string) {
	if s.root != "" {
		args = append(args, "--root", s.root)
	}
	if s.rev != "" {
		args = append(args, "--rev", s.rev)
	}
	for _, glob := range s.exclude {
		args = append(args, "--exclude", glob)
	}
	return args
}

// addRevision adds the commit id to e if corpus was read from a commit.
func addRevision(e *event.Event, corpus *memory.Corpus) *event.Event {
	if corpus.Commit != "" {
		e.Str("rev", corpus.Commit)
	}
	return e
}

// load reads the corpus, and emits its warnings as "<token> WARN" events.
func (s *sourceOptions) load(call *cli.Call, token string) (*memory.Corpus, error) {
	corpus, err := memory.Open(memory.Source{Root: s.root, Revision: s.rev, Exclude: s.excluded})
	if _, ok := errors.AsType[*memory.RootError](err); ok {
		return nil, &cli.UsageError{Reason: "--root: " + err.Error(), Hint: "--root must be a directory of Markdown files"}
	} else if _, ok := errors.AsType[*memory.UnreadableError](err); ok {
		return nil, errors.Join(err, errors.New("--exclude PATH removes a file from the corpus"))
	} else if err != nil {
		return nil, err
	}
	for _, warning := range corpus.Warnings {
		call.Out.Emit(event.New(token+" WARN").Arg("file", warning.Path).Message("reason", warning.Reason).Stderr())
	}
	return corpus, nil
}
