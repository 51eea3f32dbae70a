package ranking

import (
	"strings"
	"testing"
)

func TestPrefixFilterPassesEveryFormOfAShortStem(t *testing.T) {
	const letters = "abdegilnsty"
	prefixes := []string{""}
	for i := 0; len(prefixes[i]) < 2; i++ {
		for _, letter := range letters {
			prefixes = append(prefixes, prefixes[i]+string(letter))
		}
	}
	for _, prefix := range prefixes[1:] {
		for suffix := range strings.SplitSeq(" s e y ed eds ing ings edly ingly eed ies ied sses ly ful ness ation ility", " ") {
			var filter prefixFilter
			term := prefix + suffix
			if filter.addStem(stemTerm(term)); !filter.mayContain([]byte(term)) {
				t.Errorf("the filter of the stem %q rejects %q", stemTerm(term), term)
			}
		}
	}
}
