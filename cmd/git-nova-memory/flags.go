package main

import (
	"errors"
	"fmt"

	"gitnova/internal/cli"
	"gitnova/internal/memory"
)

// searchOptions holds the values of --channels, --k and --path.
type searchOptions struct {
	channelList string
	paths       []string
	memory.Options
}

// The descriptions of --channels and --k, used in help text and in error hints.
const (
	channelsUsage = "retrieval methods, not directories: bm25, trigram or bm25,trigram; trigram adds similar spellings"
	kUsage        = "hits to print: 3 to 5 for a search, 2 or 3 for each paragraph of a check"
)

const defaultHitCount = 5

func declareSearchFlags(flags *cli.Flags) *searchOptions {
	r := new(searchOptions)
	flags.StringVar(&r.channelList, "channels", string(memory.BM25), "a `list` of "+channelsUsage)
	flags.IntVar(&r.K, "k", defaultHitCount, "the `number` of "+kUsage)
	flags.StringArrayVar(&r.paths, "path", nil, "list only hits in this path or `glob`, relative to the root; repeatable")
	return r
}

func (r *searchOptions) parse(call *cli.Call) error {
	var channelsErr, kErr, pathsErr error
	r.Paths, pathsErr = parseGlobs("path", r.paths)
	if r.Channels, channelsErr = memory.ParseChannels(r.channelList); channelsErr != nil {
		channelsErr = &cli.UsageError{Reason: "--channels: " + channelsErr.Error(), Hint: "a list of " + channelsUsage}
	}
	if kErr = call.RequireAtLeast("k", 1); kErr != nil {
		kErr = &cli.UsageError{Reason: kErr.Error(), Hint: "the number of " + kUsage}
	}
	return errors.Join(channelsErr, kErr, pathsErr)
}

func (r *searchOptions) listChannelNames() []string {
	names := make([]string, len(r.Channels))
	for i, channel := range r.Channels {
		names[i] = string(channel)
	}
	return names
}

func parseGlobs(flag string, texts []string) ([]memory.Glob, error) {
	var globs []memory.Glob
	var problems []error
	for _, text := range texts {
		glob, err := memory.ParseGlob(text)
		if globs = append(globs, glob); err != nil {
			problems = append(problems, fmt.Errorf("--%s: %w", flag, err))
		}
	}
	return globs, errors.Join(problems...)
}

func declareFailMaxFlag(flags *cli.Flags) *int {
	return flags.Int("fail-max", 0, "print at most this `number` of findings of each kind; 0 prints all")
}

func requireOneArgument(call *cli.Call, hint string) error {
	if len(call.Args) == 1 {
		return nil
	}
	return &cli.UsageError{Reason: fmt.Sprintf("expected one argument, found %d", len(call.Args)), Hint: hint}
}
