package approval

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/kernel"
)

// The values of HistoryRow.Decision.
const (
	Approved = "approved"
	Denied   = "denied"
)

// The values of HistoryRow.Evidence.
const (
	// EvidenceLogged means that a receipt attests the record.
	EvidenceLogged = "logged"
	// EvidenceUnlogged means that no receipt attests the record yet.
	EvidenceUnlogged = "unlogged"
	// EvidenceRemoved means that a receipt attests a record that was since deleted or edited.
	EvidenceRemoved = "removed"
)

// A HistoryRow is one decision by a person.
type HistoryRow struct {
	ID        string  `json:"id"`
	Decision  string  `json:"decision"`
	Hash      string  `json:"proposal_hash"`
	By        string  `json:"by"`
	At        float64 `json:"at"`
	Reason    string  `json:"reason"`
	ExpiresAt float64 `json:"expires_at"`
	UsesLeft  int     `json:"uses_left"`
	// CallCount is the number of calls that an approval allowed, without the refunded ones.
	CallCount   int    `json:"call_count"`
	RefundCount int    `json:"refund_count"`
	Evidence    string `json:"evidence"`
	// Position is that of the first receipt that attests the record, or 0.
	Position int `json:"position"`
	// Subject is the request's action and target, if the state directory still has them.
	Subject string `json:"subject"`
}

// Attested maps the hash of each record that a log attests to what the log says of it.
type Attested map[string]HistoryRow

// AddLine adds the attestation of the log line at position, if it has one.
func (a Attested) AddLine(position int, line []byte) {
	if !bytes.Contains(line, []byte(recordPrefix)) {
		return
	}
	entry, err := chain.ParseEntry(line)
	attestation, _ := ParseReasonCodes(entry.ReasonCodes)
	if err != nil || attestation == nil || a[attestation.RecordHash].Position > 0 {
		return
	}
	row := HistoryRow{
		ID: attestation.RecordHash, Decision: Denied, Hash: attestation.RequestHash, By: attestation.By,
		Evidence: EvidenceRemoved, Position: position,
	}
	if entry.Verdict == kernel.Allow {
		row.Decision = Approved
	}
	if issuedAt, err := time.Parse(time.RFC3339, entry.IssuedAt); err == nil {
		row.At = float64(issuedAt.Unix())
	}
	a[attestation.RecordHash] = row
}

// ReadAttested reads the attestations of the log at logPath. It does not verify the log.
func ReadAttested(ctx context.Context, logPath string) (Attested, error) {
	attested := Attested{}
	return attested, chain.WalkLines(ctx, logPath, attested.AddLine)
}

// ReadHistory lists every decision in the store or in attested, oldest first.
func (s *Store) ReadHistory(attested Attested) ([]HistoryRow, error) {
	l, err := s.readLedger("")
	if err != nil {
		return nil, err
	}
	var rows []HistoryRow
	stored := map[string]bool{}
	addStored := func(row HistoryRow, recordHash string) {
		stored[recordHash], row.Evidence = true, EvidenceUnlogged
		if row.Position = attested[recordHash].Position; row.Position > 0 {
			row.Evidence = EvidenceLogged
		}
		rows = append(rows, row)
	}
	for _, a := range l.approvals {
		addStored(HistoryRow{
			ID: a.ID, Decision: Approved, Hash: a.Hash, By: a.By, At: a.ApprovedAt, ExpiresAt: a.ExpiresAt,
			UsesLeft: l.countUsesLeft(a), CallCount: l.uses[a.ID] - l.refunds[a.ID], RefundCount: l.refunds[a.ID],
		}, hashRecord(a))
	}
	for _, d := range l.denialRows {
		addStored(HistoryRow{ID: d.ID, Decision: Denied, Hash: d.Hash, By: d.By, At: d.DeniedAt, Reason: d.Reason}, hashRecord(d))
	}
	storedCount := len(rows)
	for recordHash, row := range attested {
		if !stored[recordHash] {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows[storedCount:], func(a, b HistoryRow) int { return cmp.Compare(a.Position, b.Position) })
	for i := range rows {
		if request, found := l.requests[rows[i].Hash]; found {
			rows[i].Subject = request.Action + " on " + request.Target
		}
	}
	slices.SortStableFunc(rows, func(a, b HistoryRow) int { return cmp.Compare(a.At, b.At) })
	return rows, nil
}
