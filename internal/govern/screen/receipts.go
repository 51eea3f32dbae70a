package screen

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
)

const receiptsPerPage = 20

type receipt struct {
	Position int      `json:"position"`
	ID       string   `json:"receipt_id"`
	IssuedAt string   `json:"issued_at"`
	Result   string   `json:"result"`
	Reasons  []string `json:"reason_codes"`
	Hash     string   `json:"proposal_hash"`
	By       string   `json:"by"`
	Problem  string   `json:"problem"`
}

type receiptPage struct {
	// Receipts is newest first. OlderCount is the number of matches before its last element.
	Receipts   []receipt `json:"receipts"`
	OlderCount int       `json:"older_count"`
}

// buildReceipt converts a log line. report may be nil.
func buildReceipt(position int, line []byte, report *chain.Report) receipt {
	entry, err := chain.ParseEntry(line)
	row := receipt{Position: position, ID: entry.ID, IssuedAt: entry.IssuedAt, Result: entry.Verdict, Hash: entry.ProposalHash}
	var attestation *approval.Attestation
	if attestation, row.Reasons = approval.ParseReasonCodes(entry.ReasonCodes); attestation != nil {
		row.Hash, row.By = attestation.RequestHash, attestation.By
	}
	if entry.IsOutcome() {
		row.Result, row.Reasons = entry.Status, nil
	}
	switch problem := report.FindEntryProblem(position); {
	case err != nil:
		row.Problem = "damaged: " + err.Error()
	case problem != "":
		row.Problem = "damaged: " + problem
	case entry.HasUnhashedField():
		row.Problem = "damaged: " + unhashedFieldProblem
	}
	return row
}

func (r receipt) matches(query string) bool {
	text := fmt.Sprint("#", r.Position, " ", []string{r.ID, r.IssuedAt, r.Result, r.Hash, r.By, r.Problem}, r.Reasons)
	return strings.Contains(strings.ToLower(text), query)
}

// serveReceipts returns the newest entries before the position "before" that match "query".
func (s *Screen) serveReceipts(w http.ResponseWriter, r *http.Request) error {
	if s.LogPath == "" {
		return newBadRequestError("the screen was started without --log")
	}
	before, query := math.MaxInt, strings.ToLower(strings.TrimSpace(r.URL.Query().Get("query")))
	if text := r.URL.Query().Get("before"); text != "" {
		var err error
		if before, err = strconv.Atoi(text); err != nil {
			return newBadRequestError("before must be an integer")
		}
	}
	var report *chain.Report
	if latest := s.getFinishedCheck(); latest != nil {
		report = latest.report
	}
	// Without a query, only the lines of the page are parsed.
	var newest [receiptsPerPage]struct {
		position int
		line     []byte
	}
	matchCount := 0
	err := chain.WalkLines(r.Context(), s.LogPath, func(position int, line []byte) {
		if position < before && (query == "" || buildReceipt(position, line, report).matches(query)) {
			slot := &newest[matchCount%receiptsPerPage]
			slot.position, slot.line = position, append(slot.line[:0], line...)
			matchCount++
		}
	})
	page := receiptPage{OlderCount: max(0, matchCount-receiptsPerPage)}
	for i := page.OlderCount; i < matchCount; i++ {
		slot := newest[i%receiptsPerPage]
		page.Receipts = append(page.Receipts, buildReceipt(slot.position, slot.line, report))
	}
	slices.Reverse(page.Receipts)
	return respondWithResult(w, page, err)
}
