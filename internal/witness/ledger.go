package witness

import (
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/jsonutil"
)

// This file has the rules that schema 0.3 adds: the required fields of review
// records, and that every blocker has a resolution.

var (
	mergeOutcomes      = []string{"duplicate", "folded-in"}
	resolutionOutcomes = append([]string{"resolved", "fixed", "dropped", "deferred", "accepted", "rejected", "out-of-scope", "deviation-accepted"}, mergeOutcomes...)
)

// A pendingMerge is checked at the end of the journal, since its target may come later.
type pendingMerge struct {
	resolution, finding *recordInfo
	into                value
}

func (v *validator) requireText(n *recordInfo, record object, fields ...string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return !v.require(n, record.get(field).isText(), field, "text") })
}

func (v *validator) requireOneOf(n *recordInfo, record object, field string, allowed ...string) bool {
	return slices.Contains(allowed, record.get(field).asString()) || v.require(n, false, field, "one of "+strings.Join(allowed, ", "))
}

// checkOptional validates field with ok if it is present. An explicit null is present.
func (v *validator) checkOptional(n *recordInfo, record object, field, expectation string, ok func(value) bool) bool {
	present := record.get(field)
	return present == nil || v.require(n, ok(present), field, expectation)
}

func (v *validator) checkStage(n *recordInfo, record object) {
	_ = v.requireText(n, record, "phase") &&
		v.checkOptional(n, record, "iteration", "a positive integer", func(f value) bool { return f.isIntegerAtLeast(1) }) &&
		v.checkOptional(n, record, "pr", "text or a number", func(f value) bool { return f.isText() || f.kind() == '0' }) &&
		v.checkOptional(n, record, "change", "text", value.isText)
}

func isTextList(field value) bool {
	for item := range field.iterateItems {
		if !item.isText() {
			return false
		}
	}
	return field.hasItems()
}

func (v *validator) checkFinding(n *recordInfo, record object) {
	if !v.requireOneOf(n, record, "severity", "blocker", "concern", "looks-good") ||
		!v.requireText(n, record, "author", "text") ||
		!v.checkOptional(n, record, "convergence", "a non-empty array of non-blank strings", isTextList) {
		return
	}
	if record.get("stage") != nil {
		v.requireEarlierRecord(n, record, "stage", kindStage)
	}
	if record.get("dispatch") != nil {
		if dispatch := v.requireEarlierRecord(n, record, "dispatch", kindDispatch); dispatch != nil {
			dispatch.hasFinding = true
		} else {
			v.earlyDispatchReferences = append(v.earlyDispatchReferences, slices.Clone(record.get("dispatch")))
		}
	}
	if record.getText("severity") == "blocker" {
		v.blockers = append(v.blockers, n)
	}
}

func (v *validator) checkResolution(n *recordInfo, record object) {
	if !v.requireOneOf(n, record, "outcome", resolutionOutcomes...) || !v.requireText(n, record, "text", "finding") {
		return
	}
	finding := v.requireEarlierRecord(n, record, "finding", kindFinding)
	switch {
	case finding == nil:
	case !slices.Contains(mergeOutcomes, record.getText("outcome")):
		finding.isResolved = true
	case v.requireText(n, record, "merges_into") && v.require(n, record.getText("merges_into") != finding.id, "merges_into", "another finding"):
		v.merges = append(v.merges, pendingMerge{n, finding, slices.Clone(record.get("merges_into"))})
	}
}

func isCountObject(field value) bool {
	return field.kind() == '{' && !slices.ContainsFunc(field.asObject(), func(m jsonutil.Member) bool { return !value(m.Value).isIntegerAtLeast(0) })
}

func (v *validator) checkCheckRecord(n *recordInfo, record object) {
	_ = v.requireText(n, record, "command") &&
		v.requireOneOf(n, record, "outcome", "pass", "fail") &&
		v.requireText(n, record, "text") &&
		v.checkOptional(n, record, "counts", "an object of non-negative integers", isCountObject)
}

func (v *validator) checkDecision(n *recordInfo, record object) {
	_ = v.requireText(n, record, "choice", "rationale") &&
		v.checkOptional(n, record, "departed_from", "text", value.isText) &&
		v.checkOptional(n, record, "resolves", "text", value.isText)
}

// finishLedger resolves forward references and reports each unresolved blocker.
func (v *validator) finishLedger() {
	for _, id := range v.earlyDispatchReferences {
		if dispatch := v.findRecord(id, kindDispatch); dispatch != nil {
			dispatch.hasFinding = true
		}
	}
	mergeTargets := map[*recordInfo]*recordInfo{}
	for _, m := range v.merges {
		if into := v.findRecord(m.into, kindFinding); into != nil {
			mergeTargets[m.finding] = into
		} else {
			v.addFinding(m.resolution, danglingReference, fmt.Sprintf(`"merges_into" is %s, which is not the id of a finding`, m.into))
		}
	}
	for _, blocker := range v.blockers {
		// Deleting each edge as it is followed terminates cycles and keeps the total time linear.
		var chain []*recordInfo
		end := blocker
		for next := mergeTargets[end]; next != nil && !end.isResolved; next = mergeTargets[end] {
			delete(mergeTargets, end)
			chain, end = append(chain, end), next
		}
		for _, merged := range chain {
			merged.isResolved = end.isResolved
		}
		if !blocker.isResolved {
			v.addFinding(blocker, suppressedFinding, "neither this blocker nor a finding that it was merged into has a resolution")
		}
	}
}
