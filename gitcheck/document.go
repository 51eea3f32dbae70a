package gitcheck

import (
	"errors"
	"fmt"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/textfile"
)

const reasonEmpty = "empty (0 bytes)"

// findRegularFile returns the regular file at the clean path, following no
// symlink. If there is none, it returns the reason for a finding.
func (t *tree) findRegularFile(path string) (e snapshot.Entry, reason string, err error) {
	e, err = t.files.Descend(path)
	switch {
	case err != nil && t.isFinding(err):
		return e, "unreadable (" + describeError(err) + ")", nil
	case err != nil, e.Path == path && e.Mode.IsFile():
		return e, "", err
	case e.Path == path:
		return e, "not a regular file", nil
	case e.Mode == git.Symlink:
		return e, "symlinked path component " + e.Name(), nil
	}
	if caseVariant := t.findIgnoringCase(path); caseVariant != "" {
		return e, reasonMissing + "; this path differs only in case: " + caseVariant, nil
	}
	return e, reasonMissing, nil
}

// statDocument returns the entry and size of the regular file at p. It returns
// the reason for a finding if the file is missing, empty or not regular.
func (p treePath) statDocument() (e snapshot.Entry, size int64, reason string, err error) {
	if e, reason, err = p.findRegularFile(p.path); err != nil || reason != "" {
		return e, 0, reason, err
	}
	if size, err = p.files.Size(e); err == nil && size == 0 {
		reason = reasonEmpty
	}
	return e, size, reason, err
}

// readDocument returns the content of the file at p, or the reason for a finding.
func (p treePath) readDocument() (data []byte, reason string, err error) {
	e, _, reason, err := p.statDocument()
	if err == nil && reason == "" {
		data, err = p.files.Read(e, maxTextBytes)
	}
	if err != nil && p.isFinding(err) {
		return nil, describeUnreadable(err), nil
	}
	return data, reason, err
}

func describeUnreadable(err error) string { return "unreadable (" + describeError(err) + ")" }

// readInput returns the text of a manifest or a ledger. It follows symlinks and,
// on disk, can read a pipe.
func (p treePath) readInput() (string, error) {
	if p.kind == sourceDisk {
		text, err := textfile.ReadFile(p.getDiskPath(p.path), maxTextBytes)
		if err != nil {
			return "", &inputError{fmt.Errorf("cannot read %s: %s", p.name, describeError(err))}
		}
		return string(text), nil
	}
	e, reached, err := p.files.Follow(p.path)
	switch {
	case errors.Is(err, snapshot.ErrLeavesTree):
		return "", &inputError{fmt.Errorf("cannot read %s from the %s: %w", p.name, p.label, err)}
	case err != nil:
		return "", err
	case e.Path != reached || !e.Mode.IsFile():
		return "", &inputError{p.newNotFoundError("file")}
	}
	data, err := p.files.Read(e, maxTextBytes)
	return string(textfile.Decode(data)), err
}

// An inputError reports a manifest or a ledger that is missing or unusable. A
// single check returns it as an error. The gate reports it as a finding, because
// the commit caused it.
type inputError struct{ error }
