package chain

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/kernel"
)

const (
	kindEntry  = "entry"
	kindAnchor = "anchor line"

	// maxFindings bounds the report of a badly corrupted log. Problems is not capped.
	maxFindings = 10_000
)

// A Finding is one problem that applies to a range of entries or anchor lines.
type Finding struct {
	// RecordKind is "entry" or "anchor line".
	RecordKind  string
	First, Last int
	Reason      string
}

// FormatLocation returns text such as "entry 3" or "anchor line 2 to 9".
func (f Finding) FormatLocation() string {
	if f.Last > f.First {
		return fmt.Sprintf("%s %d to %d", f.RecordKind, f.First, f.Last)
	}
	return fmt.Sprintf("%s %d", f.RecordKind, f.First)
}

func (f Finding) String() string { return f.FormatLocation() + ": " + f.Reason }

// A Report is the result of Verify.
type Report struct {
	Findings []Finding
	// Problems counts every problem of every record.
	Problems int

	Entries, Decisions, Outcomes int
	Verdicts                     map[string]int
	// OpenAllows counts the allows without an outcome.
	OpenAllows int
	Head       string

	KeysChecked bool
	// Signed counts the entries with a signature field, and Verified those with a
	// valid signature by a trusted key.
	Signed, Verified int

	AnchorChecked               bool
	AnchorRecords, AnchorCovers int
	// AnchorHead is the id of entry number AnchorCovers.
	AnchorHead string

	// FirstUnhashed is the position of the first entry with a field that its id does not cover, or 0.
	FirstUnhashed int

	signaturesRequired, tornAnchor bool
	v1Count, unhashedCount         int
}

// OK reports whether the check passed.
func (r *Report) OK() bool { return r.Problems == 0 }

// addProblem records a problem, unless reason is empty.
func (r *Report) addProblem(recordKind string, position int, reason string) {
	if reason == "" {
		return
	}
	r.Problems++
	// A record has at most four problems, so a range to extend is among the last eight.
	for i := len(r.Findings) - 1; i >= max(0, len(r.Findings)-8); i-- {
		if f := &r.Findings[i]; f.RecordKind == recordKind && f.Last == position-1 && f.Reason == reason {
			f.Last = position
			return
		}
	}
	if len(r.Findings) < maxFindings {
		r.Findings = append(r.Findings, Finding{recordKind, position, position, reason})
	}
}

func (r *Report) countEntry(e *Entry, position int, signatureValid bool) {
	if e.IsOutcome() {
		r.Outcomes++
	} else {
		r.Decisions++
		if slices.Contains([]string{kernel.Allow, kernel.Deny, kernel.Await}, e.Verdict) {
			r.Verdicts[e.Verdict]++
		} else {
			r.Verdicts["other"]++
		}
	}
	if e.IsSigned() {
		if r.Signed++; r.KeysChecked && signatureValid {
			r.Verified++
		}
	}
	if e.Version == receiptV1 {
		r.v1Count++
	}
	if e.HasUnhashedField() {
		if r.unhashedCount++; r.unhashedCount == 1 {
			r.FirstUnhashed = position
		}
	}
}

// FindEntryProblem returns the first problem of the entry at position, or "". r may be nil.
func (r *Report) FindEntryProblem(position int) string {
	if r == nil {
		return ""
	}
	for _, f := range r.Findings {
		if f.RecordKind == kindEntry && f.First <= position && position <= f.Last {
			return f.Reason
		}
	}
	return ""
}

// FormatSummary returns the first finding and the problem count of a failed report.
func (r *Report) FormatSummary() string {
	if r.Problems == 1 {
		return r.Findings[0].String()
	}
	return fmt.Sprintf("%s (%d problems in total)", r.Findings[0], r.Problems)
}

// ListUnchecked describes what the verification did not cover.
func (r *Report) ListUnchecked() []string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(!r.AnchorChecked, "no anchor was given, so entries deleted from the end cannot be detected")
	note(r.AnchorChecked && r.AnchorRecords == 0, "the anchor is empty, so entries deleted from the end cannot be detected")
	note(r.AnchorRecords > 0 && r.AnchorCovers < r.Entries,
		fmt.Sprintf("the anchor does not cover the newest %d of the entries", r.Entries-r.AnchorCovers))
	note(!r.KeysChecked, "no trusted keys were given, so authenticity is NOT checked")
	note(r.KeysChecked && r.Signed == 0, "the log has no signatures, so authenticity is NOT checked")
	note(r.KeysChecked && r.Signed > 0 && !r.signaturesRequired, "signatures were not required, so unsigned entries before the first signed one pass")
	note(r.OpenAllows > 0, fmt.Sprintf("no outcome is recorded for %d of the allows", r.OpenAllows))
	note(r.v1Count > 0, fmt.Sprintf("the hash does not cover the time in %d of the receipts, which are version 1", r.v1Count))
	note(r.unhashedCount > 0, fmt.Sprintf("the hash does not cover unknown fields in %d of the entries, first in entry %d", r.unhashedCount, r.FirstUnhashed))
	return append(notes,
		"whether the anchor and the keys came from a location that the log's writer cannot edit",
		"whether the times are true, the verdicts follow from the policy, or the actions were as described")
}

// MarshalJSONTo writes the report in the format of verify-log --json.
func (r *Report) MarshalJSONTo(encoder *jsontext.Encoder) error {
	findings := make([]string, len(r.Findings))
	for i, finding := range r.Findings {
		findings[i] = finding.String()
	}
	return json.MarshalEncode(encoder, jsonReport{
		OK: r.OK(), Errors: findings, Warnings: r.ListUnchecked(), Problems: r.Problems,
		Entries: r.Entries, Decisions: r.Decisions, Outcomes: r.Outcomes, Verdicts: r.Verdicts, OpenAllows: r.OpenAllows,
		Signed: r.Signed, Verified: r.Verified,
		AnchorRecords: r.AnchorRecords, AnchorCovers: r.AnchorCovers, Head: canonicaljson.NilIfEmpty(r.Head),
	})
}

type jsonReport struct {
	OK            bool           `json:"ok"`
	Errors        []string       `json:"errors"`
	Warnings      []string       `json:"warnings"`
	Entries       int            `json:"entries"`
	Decisions     int            `json:"decisions"`
	Outcomes      int            `json:"outcomes"`
	Verdicts      map[string]int `json:"verdicts"`
	OpenAllows    int            `json:"allows_without_outcome"`
	Signed        int            `json:"signed_entries"`
	AnchorRecords int            `json:"anchor_records"`
	AnchorCovers  int            `json:"anchor_covers_entries"`
	Head          *string        `json:"head_receipt_id"`
	Verified      int            `json:"verified_signatures"`
	Problems      int            `json:"problems"`
}
