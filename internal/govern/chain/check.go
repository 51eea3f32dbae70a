package chain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"gitnova/internal/jsonutil"
)

// ErrTornWrite means that the last line is incomplete because an append was interrupted.
var ErrTornWrite = errors.New("the last line is incomplete, probably because an append was interrupted")

// A checker verifies a log and then its anchor.
type checker struct {
	*state
	trust  Trust
	report Report
	// limits maps each "through" receipt id of the trusted keys to its position, or to
	// 0 until it is read. firstUse maps each such key to the first entry that it signed.
	limits, firstUse map[string]int
	// Whether any entry, or any anchor record, has had a signature field so far.
	logSigned, anchorSigned bool
	// With Trust.newestOnly, the signatures to verify at the end of each file.
	entrySignatures, anchorSignatures deferredSignatures
}

func newChecker(trust Trust) *checker {
	c := &checker{state: newState(), trust: trust, limits: map[string]int{}, firstUse: map[string]int{}}
	c.report = Report{Verdicts: map[string]int{}, KeysChecked: trust.Keys != nil, signaturesRequired: trust.Required}
	for _, key := range trust.Keys {
		if key.Through != "" {
			c.limits[key.Through] = 0
		}
	}
	return c
}

// check reads the log and, if it is not nil, the anchor. It adds findings to
// c.report, and returns an error only if it cannot read or parse the input.
func (c *checker) check(ctx context.Context, log, anchor io.Reader) error {
	if err := scan(ctx, log, c.parseEntry, c.visitEntry); err != nil {
		return fmt.Errorf("log: %w", err)
	}
	c.entrySignatures.verify(c.trust.ownKey, &c.report, kindEntry)
	if c.trust.Keys != nil && !c.logSigned && !c.trust.AllowUnsigned && !c.trust.Required {
		// Writing an unsigned log needs no key. With Required, each entry has failed already.
		for index := range c.count {
			c.report.addProblem(kindEntry, index+1, noSignedEntry)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.firstUse)) {
		if c.limits[c.trust.Keys[id].Through] == 0 {
			c.report.addProblem(kindEntry, c.firstUse[id], limitNotInLog)
		}
	}
	c.report.Entries, c.report.Head, c.report.OpenAllows = c.count, c.head, len(c.openAllows)
	if c.report.AnchorChecked = anchor != nil; anchor == nil {
		return nil
	}
	if err := scan(ctx, anchor, c.parseAnchor, c.visitAnchor); err != nil {
		return fmt.Errorf("anchor: %w", err)
	}
	c.anchorSignatures.verify(c.trust.ownKey, &c.report, kindAnchor)
	return nil
}

const (
	limitNotInLog = "the signing key is trusted only through an entry that is not in this log"
	noSignedEntry = "the log has no signed entry; pass --allow-unsigned only if it was never signed"
	pastLimit     = "the signing key is trusted only through entry %d"
)

type checkedEntry struct {
	entry            Entry
	id               digest
	hashProblem      string
	signatureProblem string
}

func (c *checker) parseEntry(text []byte, destination *checkedEntry) error {
	e := &destination.entry
	if err := jsonutil.DecodeObject(text, e); err != nil {
		return err
	}
	var wellFormed bool
	destination.id, wellFormed = parseID(e.ID)
	if e.Version != receiptV2 && e.Version != outcomeV1 && e.Version != receiptV1 {
		destination.hashProblem = fmt.Sprintf("unknown version %.80q", e.Version)
	} else if !wellFormed || e.computeDigest() != destination.id {
		destination.hashProblem = "receipt_id is not the hash of the entry's fields: the entry was edited"
	}
	destination.signatureProblem = c.trust.verifySignature(e.SignatureFields, e.buildSignedMessage)
	return nil
}

