package globrule

import (
	"fmt"

	"github.com/bmatcuk/doublestar/v4"
)

// maxExpansionCount bounds a match, whose time is exponential in the number of brace groups.
const maxExpansionCount = 1000

// Validate returns an error if glob is malformed, or CheckExpansionCount rejects it.
func Validate(glob string) error {
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("invalid glob %.200q", glob)
	}
	return CheckExpansionCount(glob)
}

// CheckExpansionCount returns an error if the braces of glob expand to more than 1,000 patterns.
func CheckExpansionCount(glob string) error {
	// A group has the count of its complete alternatives, and that of the current one.
	type group struct{ completeCount, currentCount int }
	groups := []group{{0, 1}}
	for i := 0; i < len(glob); i++ {
		switch last := len(groups) - 1; {
		case glob[i] == '\\':
			i++
		case glob[i] == '{':
			groups = append(groups, group{0, 1})
		case glob[i] == ',' && last > 0:
			groups[last] = group{groups[last].completeCount + groups[last].currentCount, 1}
		case glob[i] == '}' && last > 0:
			groups[last-1].currentCount *= groups[last].completeCount + groups[last].currentCount
			groups = groups[:last]
		}
		if current := groups[len(groups)-1]; current.completeCount+current.currentCount > maxExpansionCount {
			return fmt.Errorf("the braces of the glob %.200q expand to more than the limit of %d patterns", glob, maxExpansionCount)
		}
	}
	return nil
}
