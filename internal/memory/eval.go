package memory

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gitnova/internal/ranking"
)

// A GoldRow is a query with a known answer.
type GoldRow struct {
	Query string
	// Expected lists path substrings. A hit that contains any of them is correct.
	Expected []string
}

// ReadGold reads and parses the gold set at path, or on stdin if path is "-".
func ReadGold(path string, stdin io.Reader) ([]GoldRow, error) {
	name, text, err := readInput(path, stdin)
	if err != nil {
		return nil, err
	}
	return ParseGold(name, text)
}

// ParseGold parses rows that consist of a query, a tab and comma-separated expected
// paths. Each error starts with name and the line number.
func ParseGold(name string, text []byte) ([]GoldRow, error) {
	var rows []GoldRow
	var problems []error
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			continue
		}
		query, answers, hasTab := strings.Cut(line, "\t")
		row := GoldRow{Query: unquoteCell(query)}
		for part := range strings.SplitSeq(unquoteCell(answers), ",") {
			if part = strings.TrimSpace(part); part != "" {
				row.Expected = append(row.Expected, part)
			}
		}
		problem := ""
		switch {
		case !hasTab:
			problem = "no tab between the query and the expected paths"
		case row.Query == "":
			problem = "no query before the tab"
		case len(row.Expected) == 0:
			problem = "no expected path after the tab"
		case strings.Contains(strings.TrimSpace(answers), "\t"):
			problem = "more than two columns; put commas between the expected paths"
		case len(rows) == 0 && strings.EqualFold(row.Query, "query") && strings.HasPrefix(strings.ToLower(row.Expected[0]), "expected"):
			problem = "a header would count as a miss; start its line with #"
		}
		if problem != "" {
			problems = append(problems, fmt.Errorf("%s:%d: %s", name, number, problem))
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows", name)
	}
	return rows, errors.Join(problems...)
}

// unquoteCell trims cell and removes the quoting that a spreadsheet adds to a cell
// with a comma.
func unquoteCell(cell string) string {
	cell = strings.TrimSpace(cell)
	if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return cell
	}
	inner := cell[1 : len(cell)-1]
	if strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`) {
		return cell
	}
	return strings.TrimSpace(strings.ReplaceAll(inner, `""`, `"`))
}

// An Evaluation holds the retrieval quality on a gold set.
type Evaluation struct {
	// Ranks holds, for each row, the rank of the first correct hit, or 0.
	Ranks       []int
	Hits        int
	Recall, MRR float64
	// Unanswerable lists the rows whose expected paths match no file of the corpus,
	// for example after a typo or a rename.
	Unanswerable []GoldRow
}

// IsValidRecallFloor reports whether floor is in (0, 1]. A floor of 0 could never fail.
func IsValidRecallFloor(floor float64) bool { return floor > 0 && floor <= 1 }

// MeetsFloor reports whether the recall is at least floor.
func (e Evaluation) MeetsFloor(floor float64) bool { return e.Recall >= floor }

// Evaluate searches for every row in one pass over the corpus.
func (c *Corpus) Evaluate(rows []GoldRow, options Options) (Evaluation, error) {
	queries, analyzer := make([]*ranking.Query, len(rows)), new(ranking.Analyzer)
	for i, row := range rows {
		queries[i] = analyzer.ParseQuery(row.Query)
	}
	results, err := c.search(queries, options, true)
	if err != nil {
		return Evaluation{}, err
	}
	var e Evaluation
	for i, row := range rows {
		rank := 1 + slices.IndexFunc(results.Hits[i], func(hit Hit) bool { return row.isExpectedFile(hit.file.file) })
		if e.Ranks = append(e.Ranks, rank); rank > 0 {
			e.Hits++
			e.MRR += 1 / float64(rank)
		} else if !slices.ContainsFunc(c.files, row.isExpectedFile) {
			e.Unanswerable = append(e.Unanswerable, row)
		}
	}
	e.Recall, e.MRR = float64(e.Hits)/float64(len(rows)), e.MRR/float64(len(rows))
	return e, nil
}

func (r GoldRow) isExpectedFile(f *file) bool {
	return slices.ContainsFunc(r.Expected, func(part string) bool {
		return strings.Contains("./"+norm.NFC.String(f.path), norm.NFC.String(part))
	})
}