func (c *checker) visitEntry(l *line[checkedEntry]) error {
	if l.err != nil {
		return fmt.Errorf("line %d: %w", l.number, l.explainParseError())
	}
	e, position := &l.parsed.entry, c.count+1
	c.report.addProblem(kindEntry, position, l.parsed.hashProblem)
	if (e.Previous == nil) != (position == 1) || e.Previous != nil && *e.Previous != c.head {
		c.report.addProblem(kindEntry, position, "previous_receipt_hash is not the id of the previous entry: entries were removed, added or moved")
	}
	if e.IsOutcome() {
		if err := c.closeAllow(e); err != nil {
			c.report.addProblem(kindEntry, position, err.Error())
		}
	}
	c.add(e, l.parsed.id)
	if limit, isLimit := c.limits[e.ID]; isLimit && limit == 0 {
		c.limits[e.ID] = position
	}

	if c.trust.defersVerification(e.SignatureFields) {
		c.entrySignatures.add(deferredSignature{position, e.buildSignedMessage(), *e.Signature})
	}
	problem := c.checkSignaturePresence(e.SignatureFields, l.parsed.signatureProblem, &c.logSigned)
	if limit, limited := c.getKeyLimit(e.SignatureFields); problem == "" && limited {
		if limit > 0 && position > limit {
			problem = fmt.Sprintf(pastLimit, limit)
		} else if c.firstUse[*e.KeyID] == 0 {
			c.firstUse[*e.KeyID] = position
		}
	}
	c.report.addProblem(kindEntry, position, problem)
	c.report.countEntry(e, position, problem == "")
	return nil
}

// explainParseError returns the most specific cause of l.err.
func (l *line[T]) explainParseError() error {
	if l.unterminated && isTorn(l.text) {
		return ErrTornWrite
	}
	if bytes.Contains(l.text, []byte("}\r{")) {
		return errors.New("records are terminated by CR; expected LF")
	}
	return l.err
}

func (c *checker) checkSignaturePresence(s SignatureFields, problem string, signedBefore *bool) string {
	switch {
	case s.IsSigned():
		*signedBefore = true
	case c.trust.Required:
		return "the record is unsigned, but signatures are required"
	case c.trust.verifiesSignatures() && *signedBefore:
		return "the record is unsigned, but an earlier record is signed"
	}
	return problem
}

func (c *checker) getKeyLimit(s SignatureFields) (position int, limited bool) {
	if s.KeyID != nil {
		position, limited = c.limits[c.trust.Keys[*s.KeyID].Through]
	}
	return position, limited
}

type checkedAnchor struct {
	*Anchor
	signatureProblem string
}

func (c *checker) parseAnchor(text []byte, destination *checkedAnchor) (err error) {
	if destination.Anchor, err = ParseAnchor(text); err == nil {
		destination.signatureProblem = c.trust.verifySignature(destination.SignatureFields, destination.buildSignedMessage)
	}
	return err
}

func (c *checker) visitAnchor(l *line[checkedAnchor]) error {
	c.report.AnchorRecords++
	if l.err != nil {
		c.report.tornAnchor = errors.Is(l.explainParseError(), ErrTornWrite)
		c.report.addProblem(kindAnchor, l.number, l.explainParseError().Error())
	} else {
		c.checkAnchor(l)
	}
	return nil
}

func (c *checker) checkAnchor(l *line[checkedAnchor]) {
	a := l.parsed.Anchor
	if head, _ := parseID(a.Head); a.Count > c.count {
		c.report.addProblem(kindAnchor, l.number, fmt.Sprintf("count is beyond the end of the log, which has %d entries: receipts were deleted", c.count))
	} else if head != c.getID(a.Count) {
		c.report.addProblem(kindAnchor, l.number, "head_receipt_id is not the id of the entry at that count: the log was rewritten")
	} else if a.Count > c.report.AnchorCovers {
		c.report.AnchorCovers, c.report.AnchorHead = a.Count, a.Head
	}
	if c.trust.defersVerification(a.SignatureFields) {
		c.anchorSignatures.add(deferredSignature{l.number, a.buildSignedMessage(), *a.Signature})
	}
	problem := c.checkSignaturePresence(a.SignatureFields, l.parsed.signatureProblem, &c.anchorSigned)
	if limit, limited := c.getKeyLimit(a.SignatureFields); problem == "" && limited {
		if limit == 0 {
			problem = limitNotInLog
		} else if a.Count > limit {
			problem = fmt.Sprintf(pastLimit, limit)
		}
	}
	c.report.addProblem(kindAnchor, l.number, problem)
}
