package ranking

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var termCases = map[string]string{
	"A red Fox, 42 times.":           "a red fox 42 times",
	"Café cafe\u0301 CAFÉ":           "cafe cafe cafe",
	"Łódź Straße Ørsted œuvre ışık":  "lodz strasse orsted oeuvre isik",
	"ΟΔΟΣ οδός Ёж":                   "οδοσ οδοσ еж",
	"don’t 'quoted' l'école":         "don't don t quoted l'ecole l ecole",
	"[lantern](wick.md)":             "lantern wickmd wick md",
	"max_retry_count":                "maxretrycount max retry count",
	"maxRetryCount __init__":         "maxretrycount max retry count init",
	"HTTPServer URLs":                "httpserver http server urls",
	"roll-out OPS-7 a--b":            "rollout roll out ops7 ops 7 a b",
	"v3.8.1":                         "v3.8.1 v3 8 v3.8 1 8.1 3.8.1",
	"C++, C# page#anchor":            "c++ c c# c page anchor",
	"ﬁle ＡＢＣ soft\u00adhyphen Rust™": "file abc softhyphen rust",
	"古い灯台。Go言語":                      "古 古い い い灯 灯 灯台 台 go 言 言語 語",
	"か\u3099 ｶﾞ":                     "が ガ",
	"हिन्दी भाषा":                    "हिन्दी भाषा",
	"bad\xffbyte":                    "bad byte",
}

func TestTerms(t *testing.T) {
	for text, expected := range termCases {
		var terms []string
		new(Analyzer).VisitTerms([]byte(text), func(term []byte) { terms = append(terms, string(term)) })
		if actual := strings.Join(terms, " "); actual != expected {
			t.Errorf("%q gives %q, expected %q", text, actual, expected)
		}
	}
}

func TestEachLetterFoldsLikeItsDecomposedAndCapitalForms(t *testing.T) {
	var normalizer textNormalizer
	fold := func(text string) string { return string(appendSpellingKey(nil, normalizer.fold([]byte(text)))) }
	for r := rune(utf8.RuneSelf); r < 0x20000; r++ {
		for _, form := range []string{norm.NFD.String(string(r)), string(unicode.ToUpper(r))} {
			if unicode.IsLetter(r) && form != string(r) && fold(form) != fold(string(r)) {
				t.Errorf("%U folds to %q, but %+q to %q", r, fold(string(r)), form, fold(form))
			}
		}
	}
}

type testIndex struct {
	postings    map[string][]Posting
	lengths     []int
	totalLength int
}

func (x *testIndex) CountDocuments() int { return len(x.lengths) }
func (x *testIndex) GetAverageLength() float64 {
	return float64(x.totalLength) / float64(len(x.lengths))
}
func (x *testIndex) GetLength(document int32) int     { return x.lengths[document] }
func (x *testIndex) GetPostings(key string) []Posting { return x.postings[key] }

// searchDocuments returns the indexes of the matching documents. A "|" ends a document's title.
func searchDocuments(text string, documents ...string) (matches []int) {
	analyzer, index := new(Analyzer), &testIndex{postings: map[string][]Posting{}}
	for i, document := range documents {
		title, body, _ := strings.Cut(document, "|")
		frequencies := map[string]int{}
		length := analyzer.AnalyzeDocument([]byte(title), []byte(body), func(key []byte, weight int) { frequencies[string(key)] += weight })
		index.lengths, index.totalLength = append(index.lengths, length), index.totalLength+length
		for key, frequency := range frequencies {
			index.postings[key] = append(index.postings[key], Posting{int32(i), float32(frequency)})
		}
	}
	query := analyzer.ParseQuery(text)
	results, _ := Rank(query, index)
	for _, result := range results {
		if analyzer.MatchesPhrases(query, nil, []byte(documents[result.Document])) {
			matches = append(matches, int(result.Document))
		}
	}
	return matches
}

