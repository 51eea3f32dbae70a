package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/memory"
)

// The parameters of the quickstart steps.
const demoWordCount, demoSearchK, demoCheckK = 3, 3, 2

var quickstartVerb = &cli.Command{
	Name:    "quickstart",
	Summary: "run stats, search and check, and print the command line of each",
	Description: `Without --words it searches for the corpus's three most common terms, and
without --draft it checks the corpus's own first paragraph.`,
	Examples: []string{
		"git nova-memory quickstart --root corpus",
		"git nova-memory quickstart --root corpus --words frost --words blossom",
	},
	Setup: func(flags *cli.Flags) func(*cli.Call) error {
		source := declareSourceFlags(flags)
		words := flags.StringArray("words", nil, "a `word` to search for; repeatable")
		draft := flags.String("draft", "", "the `file` to check")
		return func(call *cli.Call) error {
			if err := source.validate(call); err != nil {
				return err
			}
			if call.IsFlagSet("words") && strings.TrimSpace(strings.Join(*words, "")) == "" {
				return &cli.UsageError{Reason: "--words is empty", Hint: "give a word to search for, or omit the flag"}
			}
			return runQuickstart(call, source, *words, *draft)
		}
	},
}

func runQuickstart(call *cli.Call, source *sourceOptions, words []string, draft string) error {
	measured, err := measureCorpus(call, source, "QUICKSTART")
	if err != nil {
		return err
	}
	corpus, wordsSource := measured.corpus, "given"
	if len(words) == 0 {
		words, wordsSource = measured.stats.ListCommonTerms(demoWordCount), "corpus-top-terms"
	}
	candidate, candidates := draft, [][]byte(nil)
	var first memory.Passage
	if call.IsFlagSet("draft") {
		candidates, err = readDraft(call, draft)
	} else {
		first, err = corpus.FindFirstPassage()
		draft, candidate, candidates = "-", "corpus-first-paragraph", [][]byte{first.Text}
	}
	if err != nil {
		return err
	}
	query, kValues := strings.Join(words, " "), fmt.Sprintf("%d/%d", demoSearchK, demoCheckK)
	call.Out.Emit(addRevision(event.New("QUICKSTART OK").Str("root", source.root).Int("steps", 3).
		List("channels", []string{string(memory.BM25)}).Str("k", kValues).
		Str("words", query).Str("words-source", wordsSource).Str("candidate", candidate), corpus))

	emitCommandLine(call, source, "stats")
	measured.emit(call.Out)

	options := &searchOptions{Options: memory.Options{Channels: []memory.Channel{memory.BM25}, K: demoSearchK}}
	emitCommandLine(call, source, "search", buildDemoArgs(options, words...)...)
	if err := runSearch(call.Out, corpus, options, query); err != nil {
		return err
	}

	if !call.IsFlagSet("draft") {
		call.Out.Emit(event.New("QUICKSTART DEMO").Word("with no --draft, standard input below is the first paragraph of the corpus").
			Message("file", first.Path).Attach("para", first.ChunkIndex))
	}
	options.K = demoCheckK
	emitCommandLine(call, source, "check", buildDemoArgs(options, draft)...)
	if err := runCheck(call.Out, corpus, options, draft, candidates); err != nil {
		return err
	}
	call.Out.Emit(newNoteEvent("QUICKSTART", fmt.Sprintf("k=%s applies to this run only: the defaults are --channels bm25 and --k %d", kValues, defaultHitCount)))
	return nil
}

func buildDemoArgs(options *searchOptions, positional ...string) []string {
	args := []string{"--channels", strings.Join(options.listChannelNames(), ","), "--k", strconv.Itoa(options.K)}
	if slices.ContainsFunc(positional, func(arg string) bool { return len(arg) > 1 && arg[0] == '-' }) {
		args = append(args, "--")
	}
	return append(args, positional...)
}

// emitCommandLine emits the command line that reproduces the next step.
func emitCommandLine(call *cli.Call, source *sourceOptions, verb string, args ...string) {
	token := "$"
	if call.Out.JSON {
		token = "QUICKSTART STEP"
	}
	call.Out.Emit(event.New(token).Arg("command", call.FormatCommand(slices.Concat([]string{verb}, source.formatArgs(), args)...)))
}
