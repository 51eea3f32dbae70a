package main

import (
	"errors"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/memory"
)

// The maximum sizes of the snippets in HIT and CAND events.
const maxHitSnippetBytes, maxCandidateSnippetBytes = 120, 100

const lexicalNote = "lexical only: every channel matches spelling, so a paraphrase will not be found"

var searchVerb = &cli.Command{
	Name:    "search",
	Args:    "WORD...",
	Summary: "rank the files that best match a query",
	Description: `Prints the best paragraph of each of the top k files. The CAL line is the score of
an unrelated sentence on this corpus: a hit with a similar score is probably irrelevant.

A "quoted phrase" is required, and -word or -"a phrase" excludes a file. Pass such a
query as one argument, or after --.`,
	Examples: []string{
		"git nova-memory search --root corpus frost blossom",
		`git nova-memory search --root corpus --path notes '"low rows" -grafting'`,
		"git nova-memory search --root corpus --rev HEAD --channels bm25,trigram --k 3 blosom",
	},
	Setup: func(flags *cli.Flags) func(*cli.Call) error {
		source, options := declareSourceFlags(flags), declareSearchFlags(flags)
		return func(call *cli.Call) error {
			query := strings.Join(call.Args, " ")
			var queryErr error
			if strings.TrimSpace(query) == "" {
				queryErr = &cli.UsageError{Reason: "no words to search for", Hint: "give the query after the flags"}
			}
			if err := errors.Join(source.validate(call), options.parse(call), queryErr); err != nil {
				return err
			}
			corpus, err := source.load(call, "SEARCH")
			if err != nil {
				return err
			}
			return runSearch(call.Out, corpus, options, query)
		}
	},
}

func runSearch(out *event.Writer, corpus *memory.Corpus, options *searchOptions, query string) error {
	results, err := corpus.Search(query, options.Options)
	if err != nil {
		return err
	}
	hits := results.Hits[0]
	out.Emit(addSummaryFields(event.New("SEARCH OK").Str("query", query).Int("hits", len(hits)), corpus, options, results))
	out.Emit(newCalibrationEvent("SEARCH CAL", results.Calibration))
	if len(hits) == 0 {
		out.Emit(event.New("SEARCH MISS").Arg("reason", getMissReason(results)))
	}
	for i, hit := range hits {
		out.Emit(addHitFields(event.New("SEARCH HIT"), i+1, hit))
	}
	out.Emit(newNoteEvent("SEARCH", lexicalNote))
	return nil
}

var checkVerb = &cli.Command{
	Name:    "check",
	Args:    "FILE|-",
	Summary: "search the corpus for each paragraph of a draft",
	Description: `Searches for each paragraph of FILE, or of standard input for "-", in one pass
over the corpus. It only lists hits, and never exits 1.`,
	Examples: []string{
		"echo 'Frost settles in the low rows first.' | git nova-memory check --root corpus --k 2 -",
	},
	Setup: func(flags *cli.Flags) func(*cli.Call) error {
		source, options := declareSourceFlags(flags), declareSearchFlags(flags)
		return func(call *cli.Call) error {
			err := errors.Join(source.validate(call), options.parse(call), requireOneArgument(call, `the draft's file, or "-" for standard input`))
			if err != nil {
				return err
			}
			candidates, err := readDraft(call, call.Args[0])
			if err != nil {
				return err
			}
			corpus, err := source.load(call, "MEMORY")
			if err != nil {
				return err
			}
			return runCheck(call.Out, corpus, options, call.Args[0], candidates)
		}
	},
}

func readDraft(call *cli.Call, path string) ([][]byte, error) {
	candidates, err := memory.ReadDraft(path, call.Stdin)
	if errors.Is(err, memory.ErrEmptyDraft) {
		return nil, &cli.UsageError{Reason: err.Error(), Hint: "for one or two words, use search"}
	}
	return candidates, err
}

func runCheck(out *event.Writer, corpus *memory.Corpus, options *searchOptions, source string, candidates [][]byte) error {
	results, err := corpus.SearchParagraphs(candidates, options.Options)
	if err != nil {
		return err
	}
	out.Emit(addSummaryFields(event.New("MEMORY OK").Int("candidates", len(candidates)).Str("source", source), corpus, options, results))
	out.Emit(newCalibrationEvent("MEMORY CAL", results.Calibration))
	for i, text := range candidates {
		n := i + 1
		out.Emit(event.New("MEMORY CAND").Int("n", n).Colon().Snippet("snippet", memory.FormatSnippet(text, maxCandidateSnippetBytes)))
		if len(results.Hits[i]) == 0 {
			out.Emit(event.New("MEMORY MISS").Int("cand", n).Arg("reason", getMissReason(results)))
		}
		for j, hit := range results.Hits[i] {
			out.Emit(addHitFields(event.New("MEMORY HIT").Int("cand", n), j+1, hit))
		}
	}
	out.Emit(newNoteEvent("MEMORY", lexicalNote))
	out.Emit(newNoteEvent("MEMORY", "check gives no verdict and never exits 1: read the hits and decide"))
	out.Emit(newNoteEvent("MEMORY", "check class=: a hit in a log shows that something was recorded, not that it was learned"))
	return nil
}

func addSummaryFields(e *event.Event, corpus *memory.Corpus, options *searchOptions, results memory.Results) *event.Event {
	return addRevision(e.Int("k", options.K).List("channels", options.listChannelNames()).Int("files", results.Files).Int("chunks", results.Chunks), corpus)
}

func newCalibrationEvent(token string, hits []memory.Hit) *event.Event {
	e := event.New(token)
	if len(hits) == 0 {
		e.Str("score", "").Str("score-channel", "")
	} else {
		addScoreFields(e, hits[0])
	}
	return e.Str("probe", "unrelated-control")
}

func addScoreFields(e *event.Event, hit memory.Hit) *event.Event {
	return e.Float("score", hit.Score, 2).Str("score-channel", string(hit.Channel))
}

func addHitFields(e *event.Event, rank int, hit memory.Hit) *event.Event {
	frontMatter := hit.FrontMatter()
	return addScoreFields(e.Int("rank", rank), hit).Float("fused", hit.Fused, 5).
		Str("class", hit.Class()).Str("name", frontMatter.Field("name")).Truncated().Str("type", frontMatter.Field("type")).Truncated().Int("line", hit.Line).
		Message("file", hit.Path).Attach("para", hit.ChunkIndex).Snippet("snippet", hit.FormatSnippet(maxHitSnippetBytes))
}

func getMissReason(results memory.Results) string {
	if results.IsFiltered {
		return "no file matches the query together with its phrases, exclusions and --path"
	}
	return "every query term is out of vocabulary for this corpus"
}

func newNoteEvent(token, text string) *event.Event { return event.New(token+" NOTE").Arg("note", text) }
