package witness

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"gitnova/internal/textfile"
)

// The verdicts. Any of them makes a journal invalid.
const (
	UnsupportedVersion = "UNSUPPORTED-VERSION"
	NoTerminal         = "NO-TERMINAL"
	malformed          = "MALFORMED"
	duplicateID        = "DUPLICATE-ID"
	danglingReference  = "DANGLING-REFERENCE"
	duplicateTerminal  = "DUPLICATE-TERMINAL"
	collapsedState     = "COLLAPSED-STATE"
	silentEmpty        = "SILENT-EMPTY"
	staleVerification  = "STALE-VERIFICATION"
	omittedCorrections = "OMITTED-CORRECTIONS"
	suppressedFinding  = "SUPPRESSED-FINDING"
	silentReviewer     = "SILENT-REVIEWER"
)

const (
	kindHeader       = "journal"
	kindDispatch     = "dispatch"
	kindReport       = "report"
	kindVerification = "verification"
	kindAppend       = "append"
	kindMutation     = "mutation"
	kindStage        = "stage"
	kindFinding      = "finding"

	outcomeFound    = "found"
	outcomeEmpty    = "empty"
	outcomeNoReport = "no-report"

	correctionsField = "corrections_since_last_append"
)

// A recordKind is a value of the "kind" field, with its validation function.
type recordKind struct {
	name, minSchema string
	check           func(*validator, *recordInfo, object)
}

var recordKinds = []recordKind{
	{kindDispatch, "0.1", (*validator).checkDispatch},
	{kindReport, "0.1", (*validator).checkReport},
	{kindMutation, "0.2", (*validator).checkMutation},
	{kindVerification, "0.1", (*validator).checkVerification},
	{"reliance", "0.1", (*validator).checkReliance},
	{kindAppend, "0.1", (*validator).checkAppend},
	{kindStage, "0.3", (*validator).checkStage},
	{kindFinding, "0.3", (*validator).checkFinding},
	{"resolution", "0.3", (*validator).checkResolution},
	{"check", "0.3", (*validator).checkCheckRecord},
	{"decision", "0.3", (*validator).checkDecision},
}

// A Finding is one verdict on one line.
type Finding struct {
	Line                int
	Verdict, ID, Detail string
}

// A Result holds the header fields, record counts and findings of a journal.
type Result struct {
	// Schema is empty if the version is unsupported. Origin is empty unless the
	// header has a known origin.
	Schema, Origin  string
	Session, Source string
	HasHeader       bool

	Records, Dispatches, Verifications, Mutations int
	Found, Empty, NoReport                        int
	Findings                                      FindingList
}

// IsValid reports whether the journal has no findings.
func (r *Result) IsValid() bool { return r.Findings.Len() == 0 }

// A recordInfo holds what is needed to validate references to a record.
type recordInfo struct {
	id   string
	kind *recordKind
	line int
	// reportLine is the line of a dispatch's report, or 0.
	reportLine int
	// hasContent marks a dispatch that returned content, and hasFinding one that a
	// finding refers to. isResolved marks a finding that has a resolution.
	hasContent, hasFinding, isResolved bool
	// verifiedTarget is set for a valid verification.
	verifiedTarget *target
}

type validator struct {
	Result
	recordsByID map[string]*recordInfo
	dispatches  []*recordInfo
	// earlyReports holds the reports that precede their dispatch, by dispatch id.
	earlyReports map[string][]reportSummary
	// earlyDispatchReferences holds the ids of dispatches that a finding refers to before they appear.
	earlyDispatchReferences []value
	// hashes is the latest hash of each path.
	hashes       map[string]string
	blockers     []*recordInfo
	merges       []pendingMerge
	targetParser parser
}

// ValidateFile is Validate for the journal at path.
func ValidateFile(path string) (Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	return Validate(file)
}

// Validate checks a journal of schema 0.1, 0.2 or 0.3 in one pass. It returns an
// error only if the journal cannot be read.
func Validate(journal io.Reader) (Result, error) {
	return validate(journal, func(*recordInfo, object) {})
}

