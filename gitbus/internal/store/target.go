package store

import (
	"fmt"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/event"
	"gitnova/internal/git"
)

// FindNote returns the note file that target names, or the zero Entry. A target is an
// id, a path as Re and RECEIPTS store it, or a path as the text output prints it.
// A unique prefix of an id's hex part also serves; an ambiguous one is a *[format.Failed].
func (v *View) FindNote(target string) (git.Entry, error) {
	entry, err := v.findExactNote(target)
	if err == nil && !entry.Exists() {
		_, entry, err = v.findByIDPrefix(target)
	}
	return entry, err
}

// findExactNote is [View.FindNote] without prefixes, which a stored Re value never has.
func (v *View) findExactNote(target string) (git.Entry, error) {
	if entry, err := v.findByPrintedPath(target); err != nil || entry.Exists() {
		return entry, err
	}
	return v.findByStoredTarget(target)
}

// ReadTargetNote parses the note that target names. An unknown target is a *[format.Failed].
func (v *View) ReadTargetNote(target string) (note ParsedNote, body []byte, err error) {
	entry, err := v.FindNote(strings.TrimSpace(target))
	if err != nil {
		return ParsedNote{}, nil, err
	} else if !entry.Exists() {
		return ParsedNote{}, nil, &format.Failed{Problems: []format.Problem{{Code: format.CodeUnknownNote, Location: target, Reason: FormatUnknownTarget(target)}}}
	}
	return v.ReadNote(entry)
}

// HasNote reports whether target, an id or a stored path, names a note.
func (v *View) HasNote(target string) (bool, error) {
	if catalog := v.catalogs[format.LaneOfID(target)]; catalog != nil && catalog.FindPaths(target) != nil {
		return true, nil
	}
	entry, err := v.findByStoredTarget(target)
	return entry.Exists(), err
}

// LookupNote returns the note file at path, which may be escaped, or the zero Entry.
func (v *View) LookupNote(path string) (git.Entry, error) {
	if format.FindLaneFile(path).Role != format.RoleNote {
		return git.Entry{}, nil
	}
	entry, err := v.Lookup(path)
	if err == nil && !entry.Exists() && strings.Contains(path, `\`) {
		return v.findByEscapedPath(path, format.Escape)
	}
	if !IsNote(entry) {
		return git.Entry{}, err
	}
	return entry, err
}

// NormalizeTargets rewrites each printed path and id prefix in targets to its stored form,
// the only one that closes a note.
func (v *View) NormalizeTargets(targets []string) error {
	for i, target := range targets {
		if entry, err := v.findByPrintedPath(target); err != nil {
			return err
		} else if entry.Exists() {
			targets[i] = format.Escape(entry.Path)
		} else if targets[i], err = v.expandIDPrefix(target); err != nil {
			return err
		}
	}
	return nil
}

// FormatUnknownTarget returns the problem for a target that names no note.
func FormatUnknownTarget(target string) string {
	return fmt.Sprintf("%.200q names nothing on this bus; give a note's id, or its path", target)
}

// findByPrintedPath returns the note whose path= field is printed, with or without
// the colon that follows it. It returns the zero Entry if printed has no escape and no colon.
func (v *View) findByPrintedPath(printed string) (git.Entry, error) {
	path, hasColon := strings.CutSuffix(printed, ":")
	if format.FindLaneFile(path).Role != format.RoleNote || !hasColon && !strings.Contains(path, `\`) {
		return git.Entry{}, nil
	}
	if entry, err := v.LookupNote(path); err != nil || entry.Exists() {
		return entry, err
	}
	return v.findByEscapedPath(path, event.EscapeField)
}

// findByEscapedPath scans a lane, because escape cannot be reversed.
func (v *View) findByEscapedPath(path string, escape func(string) string) (git.Entry, error) {
	entries, err := v.ListNotes(format.LaneOf(path))
	if index := slices.IndexFunc(entries, func(entry git.Entry) bool { return escape(entry.Path) == path }); index >= 0 {
		return entries[index], err
	}
	return git.Entry{}, err
}

// findByStoredTarget resolves an id or a path as Re and RECEIPTS store it.
func (v *View) findByStoredTarget(target string) (git.Entry, error) {
	if entry, err := v.LookupNote(target); err != nil || entry.Exists() {
		return entry, err
	}
	lanes, err := v.ListLanes()
	if err != nil {
		return git.Entry{}, err
	}
	// Search the id's own lane first. Only a custom or misplaced id is in another.
	if index := slices.Index(lanes, format.LaneOfID(target)); index > 0 {
		lanes[0], lanes[index] = lanes[index], lanes[0]
	}
	for _, lane := range lanes {
		catalog, err := v.LoadCatalog(lane)
		if err != nil {
			return git.Entry{}, err
		}
		if paths := catalog.FindPaths(format.Escape(target)); paths != nil {
			return v.LookupNote(paths[0])
		}
	}
	return git.Entry{}, nil
}
