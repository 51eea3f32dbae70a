package signers

import (
	"path"
	"strings"
)

// patternEscaper leaves * and ? as the only metacharacters for path.Match, and
// replaces the slash, which they would not match.
var patternEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "/", "\x00")

// matchesPatternList applies a comma-separated pattern list of ssh_config(5). A
// matching pattern that starts with ! overrides the others.
func matchesPatternList(list, text string) bool {
	found := false
	for pattern := range strings.SplitSeq(list, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if ok, _ := path.Match(patternEscaper.Replace(pattern), strings.ReplaceAll(text, "/", "\x00")); ok && negated {
			return false
		} else if ok {
			found = true
		}
	}
	return found
}
