package main

import (
	"errors"
	"fmt"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/memory"
)

var evalVerb = &cli.Command{
	Name:    "eval",
	Args:    "GOLD.TSV|-",
	Summary: "measure recall and MRR on queries with known answers",
	Description: `Each row is a query, a tab, and a comma-separated list of substrings of the expected
paths. Blank lines and lines that start with # are skipped. Exits 1 if recall is
below --floor.`,
	Examples: []string{
		`printf 'late frost\tnotes/frost\n' > gold.tsv`,
		"git nova-memory eval --root corpus --k 3 --floor 0.8 gold.tsv",
	},
	Setup: func(flags *cli.Flags) func(*cli.Call) error {
		source, options := declareSourceFlags(flags), declareSearchFlags(flags)
		floor := flags.Float64("floor", 0, "the lowest `recall` that passes, above 0 and at most 1")
		limit := declareFailMaxFlag(flags)
		return func(call *cli.Call) error {
			var floorErr error
			if call.IsFlagSet("floor") && !memory.IsValidRecallFloor(*floor) {
				floorErr = errors.New("--floor must be above 0 and at most 1")
			}
			err := errors.Join(source.validate(call, "floor"), options.parse(call), floorErr,
				call.RequireAtLeast("fail-max", 0), requireOneArgument(call, `the file of known answers, or "-" for standard input`))
			if err != nil {
				return err
			}
			rows, err := memory.ReadGold(call.Args[0], call.Stdin)
			if err != nil {
				return err
			}
			corpus, err := source.load(call, "EVAL")
			if err != nil {
				return err
			}
			result, err := corpus.Evaluate(rows, options.Options)
			if err != nil {
				return err
			}
			shown := emitRows(call.Out, rows, result, *limit)
			call.Out.Emit(addRevision(newEvalSummary(result, options, *floor, shown), corpus))
			if !result.MeetsFloor(*floor) {
				return cli.ErrCheckFailed
			}
			return nil
		}
	},
}

func emitRows(out *event.Writer, rows []memory.GoldRow, result memory.Evaluation, limit int) (missesShown int) {
	listing, ranks := event.NewListing(out, "EVAL", "--fail-max", limit), result.Ranks
	for _, row := range result.Unanswerable {
		listing.Emit("unanswerable", event.New("EVAL WARN").List("expected", row.Expected).
			Message("reason", "no path in the corpus contains an expected value, so this row always misses").Stderr())
	}
	for i, row := range rows {
		if ranks[i] == 0 {
			listing.Emit("miss", event.New("EVAL MISS").Str("query", row.Query).Truncated().List("expected", row.Expected))
		} else if limit == 0 {
			out.Emit(event.New("EVAL HIT").Int("rank", ranks[i]).Str("query", row.Query).Truncated())
		}
	}
	listing.Close()
	return listing.CountShown("miss")
}

// newEvalSummary returns the final event. A pass and a failure have different text
// formats but the same JSON fields.
func newEvalSummary(result memory.Evaluation, options *searchOptions, floor float64, shown int) *event.Event {
	rows, channels := len(result.Ranks), options.listChannelNames()
	misses := rows - result.Hits
	list := strings.Join(channels, ",")
	e := event.New("EVAL OK").Word(fmt.Sprintf("recall@%d=%.3f floor=%.3f rows=%d hits=%d misses=%d shown=%d mrr=%.3f channels=%s",
		options.K, result.Recall, floor, rows, result.Hits, misses, shown, result.MRR, list))
	if !result.MeetsFloor(floor) {
		e = event.New("EVAL FAIL").Word(fmt.Sprintf("recall@%d=%.3f below floor %.3f (%d/%d, misses=%d shown=%d, mrr=%.3f, channels=%s)",
			options.K, result.Recall, floor, result.Hits, rows, misses, shown, result.MRR, list))
	}
	return e.Int("k", options.K).JSONOnly().Float("recall", result.Recall, 3).JSONOnly().Float("floor", floor, 3).JSONOnly().
		Int("rows", rows).JSONOnly().Int("hits", result.Hits).JSONOnly().Int("misses", misses).JSONOnly().Int("shown", shown).JSONOnly().
		Float("mrr", result.MRR, 3).JSONOnly().List("channels", channels).JSONOnly()
}
