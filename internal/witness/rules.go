package witness

import "fmt"

// This file has the rules of schemas 0.1 and 0.2: every dispatch has one report
// with a valid outcome, no record relies on a stale verification, and every append
// record states its corrections.

// A reportSummary holds the parts of a report that validation needs.
type reportSummary struct {
	report  *recordInfo
	outcome string
	// hasEvidence is set if the report has the findings or statement that its outcome requires.
	hasEvidence bool
}

type target struct{ path, hash string }

func (v *validator) checkDispatch(n *recordInfo, _ object) {
	v.Dispatches++
	v.dispatches = append(v.dispatches, n)
	for _, t := range v.earlyReports[n.id] {
		v.attachReport(n, t)
	}
	delete(v.earlyReports, n.id)
}

func (v *validator) checkReport(n *recordInfo, record object) {
	if !v.requireText(n, record, "dispatch") {
		return
	}
	t := reportSummary{report: n, outcome: record.get("outcome").asString(), hasEvidence: record.get("statement").isText()}
	if t.outcome == outcomeFound {
		t.hasEvidence = record.get("findings").hasItems()
	}
	if dispatch := v.findRecord(record.get("dispatch"), kindDispatch); dispatch != nil {
		v.attachReport(dispatch, t)
		return
	}
	id := record.get("dispatch").asString()
	v.earlyReports[id] = append(v.earlyReports[id], t)
}

func (v *validator) attachReport(dispatch *recordInfo, t reportSummary) {
	if dispatch.reportLine != 0 {
		v.addFinding(t.report, duplicateTerminal, fmt.Sprintf("dispatch %s already has a report on line %d", dispatch.id, dispatch.reportLine))
		return
	}
	dispatch.reportLine = t.report.line
	switch t.outcome {
	case outcomeFound:
		v.Found++
		if dispatch.hasContent = t.hasEvidence; !t.hasEvidence {
			v.addFinding(t.report, collapsedState, `the outcome is found, but "findings" is missing or empty`)
		}
		return
	case outcomeEmpty:
		v.Empty++
	case outcomeNoReport:
		v.NoReport++
	default:
		v.addFinding(t.report, collapsedState, "the outcome must be found, empty or no-report")
		return
	}
	if !t.hasEvidence {
		v.addFinding(t.report, silentEmpty, `the outcome is `+t.outcome+`, but "statement" is missing or blank`)
	}
}

func (v *validator) finishDispatches() {
	for id, reports := range v.earlyReports {
		for _, t := range reports {
			v.addFinding(t.report, danglingReference, fmt.Sprintf(`"dispatch" is %q, which is not the id of a dispatch`, id))
		}
	}
	for _, n := range v.dispatches {
		if n.reportLine == 0 {
			v.addFinding(n, NoTerminal, "this dispatch has no report")
		} else if v.Schema >= "0.3" && n.hasContent && !n.hasFinding {
			v.addFinding(n, silentReviewer, "the dispatch returned content, but no finding refers to it")
		}
	}
}

// recordTarget stores the hash of record's target as the latest hash of its path.
// It returns false if the target is missing or invalid.
func (v *validator) recordTarget(record object) (target, bool) {
	fields, _ := v.targetParser.parse(record.get("target"))
	t := target{fields.get("path").asString(), fields.get("hash").asString()}
	if t.path == "" || t.hash == "" {
		return t, false
	}
	v.hashes[t.path] = t.hash
	return t, true
}

const expectedTarget = `an object with a "path" and a "hash"`

func (v *validator) checkVerification(n *recordInfo, record object) {
	if t, ok := v.recordTarget(record); v.require(n, ok, "target", expectedTarget) {
		v.Verifications++
		n.verifiedTarget = &t
	}
}

func (v *validator) checkMutation(n *recordInfo, record object) {
	if _, ok := v.recordTarget(record); v.require(n, ok, "target", expectedTarget) {
		v.Mutations++
	}
}

func (v *validator) checkReliance(n *recordInfo, record object) {
	if !v.requireText(n, record, "relies_on") {
		return
	}
	verification := v.requireEarlierRecord(n, record, "relies_on", kindVerification)
	switch {
	case verification == nil:
	case verification.verifiedTarget == nil:
		v.addFinding(n, danglingReference, fmt.Sprintf("the verification on line %d is malformed", verification.line))
	case v.hashes[verification.verifiedTarget.path] != verification.verifiedTarget.hash:
		v.addFinding(n, staleVerification, fmt.Sprintf("line %d verified %s with hash %s, but its hash is now %s",
			verification.line, truncateText(verification.verifiedTarget.path, maxExcerptLength), truncateText(verification.verifiedTarget.hash, maxExcerptLength), truncateText(v.hashes[verification.verifiedTarget.path], maxExcerptLength)))
	}
}

func (v *validator) checkAppend(n *recordInfo, record object) {
	if !record.get(correctionsField).isText() {
		v.addFinding(n, omittedCorrections, `"`+correctionsField+`" is missing or blank; it is required even if nothing was corrected`)
		return
	}
	v.recordTarget(record)
}
