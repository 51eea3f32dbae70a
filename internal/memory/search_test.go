package memory

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitnova/internal/markdown"
	"gitnova/internal/ranking"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func newTestCorpus(files map[string]string) *Corpus {
	c := new(Corpus)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		c.files = append(c.files, &file{path: path, text: []byte(files[path]), frontMatter: func() markdown.FrontMatter {
			return markdown.ReadFrontMatter([]byte(files[path]))
		}})
	}
	return c
}

var pieces = []string{
	"red", "fox", "foxes", "Hen", "the", "a", "café", "don’t", "maxRetry", "max_retry", "3.8", "-", "++", "灯台", "の", "[x](fox.md)",
	"# ", " ", " ", " ", " ", " ", " ", "\n", "\n\n", "\n \n", ", ",
}

func generateText(maxLength int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, maxLength), func(s []string) string { return strings.Join(s, "") })
}

// The bus indexes with ranking.Analyzer, so equal postings mean that both rank alike.
func TestIndexEqualsFullAnalysis(t *testing.T) {
	analyzer := new(ranking.Analyzer)
	rapid.Check(t, func(t *rapid.T) {
		corpus := newTestCorpus(rapid.MapOfN(rapid.StringMatching(`(red|fox|hen)/?[a-c]?\.md`), generateText(80), 1, 6).Draw(t, "files"))
		query := analyzer.ParseQuery(generateText(8).Draw(t, "query"))
		actual, expected := newIndex(tokenizeFiles(corpus.files), []*ranking.Query{query}), map[string][]ranking.Posting{}
		for i, f := range corpus.files {
			frequencies := map[string]float32{}
			length := analyzer.AnalyzeDocument(f.getTitle(), f.text, func(key []byte, weight int) { frequencies[string(key)] += float32(weight) })
			if actual.GetLength(int32(i)) != length {
				t.Fatalf("%s has length %d, expected %d", f.path, actual.GetLength(int32(i)), length)
			}
			for key, frequency := range frequencies {
				expected[key] = append(expected[key], ranking.Posting{Document: int32(i), Frequency: frequency})
			}
		}
		for _, key := range query.ListKeys() {
			slices.SortFunc(actual.GetPostings(key), func(a, b ranking.Posting) int { return int(a.Document - b.Document) })
			if !slices.Equal(actual.GetPostings(key), expected[key]) {
				t.Fatalf("%q has postings %v, expected %v", key, actual.GetPostings(key), expected[key])
			}
		}
	})
}

func TestHitsDoNotDependOnOtherQueries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		corpus := newTestCorpus(rapid.MapOfN(rapid.StringMatching(`[a-f]\.md`), generateText(80), 1, 6).Draw(t, "files"))
		options := Options{K: 3, Channels: rapid.SampledFrom([][]Channel{{BM25}, {Trigram}, {BM25, Trigram}}).Draw(t, "channels")}
		paragraphs := [][]byte{[]byte(generateText(8).Draw(t, "first")), []byte(generateText(8).Draw(t, "second"))}
		together, err := corpus.SearchParagraphs(paragraphs, options)
		if err != nil {
			t.Fatal(err)
		}
		alone, err := corpus.SearchParagraphs(paragraphs[1:], options)
		isEqual := func(a, b Hit) bool { return a.Path == b.Path && a.Line == b.Line && a.Score == b.Score }
		if err != nil || !slices.EqualFunc(together.Hits[1], alone.Hits[0], isEqual) {
			t.Fatalf("hits %v, expected %v (error %v)", together.Hits[1], alone.Hits[0], err)
		}
	})
}

func TestTitle(t *testing.T) {
	text := "---\ntitle: Tides\ntype: note\naliases:\n  - High water\ntags: [sea]\n---\n\n# Harbor\n\n# Later\n"
	title := newTestCorpus(map[string]string{"notes/Table.md": text}).files[0].getTitle()
	if actual, expected := strings.Join(strings.Fields(string(title)), " "), "Table Tides - High water [sea] # Harbor"; actual != expected {
		t.Errorf("title %q, expected %q", actual, expected)
	}
}

func TestStatsCountChunksOfEachTerm(t *testing.T) {
	const chunkCount = 3000
	var text strings.Builder
	for i := range chunkCount {
		fmt.Fprintf(&text, "same w%d Same. long_identifier\n\n", i)
	}
	stats, err := newTestCorpus(map[string]string{"a.md": text.String(), "b.md": text.String()}).ComputeStats()
	if err != nil {
		t.Fatal(err)
	}
	if stats.CountDistinctTerms() != chunkCount+4 || stats.chunkFrequencies["same"] != 2*chunkCount {
		t.Errorf("vocabulary %d, chunks with the common term %d", stats.CountDistinctTerms(), stats.chunkFrequencies["same"])
	}
}