// validate also calls visit for each record that has a known kind and a unique id.
func validate(journal io.Reader, visit func(*recordInfo, object)) (Result, error) {
	v := &validator{recordsByID: map[string]*recordInfo{}, earlyReports: map[string][]reportSummary{}, hashes: map[string]string{}}
	v.Schema = "0.1"
	var p parser
	lines := textfile.Lines(journal, SizeLimit)
	line, first := 1, true
	for ; v.Schema != "" && lines.Scan(); line++ {
		text := bytes.TrimFunc(lines.Bytes(), isSpace)
		if len(text) == 0 {
			continue
		}
		switch record, err := p.parse(text); {
		case err != nil:
			v.addFinding(&recordInfo{line: line}, malformed, "the line is not one JSON object")
		case first && record.getText("kind") == kindHeader:
			v.checkHeader(&recordInfo{line: line}, record)
		default:
			if n := v.registerRecord(line, record); n != nil {
				n.kind.check(v, n, record)
				visit(n, record)
			}
		}
		first = false
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return Result{}, fmt.Errorf("line %d is over the limit of %d bytes", line, SizeLimit)
	} else if err != nil {
		return Result{}, err
	}
	v.finishLedger()
	v.finishDispatches()
	return v.Result, nil
}

func (v *validator) addFinding(n *recordInfo, verdict, detail string) {
	v.Findings.add(Finding{Line: n.line, Verdict: verdict, ID: n.id, Detail: detail})
}

// require adds a MALFORMED finding for field unless ok is true. It returns ok, so
// that a chain of rules stops at the first failure.
func (v *validator) require(n *recordInfo, ok bool, field, expectation string) bool {
	if !ok {
		v.addFinding(n, malformed, fmt.Sprintf("%q must be %s", field, expectation))
	}
	return ok
}

func (v *validator) checkHeader(n *recordInfo, header object) {
	v.HasHeader, v.Records = true, 1
	if v.Schema = header.get("version").asString(); !slices.Contains([]string{"0.1", "0.2", "0.3"}, v.Schema) {
		v.Schema = ""
		v.addFinding(n, UnsupportedVersion, `the version is `+formatField(header.get("version"))+`, and this build reads "0.1", "0.2" and "0.3"`)
		return
	}
	v.Session, v.Source = header.getText("session"), header.getText("source")
	if origin := header.getText("origin"); v.require(n, isKnownOrigin(origin), "origin", "hooks or self-reported") {
		v.Origin = origin
	}
}

// formatField returns the raw JSON of field, or "missing", for use in a message.
func formatField(field value) string { return cmp.Or(string(field), "missing") }

// registerRecord adds record to recordsByID. For an invalid kind or id, it adds a
// finding and returns nil.
func (v *validator) registerRecord(line int, record object) *recordInfo {
	n := &recordInfo{line: line, id: record.getText("id")}
	name := record.get("kind").unquote()
	i := slices.IndexFunc(recordKinds, func(k recordKind) bool { return k.name == string(name) })
	switch earlier := v.recordsByID[n.id]; {
	case string(name) == kindHeader:
		v.addFinding(n, malformed, "a header must be the first line")
	case i < 0:
		v.addFinding(n, malformed, "the kind is "+formatField(record.get("kind"))+", which is not a known record kind")
	case recordKinds[i].minSchema > v.Schema:
		v.addFinding(n, malformed, fmt.Sprintf("a %s needs a header of schema %s or later, and this journal is %s", name, recordKinds[i].minSchema, v.Schema))
	case !v.require(n, n.id != "", "id", "text"):
	case earlier != nil:
		v.addFinding(n, duplicateID, fmt.Sprintf("this id is already used on line %d", earlier.line))
	default:
		n.kind, v.recordsByID[n.id] = &recordKinds[i], n
		v.Records++
		return n
	}
	return nil
}

// findRecord returns the earlier record of that kind whose id is field, or nil.
func (v *validator) findRecord(field value, kind string) *recordInfo {
	if n := v.recordsByID[string(field.unquote())]; n != nil && n.kind.name == kind {
		return n
	}
	return nil
}

// requireEarlierRecord is like findRecord, but adds a finding if there is no such record.
func (v *validator) requireEarlierRecord(n *recordInfo, record object, field, kind string) *recordInfo {
	referenced := v.findRecord(record.get(field), kind)
	if referenced == nil {
		v.addFinding(n, danglingReference, fmt.Sprintf("%q is %s, which is not the id of an earlier %s", field, formatField(record.get(field)), kind))
	}
	return referenced
}
