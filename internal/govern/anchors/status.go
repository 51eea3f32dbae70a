package anchors

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/jsonutil"
	"gitnova/internal/safefile"
	"gitnova/internal/textfile"
)

const statusVersion = "infinity.anchor-publish-status.v1"

// A Status summarizes a publisher's attempts. Times are Unix seconds.
type Status struct {
	Version       string   `json:"version"`
	LastAttemptAt float64  `json:"last_attempt_at"`
	LastSuccessAt *float64 `json:"last_success_at"`
	Records       *int     `json:"published_records"`
	Head          *string  `json:"head_receipt_id"`
	Failures      int      `json:"consecutive_failures"`
	LastError     *string  `json:"last_error"`
	Integrity     bool     `json:"integrity_failure"`
}

// ReadStatus reads a status file.
func ReadStatus(path string) (Status, error) {
	var s Status
	text, err := textfile.ReadFile(path, 64<<10)
	if err != nil {
		return s, err
	}
	if err := jsonutil.DecodeObject(text, &s); err != nil || s.Version != statusVersion {
		return Status{}, fmt.Errorf("%s is not a publisher's status file", path)
	}
	return s, nil
}

// RecordAttempt updates the status. A failure preserves the fields of the last success.
func (s *Status) RecordAttempt(at time.Time, result PublishResult, err error) {
	now := float64(at.Unix())
	if err == nil {
		*s = Status{Version: statusVersion, LastAttemptAt: now, LastSuccessAt: &now, Records: &result.Records, Head: &result.Head}
		return
	}
	s.Version, s.LastAttemptAt = statusVersion, now
	s.Failures++
	s.LastError = new(fmt.Sprintf("%.300s", strings.Join(strings.Fields(err.Error()), " ")))
	_, s.Integrity = errors.AsType[*IntegrityError](err)
}

// Write replaces the status file atomically.
func (s *Status) Write(path string) error {
	line, err := canonicaljson.MarshalLine(s)
	if err != nil {
		return err
	}
	return safefile.Replace(path, line, 0o644)
}

// ComputeDelay returns the delay before the next attempt. It doubles with each
// consecutive failure after the first, up to maxBackoff, and is at least interval.
func (s *Status) ComputeDelay(interval, maxBackoff time.Duration) time.Duration {
	delay := interval
	for i := 1; i < s.Failures && delay < maxBackoff; i++ {
		delay *= 2
	}
	return max(interval, min(delay, maxBackoff))
}