func TestStopWordsSeparateEqualMatches(t *testing.T) {
	corpus := newTestCorpus(map[string]string{"x.md": "fox over their den", "y.md": "fox under your den"})
	results, err := corpus.Search("your fox under", Options{Channels: []Channel{BM25}, K: 1})
	if err != nil || len(results.Hits[0]) != 1 || results.Hits[0][0].Path != "y.md" {
		t.Fatalf("Search returned %v, %v; expected y.md", results.Hits, err)
	}
}

func searchPaths(t *testing.T, corpus *Corpus, query string, channels ...Channel) (paths []string) {
	t.Helper()
	results, err := corpus.Search(query, Options{Channels: channels, K: 10})
	if err != nil {
		t.Fatal(err)
	}
	for _, hit := range results.Hits[0] {
		paths = append(paths, hit.Path)
	}
	return paths
}

func TestFeedbackReordersOnlyTopicalQueries(t *testing.T) {
	corpus := newTestCorpus(map[string]string{
		"1.md": "boiler pressure valve radiator",
		"2.md": "pressure deadline meeting agenda",
		"3.md": "pressure valve radiator pipe",
		"4.md": "valve radiator",
	})
	for query, expected := range map[string]string{
		"boiler pressure drops":   "1.md 3.md 2.md", // 4.md has only feedback terms
		"boiler pressure":         "1.md 2.md 3.md",
		"boiler pressure OPS-7":   "1.md 2.md 3.md",
		`boiler "pressure" drops`: "1.md 2.md 3.md",
	} {
		if actual := strings.Join(searchPaths(t, corpus, query, BM25), " "); actual != expected {
			t.Errorf("%q ranks %s, expected %s", query, actual, expected)
		}
	}
}

func TestFeedbackKeepsMatchesAndTopScore(t *testing.T) {
	analyzer := new(ranking.Analyzer)
	rapid.Check(t, func(t *rapid.T) {
		corpus := newTestCorpus(rapid.MapOfN(rapid.StringMatching(`[a-f]\.md`), generateText(80), 2, 6).Draw(t, "files"))
		query := analyzer.ParseText([]byte("red fox hen"))
		x := newIndex(tokenizeFiles(corpus.files), []*ranking.Query{query})
		before, scorer := ranking.Rank(query, x)
		if len(before) == 0 {
			return
		}
		after := slices.Clone(before)
		applyFeedback(x, []*queryRanking{{query: query, results: after, scorer: scorer}})
		slices.SortFunc(after, ranking.CompareResults)
		if after[0].Score != before[0].Score || !(after[len(after)-1].Score > 0) {
			t.Fatalf("feedback changed %v to %v", before, after)
		}
	})
}

func TestSimilarSpellingDisplacesOnlyWithEveryKnownTerm(t *testing.T) {
	corpus := newTestCorpus(map[string]string{
		"1.md": "the pump failed",
		"2.md": "the old thermostat failed today",
		"3.md": "thermostat thermostat",
		"4.md": "the valve failed" + strings.Repeat(" slowly", 50),
	})
	if actual, expected := searchPaths(t, corpus, "thermostta failed", BM25, Trigram), []string{"2.md", "1.md", "4.md", "3.md"}; !slices.Equal(actual, expected) {
		t.Errorf("the hits are %v, expected %v", actual, expected)
	}
}

// A hit below the calibration score would be read as irrelevant.
func TestCorrectedHitExceedsCalibration(t *testing.T) {
	corpus := newTestCorpus(map[string]string{"1.md": "the thermostat failed", "2.md": "the office budget", "3.md": "the pump failed"})
	results, err := corpus.Search("thermostta failed", Options{Channels: []Channel{BM25, Trigram}, K: 1})
	if err != nil {
		t.Fatal(err)
	}
	if hit, calibration := results.Hits[0][0], results.Calibration[0]; hit.Path != "1.md" || hit.Score <= calibration.Score {
		t.Errorf("%s scores %.2f, expected 1.md above %.2f", hit.Path, hit.Score, calibration.Score)
	}
}

// With K equal to the number of files, no file is skipped by its upper bound.
func TestPruningKeepsTopHit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.MapOfN(rapid.StringMatching(`(red|fox|hen)[a-c]?\.md`), generateText(80), 2, 8).Draw(t, "files")
		corpus, query := newTestCorpus(files), generateText(8).Draw(t, "query")
		getTopHit := func(k int) string {
			results, err := corpus.Search(query, Options{Channels: []Channel{BM25}, K: k})
			if err != nil {
				t.Fatal(err)
			}
			if len(results.Hits[0]) == 0 {
				return ""
			}
			return fmt.Sprint(results.Hits[0][0].Path, results.Hits[0][0].Score)
		}
		if actual, expected := getTopHit(1), getTopHit(len(files)); actual != expected {
			t.Fatalf("the top hit is %q, expected %q", actual, expected)
		}
	})
}
