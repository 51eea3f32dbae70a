// Package approval stores approvals, denials, pending requests and the use
// count of each approval, in JSON Lines files.
package approval

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/jsonutil"
	"gitnova/internal/safefile"
	"gitnova/internal/textfile"
)

const maxFileBytes = 64 << 20

// An Approval permits one request. All times in this package are Unix seconds.
type Approval struct {
	ID         string  `json:"approval_id"`
	Hash       string  `json:"proposal_hash"`
	By         string  `json:"approved_by"`
	ApprovedAt float64 `json:"approved_at"`
	ExpiresAt  float64 `json:"expires_at"`
	// Uses is 1 if it is absent.
	Uses *int `json:"uses"`
}

// GetUseLimit returns the total number of calls that the approval allows.
func (a Approval) GetUseLimit() int { return *cmp.Or(a.Uses, new(1)) }

// A Denial rejects one request permanently.
type Denial struct {
	ID       string  `json:"denial_id"`
	Hash     string  `json:"proposal_hash"`
	By       string  `json:"denied_by"`
	DeniedAt float64 `json:"denied_at"`
	Reason   string  `json:"reason"`
}

// A Request is the part of a proposal that is shown to the approver.
type Request struct {
	Hash        string         `json:"proposal_hash"`
	RequestedAt float64        `json:"requested_at"`
	Actor       string         `json:"actor"`
	Action      string         `json:"action"`
	Target      string         `json:"target"`
	Effect      string         `json:"effect"`
	Risk        string         `json:"risk"`
	Payload     jsontext.Value `json:"payload"`
	// The remaining fields are absent from rows written by infinity-core.
	ProposalID  string `json:"proposal_id,omitempty"`
	PolicyID    string `json:"policy_version,omitempty"`
	HeldBecause string `json:"held_because,omitempty"`
	// ApprovalsPath is the file from which the gate reads approvals.
	ApprovalsPath string   `json:"approvals_path,omitempty"`
	Details       *Details `json:"details,omitempty"`
	// Sequence orders the requests by arrival.
	Sequence int `json:"-"`
}

// Details summarizes a model call without its text. The proposal hash does not cover it.
type Details struct {
	Caller      string   `json:"caller"`
	Bytes       int      `json:"bytes"`
	Tools       []string `json:"tools"`
	HostedTools []string `json:"hosted_tools"`
	Parameters  []string `json:"parameters"`
}

type useRecord struct {
	ApprovalID string  `json:"approval_id"`
	Hash       string  `json:"proposal_hash"`
	UsedAt     float64 `json:"used_at"`
	// IsRefund marks a record that returns a use instead of consuming one.
	IsRefund bool `json:"refund,omitzero"`
	// OutcomeID is the receipt id of the failed outcome that caused a refund.
	OutcomeID string `json:"outcome_receipt_id,omitempty"`
}

// A row reports its request's hash and whether its other required fields are present.
type row interface {
	getHash() (hash string, complete bool)
}

func (a Approval) getHash() (string, bool)  { return a.Hash, a.ID != "" && a.ExpiresAt > 0 }
func (d Denial) getHash() (string, bool)    { return d.Hash, true }
func (r Request) getHash() (string, bool)   { return r.Hash, true }
func (u useRecord) getHash() (string, bool) { return u.Hash, true }

// readRows returns the rows for hash (all rows if hash is empty) and the number
// of the first invalid line among them, or 0. A missing file has no rows.
func readRows[T row](path, hash string) (rows []T, firstInvalidLine int, err error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) { // a dangling symlink is an error
		return nil, 0, nil
	}
	text, err := textfile.ReadFile(path, maxFileBytes)
	lineNumber, hashBytes := 0, []byte(hash)
	for line := range bytes.Lines(text) {
		if lineNumber++; len(bytes.TrimSpace(line)) == 0 || !bytes.Contains(line, hashBytes) {
			continue
		}
		var next T
		decodeErr := jsonutil.DecodeObject(line, &next)
		rowHash, complete := next.getHash()
		switch invalid := decodeErr != nil || !complete || !canonicaljson.IsDigest(rowHash, canonicaljson.HashPrefix); {
		case !invalid && (hash == "" || rowHash == hash):
			rows = append(rows, next)
		case invalid && firstInvalidLine == 0:
			firstInvalidLine = lineNumber
		}
	}
	return rows, firstInvalidLine, err
}

// appendRow appends and syncs one row, after terminating a last line that lacks its LF.
func appendRow[T row](path string, added T) error {
	line, err := canonicaljson.MarshalLine(added)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	var first [2]byte
	var last [1]byte
	if n, _ := file.ReadAt(first[:], 0); n == 2 && first[0] >= 0xfe {
		return errors.Join(fmt.Errorf("%s is UTF-16; expected UTF-8", path), file.Close())
	}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		if _, err := file.ReadAt(last[:], info.Size()-1); err != nil || last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	if err := safefile.WriteSyncClose(file, line); err != nil {
		return err
	}
	return safefile.SyncDir(filepath.Dir(path))
}