func TestRank(t *testing.T) {
	padding := strings.Repeat(" word", 200)
	for _, test := range []struct {
		query     string
		documents []string
		expected  []int
	}{
		{"3.8.1", []string{"|1.8.3", "|app-v3.8.1.zip" + padding, "|none"}, []int{1, 0}},
		{"OPS-7", []string{"OPS-3|7 ops, 7 ops", "|OPS-7" + padding}, []int{1, 0}},
		{"C++", []string{"|C# and C", "|C++ for speed"}, []int{1, 0}},
		{"max_retry", []string{"max retry|", "|maxRetry", "|max_retry"}, []int{2, 1, 0}},
		{"retry", []string{"|max_retry", "|one more retry"}, []int{1, 0}},
		{"rollout", []string{"|roll-out", "|a rollout today", "|roll"}, []int{1, 0}},
		{"thermostat", []string{"|thermostats thermostats", "|the old thermostat broke"}, []int{1, 0}},
		{"boiler", []string{"pump|boiler", "boiler|pump"}, []int{1, 0}},
		{"what is the boiler?", []string{"|what is the time", "|boiler"}, []int{1}},
		{"hen fox, a red fox", []string{"|hen", "|fox"}, []int{1, 0}},
		{"the who", []string{"|The Who", "|boiler"}, []int{0}},
		{"IT budget", []string{"|budget", "|IT budget"}, []int{1, 0}},
		{"灯台", []string{"|台所", "|岬の灯台は"}, []int{1}},
		{`"red fox"`, []string{"|fox red", "|a Red\n*fox*", "|red foxes"}, []int{1}},
		{`“state of the art”`, []string{"|state-of-the-art", "|state of art"}, []int{0}},
		{"fox -hen", []string{"|fox hens", "|fox"}, []int{1}},
		{`fox -"red hen"`, []string{"|fox red hen", "|fox hen red"}, []int{1}},
		{`"red fox`, []string{"|fox"}, []int{0}},
		{`5" fox 6" ""`, []string{"|fox"}, []int{0}},
		{"fox - --hen -m -5 -red-", []string{"|fox hen m 5 red"}, []int{0}},
		{"-race", []string{"|go test -race"}, []int{0}},
		{`- "`, []string{"|fox"}, nil},
	} {
		if actual := searchDocuments(test.query, test.documents...); !slices.Equal(actual, test.expected) {
			t.Errorf("%q ranks %v, expected %v", test.query, actual, test.expected)
		}
	}
}

func TestFormatWords(t *testing.T) {
	for text, expected := range map[string]string{
		"":                          " ",
		"  A red,\n*Fox*":           " a red fox ",
		"C++ C# page#top a+b don't": " c++ c# page top a b don t ",
		"naïve Łodzь max_retry 灯台x": " naive lodzь max retry 灯 台 x ",
	} {
		if actual := string(new(Analyzer).formatWords([]byte(text))); actual != expected {
			t.Errorf("%q gives %q, expected %q", text, actual, expected)
		}
	}
}

func TestInternerNumbersDistinctStrings(t *testing.T) {
	table := newInterner(0)
	for range 2 {
		for i := range 1000 {
			text := append(bytes.Repeat([]byte{'x'}, i%20), strconv.Itoa(i)...)
			if id := table.intern(text); int(id) != i {
				t.Fatalf("%q has id %d, expected %d", text, id, i)
			}
		}
	}
}

func TestExcerpt(t *testing.T) {
	analyzer := new(Analyzer)
	for _, test := range []struct{ query, text, expected string }{
		{"fox", "a fox\n naps", "a fox naps"},
		{"red fox", "red one two three four five red foxes six seven eight", "…red foxes six seven …"},
		{"灯台", "一二三四五六七八九灯台です", "…灯台です"},
		{"zebra", "one two three four five six", "one two three four f…"},
	} {
		if actual := analyzer.FormatExcerpt(analyzer.ParseQuery(test.query), []byte(test.text), 20); actual != test.expected {
			t.Errorf("%q in %q gives %q, expected %q", test.query, test.text, actual, test.expected)
		}
	}
}

// FuzzMatcher requires the filtered Matcher to find the same keys as the Analyzer.
func FuzzMatcher(f *testing.F) {
	for text := range termCases {
		f.Add(text, text)
	}
	f.Add(`die "try" use -sky a-b tie`, "dying Tries trying USING skies a_b ab tying")
	f.Add("possible ugly rely hope", "possibility ugliness relies hoping")
	for _, length := range []int{63, 64, 65, 128} { // a token that ends at a block boundary
		f.Add("fox", strings.Repeat(" ", length-len("fox"))+"fox")
	}
	f.Add("fox hen", strings.Repeat("fox hens a-very-long-compound-of-foxes ", 300))
	f.Fuzz(func(t *testing.T, queryText, text string) {
		analyzer := new(Analyzer)
		query := analyzer.ParseQuery(queryText)
		keys, expected, actual := NewKeySet(query), map[int32]int{}, map[int32]int{}
		length := analyzer.AnalyzeDocument(nil, []byte(text), func(key []byte, _ int) {
			if id, exists := keys.IDs[string(key)]; exists {
				expected[id]++
			}
		})
		lexicon := NewLexicon(len(queryText) % 3) // a size of 0 caches no terms
		tokenIDs, wordCount := lexicon.AppendTokenIDs(nil, []byte(text))
		ids := lexicon.NewMatcher(keys).AppendKeyIDs(nil, tokenIDs)
		for _, id := range ids {
			actual[id]++
		}
		if wordCount != length || !maps.Equal(actual, expected) {
			t.Fatalf("keys %v: found %v in %d words, expected %v in %d", keys.IDs, actual, wordCount, expected, length)
		}
		if _, isSeed := termCases[text]; isSeed && queryText == text && len(ids) == 0 {
			t.Fatalf("%q does not match itself", text)
		}
		if excerpt := analyzer.FormatExcerpt(query, []byte(text), 10); !utf8.ValidString(excerpt) || len(excerpt) > 10+2*len("…") {
			t.Fatalf("invalid excerpt %q", excerpt)
		}
	})
}
