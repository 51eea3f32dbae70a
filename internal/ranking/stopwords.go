package ranking

import (
	"strings"
	"sync"
)

// stopWordList holds English function words and question words.
const stopWordList = `a about above after again against all already also am an and another any anybody anyone
	anything are aren't as at be because been before being below between both but by can can't cannot could
	couldn't did didn't do does doesn't doing don't during each eg either else etc even ever every for from
	had has hasn't have haven't having he her here hers him his how how's however i i'd i'll i'm i've ie if in
	into is isn't it it's its itself just me might more most much must my myself neither no nor not of off on
	once only onto or other our ours out over own please same shall she should shouldn't so some someone
	something such than that that's the their theirs them then there there's these they they're this those
	through thus to too under until up upon us very via was wasn't we we're we've were weren't what what's
	whatever when when's where where's whether which while who who's whom whose why why's will with within
	without won't would wouldn't yet you you're your yours`

var getStopWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(stopWordList) {
		words[word] = true
	}
	return words
})

// IsStopWord reports whether term is an English function word or question word.
func IsStopWord(term string) bool { return getStopWords()[term] }

// isQuestionOpener reports whether a query whose first term is term is a question.
func isQuestionOpener(term string) bool {
	switch strings.TrimSuffix(term, "'s") {
	case "what", "when", "where", "which", "who", "whom", "whose", "why", "how",
		"is", "are", "was", "were", "do", "does", "did", "can", "could", "should", "would":
		return true
	}
	return false
}
