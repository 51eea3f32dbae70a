package main

import (
	"maps"
	"slices"
	"time"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/memory"
)

var statsVerb = &cli.Command{
	Name:     "stats",
	Summary:  "measure the corpus: files, chunks, bytes, vocabulary and classes",
	Examples: []string{"git nova-memory stats --root corpus --exclude log"},
	Setup: func(flags *cli.Flags) func(*cli.Call) error {
		source := declareSourceFlags(flags)
		return func(call *cli.Call) error {
			if err := source.validate(call); err != nil {
				return err
			}
			measured, err := measureCorpus(call, source, "STATS")
			if err != nil {
				return err
			}
			measured.emit(call.Out)
			return nil
		}
	},
}

type measurement struct {
	corpus        *memory.Corpus
	stats         *memory.Stats
	buildDuration time.Duration
}

func measureCorpus(call *cli.Call, source *sourceOptions, token string) (measurement, error) {
	start := time.Now()
	corpus, err := source.load(call, token)
	if err != nil {
		return measurement{}, err
	}
	stats, err := corpus.ComputeStats()
	return measurement{corpus: corpus, stats: stats, buildDuration: time.Since(start)}, err
}

func (m measurement) emit(out *event.Writer) {
	s := m.stats
	out.Emit(addRevision(event.New("STATS OK").Str("schema", memory.Schema).
		Int("files", s.Files).Int("chunks", s.Chunks).Int64("bytes", s.Bytes).Int("vocab", s.CountDistinctTerms()).
		Float("avg-terms", float64(s.Terms)/float64(s.Chunks), 1).Duration("build", m.buildDuration), m.corpus))
	for _, class := range slices.Sorted(maps.Keys(s.Classes)) {
		out.Emit(event.New("STATS OK").Str("class", class).Int("chunks", s.Classes[class]))
	}
}
