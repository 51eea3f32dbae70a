package pathglob

import (
	"testing"
	"unicode/utf8"
)

func FuzzIndexAgreesWithOverlaps(f *testing.F) {
	f.Add("**/a/*.go", "src/**/b.go", uint8(0))
	f.Add("a/**/b", "a", uint8(1))
	f.Add("*[a-c]É", `x\*?é`, uint8(2))
	f.Add("**/b", "*/**/b", uint8(12))
	f.Fuzz(func(t *testing.T, heldText, queryText string, flags uint8) {
		held := &Pattern{Text: heldText, IsFile: flags&4 != 0, Folding: Folding(flags & 3)}
		query := &Pattern{Text: queryText, IsFile: flags&8 != 0, Folding: Folding(flags >> 4 & 3)}
		if !utf8.ValidString(heldText+" "+queryText) || Validate(heldText) != nil || Validate(queryText) != nil {
			return
		}
		found := NewIndex([]*Pattern{held}, query.Folding).FindOverlaps(query, func(int) bool { return false })
		if expected := held.Overlaps(query); (len(found) == 1) != expected || query.Overlaps(held) != expected {
			t.Errorf("the index found %v for %q and %q, but Overlaps returned %t", found, heldText, queryText, expected)
		}
	})
}
