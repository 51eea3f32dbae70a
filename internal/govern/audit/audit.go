// Package audit checks that an account cannot read the signing key or modify
// the signer's files.
package audit

import (
	"gitnova/internal/govern/approval"
)

// A Subject is a file that the account must not write.
type Subject struct {
	// Role identifies the file in reports, for example "key" or "log".
	Role, Path string
	// Secret also forbids reading.
	Secret bool
	// MayBeAbsent is set for a file that is created on first use.
	MayBeAbsent bool
}

// SignerFiles are the paths that a signer is configured with. Any may be empty.
type SignerFiles struct{ Key, Policy, Log, Anchor, Approvals, StateDir string }

// ListSubjects returns every file to audit. A Subject's Path is empty if it is not configured.
func (f SignerFiles) ListSubjects() []Subject {
	var denials, pending, used string
	if f.Approvals != "" {
		denials = approval.GetDenialsPath(f.Approvals)
	}
	if f.StateDir != "" {
		pending, used = approval.GetStatePaths(f.StateDir)
	}
	return []Subject{
		{Role: "key", Path: f.Key, Secret: true},
		{Role: "policy", Path: f.Policy},
		{Role: "log", Path: f.Log, MayBeAbsent: true},
		{Role: "anchor", Path: f.Anchor, MayBeAbsent: true},
		{Role: "approvals", Path: f.Approvals, MayBeAbsent: true},
		{Role: "denials", Path: denials, MayBeAbsent: true},
		{Role: "pending", Path: pending, MayBeAbsent: true},
		{Role: "uses", Path: used, MayBeAbsent: true},
	}
}
