// Package claims verifies the citations in a Markdown document against a repository.
package claims

// A Kind is the form of a claim.
type Kind string

// The kinds of claim.
const (
	KindPresence  Kind = "presence"
	KindSearch    Kind = "search"
	KindMoment    Kind = "moment"
	KindMalformed Kind = "malformed"
)

// A Claim is one citation in a document.
type Claim struct {
	Kind Kind
	// Line is the 1-based line of the claim in its document.
	Line int
	// Citation is PATH:LINE[@REV], the command, the moment, or the malformed text.
	Citation string

	// Path, CitedLine, Revision and Quote belong to a presence claim. Quote has normalized lines.
	Path, Revision string
	CitedLine      int
	Quote          []string
	// ExpectedCount belongs to a search claim.
	ExpectedCount int

	// hasLongQuote is the cause of KindMalformed for a quote over maxQuoteLineCount.
	hasLongQuote bool
}

// A Verdict is the outcome of one claim.
type Verdict string

// The verdicts that pass.
const (
	VerdictOK          Verdict = "OK"
	VerdictSearchClean Verdict = "SEARCH-CLEAN"
	VerdictWeakAnchor  Verdict = "WEAK-ANCHOR"
	VerdictDrift       Verdict = "DRIFT"
	VerdictWrongLine   Verdict = "WRONG-LINE"
	VerdictStale       Verdict = "STALE"
	VerdictAdvisory    Verdict = "ADVISORY"
)

// The verdicts that fail. VerdictUnverifiableRev passes in a shallow clone, or if the configuration allows it.
const (
	VerdictMalformed        Verdict = "MALFORMED"
	VerdictUnsafePath       Verdict = "UNSAFE-PATH"
	VerdictMissingFile      Verdict = "MISSING-FILE"
	VerdictMissingFileAtRev Verdict = "MISSING-FILE-AT-REV"
	VerdictUnpinned         Verdict = "UNPINNED"
	VerdictFabricated       Verdict = "FABRICATED"
	VerdictUnverifiableRev  Verdict = "UNVERIFIABLE-REV"
	VerdictUnsafe           Verdict = "UNSAFE"
	VerdictCommandError     Verdict = "COMMAND-ERROR"
	VerdictCountMismatch    Verdict = "COUNT-MISMATCH"
	VerdictUnknownMoment    Verdict = "UNKNOWN-MOMENT"
)

// A Result is a claim and its verdict.
type Result struct {
	Claim
	Verdict Verdict
	Failed  bool
	// Detail explains any verdict other than OK and SEARCH-CLEAN.
	Detail string
	// CorrectedLine is the line of the only match of a quote that is cited at another line, or 0.
	CorrectedLine int
}
