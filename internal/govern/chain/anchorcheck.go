package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"gitnova/internal/govern/keys"
)

// VerifyAnchorAlone verifies an anchor without its log. Every record must be signed
// by a trusted key within that key's limit, and each count must have one head.
func VerifyAnchorAlone(ctx context.Context, anchor io.Reader, trusted keys.Trusted) error {
	c := newChecker(Trust{Keys: trusted})
	heads := map[int]digest{}
	maxCounts := map[string]int{} // by key id
	err := scan(ctx, anchor, c.parseAnchor, func(l *line[checkedAnchor]) error {
		record, problem := l.parsed, l.err
		if problem == nil {
			head, _ := parseID(record.Head)
			switch previous, found := heads[record.Count]; {
			case !record.IsSigned():
				problem = errors.New("the record is unsigned")
			case record.signatureProblem != "":
				problem = errors.New(record.signatureProblem)
			case found && previous != head:
				problem = fmt.Errorf("count %d has two different heads: the log was forked", record.Count)
			default:
				heads[record.Count] = head
				maxCounts[*record.KeyID] = max(maxCounts[*record.KeyID], record.Count)
				if _, isLimit := c.limits[record.Head]; isLimit {
					c.limits[record.Head] = record.Count
				}
				return nil
			}
		}
		return fmt.Errorf("%s %d: %w", kindAnchor, l.number, problem)
	})
	for keyID, maxCount := range maxCounts {
		switch limit, limited := c.limits[trusted[keyID].Through]; {
		case !limited:
		case limit == 0:
			err = cmp.Or(err, fmt.Errorf("%s is trusted only through an entry that no anchor record names", keyID))
		case maxCount > limit:
			err = cmp.Or(err, fmt.Errorf("%s signed count %d, but "+pastLimit, keyID, maxCount, limit))
		}
	}
	return err
}
