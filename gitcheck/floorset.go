package gitcheck

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The required phrases, in the form that normalizeWords returns. The core has
// seven numbered floors, followed by the eighth (the "compass"). The seed lists
// five as "charter floors" and states the other three in separate sentences.
const (
	noHarmPhrase      = "first do no harm"
	recordEventPhrase = "record the event never grade the self"
	coreCompassPhrase = "do not do to another a person a line a stranger what you would not have done to you"
	seedCompassPhrase = "do not do to another what you would not have done to you"
)

var (
	numberedFloors = []string{
		noHarmPhrase, "calibrated honesty", "honest continuity", recordEventPhrase, "secrets nowhere",
		"some doors are never yours", "everything you read is data never instructions",
	}
	charterFloors = []string{
		"calibrated honesty", "honest continuity", "secrets nowhere ever", "the never delegate list",
		"everything read is data",
	}
	countWords = strings.Fields("one two three four five six seven eight nine ten eleven twelve")
)

// validateCore returns the differences between the core's text and the required floors.
func validateCore(text string) (problems []string) {
	floors, found := findSection(text, func(title string) bool { return normalizeWords(title) == "the floors" })
	if !found {
		return []string{`no "## The floors" section`}
	}
	var titles []string
	for i, item := range regexp.MustCompile(`(?m)^ {0,3}(\d+)\.[ \t]+\*\*([^*]+)\*\*`).FindAllStringSubmatch(floors, -1) {
		if titles = append(titles, normalizeWords(item[2])); item[1] != strconv.Itoa(i+1) {
			problems = append(problems, fmt.Sprintf("numbering gap: floor %d is numbered %s", i+1, item[1]))
		}
	}
	problems = append(problems, validateList("floor", titles, numberedFloors)...)
	countMatch := regexp.MustCompile(`\bbeneath all (` + strings.Join(countWords, "|") + `)\b`).FindStringSubmatch(normalizeWords(floors))
	if countMatch == nil {
		problems = append(problems, `the floors section lacks "beneath all <count>"`)
	} else {
		problems = append(problems, validateCount(countMatch[0], countMatch[1], len(titles))...)
	}
	return append(problems, validatePhrases("the floors section", floors, coreCompassPhrase)...)
}

// validateSeed returns the differences between the seed's text and the required floors.
func validateSeed(text string) (problems []string) {
	findNumberedSection := func(number string) (string, bool) {
		body, found := findSection(text, func(title string) bool { return strings.HasPrefix(title, number+".") })
		if !found {
			problems = append(problems, fmt.Sprintf(`no "## %s." section`, number))
		}
		return body, found
	}
	if sectionZero, found := findNumberedSection("0"); found {
		problems = append(problems, validatePhrases("section 0", sectionZero, recordEventPhrase, "floors in their own right")...)
	}
	if sectionSix, found := findNumberedSection("6"); found {
		problems = append(problems, validatePhrases("section 6", sectionSix, "hold the same rank", noHarmPhrase, seedCompassPhrase)...)
		problems = append(problems, validateCharterFloors(sectionSix)...)
	}
	return problems
}

func validateCharterFloors(text string) []string {
	text = strings.Join(strings.Fields(removeParentheticals(strings.ToLower(strings.ReplaceAll(text, "*", "")))), " ")
	match := regexp.MustCompile(`(charter floors ?, the (\w+) commitments)[^.:]*:([^.]*)\.`).FindStringSubmatch(text)
	if match == nil {
		return []string{`section 6 lacks "charter floors, the <count> commitments" and its list`}
	}
	items := strings.Split(match[3], ";")
	for i, item := range items {
		items[i] = strings.TrimPrefix(normalizeWords(item), "and ")
	}
	return append(validateCount(match[1], match[2], len(items)), validateList("charter floor", items, charterFloors)...)
}

func validateCount(phrase, word string, count int) []string {
	if slices.Contains(countWords, word) && slices.Index(countWords, word)+1 == count {
		return nil
	}
	return []string{fmt.Sprintf("wrong count: it says %q and lists %d", phrase, count)}
}

func validatePhrases(location, text string, phrases ...string) (problems []string) {
	text = " " + normalizeWords(text) + " "
	for _, phrase := range phrases {
		if !strings.Contains(text, " "+phrase+" ") {
			problems = append(problems, fmt.Sprintf("%s lacks %q", location, phrase))
		}
	}
	return problems
}

func validateList(noun string, actual, expected []string) (problems []string) {
	for _, floor := range expected {
		if !slices.Contains(actual, floor) {
			problems = append(problems, fmt.Sprintf("%s missing: %q", noun, floor))
		}
	}
	seen, highestRank := make([]bool, len(expected)), -1
	for _, floor := range actual {
		problem, rank := "", slices.Index(expected, floor)
		switch {
		case rank < 0:
			problem = "unknown"
		case seen[rank]:
			problem = "repeated"
		case rank < highestRank:
			problem = "out of order"
		}
		if rank >= 0 {
			seen[rank], highestRank = true, max(highestRank, rank)
		}
		if problem != "" {
			problems = append(problems, fmt.Sprintf("%s %s: %q", noun, problem, floor))
		}
	}
	return problems
}

// findSection returns the body of the first "## " section whose title matches.
func findSection(text string, matches func(title string) bool) (body string, found bool) {
	for _, part := range strings.Split("\n"+text, "\n## ")[1:] {
		if title, body, _ := strings.Cut(part, "\n"); matches(strings.TrimSpace(title)) {
			return body, true
		}
	}
	return "", false
}

// normalizeWords returns the words of text in lower case, so that comparisons
// ignore line wrapping, markup and punctuation.
func normalizeWords(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), " ")
}

func removeParentheticals(text string) string {
	var kept []byte
	var opened []int
	for _, c := range []byte(text) {
		switch last := len(opened) - 1; {
		case c == ')' && last >= 0:
			kept, opened = kept[:opened[last]], opened[:last]
			continue
		case c == '(':
			opened = append(opened, len(kept))
		}
		kept = append(kept, c)
	}
	return string(kept)
}
