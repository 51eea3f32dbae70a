package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/parallel"
)

// A Validator collects the findings of one snapshot of a bus.
type Validator struct {
	// NoteCount and ReceiptCount are the numbers of notes and receipts validated.
	NoteCount, ReceiptCount int
	// LanesSeen holds the lanes that were validated.
	LanesSeen map[string]bool
	// HasBrokenIndex reports an INDEX with a malformed line.
	HasBrokenIndex bool

	view     *store.View
	cutoff   format.LegacyCutoff
	findings []format.Finding
	// transition, if not nil, ends at view. Only the records that it adds are validated.
	transition *transition
}

// NewValidator returns a validator for view. Problems in the header of a note dated
// before cutoff are warnings.
func NewValidator(view *store.View, cutoff format.LegacyCutoff) *Validator {
	return &Validator{view: view, cutoff: cutoff, LanesSeen: map[string]bool{}}
}

// SortFindings returns the findings so far, sorted by location, line and reason.
func (v *Validator) SortFindings() []format.Finding {
	slices.SortStableFunc(v.findings, func(a, b format.Finding) int {
		return cmp.Or(strings.Compare(a.Location, b.Location), a.Line-b.Line, strings.Compare(a.Reason, b.Reason))
	})
	return v.findings
}

// ValidateAll validates every file of the bus, and compares each INDEX with its notes.
func (v *Validator) ValidateAll() error {
	rootEntries, rootErr := v.view.Files.List("")
	lanes, lanesErr := v.view.ListLanes()
	laneEntries, entriesErr := v.view.ListLaneEntries(lanes...)
	if err := cmp.Or(rootErr, lanesErr, entriesErr); err != nil {
		return err
	}
	notes, err := v.readNotesAmong(laneEntries)
	if err != nil {
		return err
	}
	notesByLane := groupByLane(notes)
	catalogs, indexFindings := make([]*store.Catalog, len(lanes)), make([][]format.Finding, len(lanes))
	err = parallel.Each(v.view.Ctx, len(lanes), func(i int) (err error) {
		catalogs[i] = store.NewCatalog(notesByLane[lanes[i]])
		indexFindings[i], err = compareIndex(v.view, lanes[i], notesByLane[lanes[i]])
		return err
	})
	if err != nil {
		return err
	}
	// All notes are in memory, so ids resolve through them and not through INDEX.
	for i, lane := range lanes {
		v.view.SetCatalog(lane, catalogs[i])
		v.findings = append(v.findings, indexFindings[i]...)
	}
	return v.validateEntries(slices.Concat(rootEntries, laneEntries), notes)
}

// ValidatePaths validates the files at paths, and ignores those that do not exist.
func (v *Validator) ValidatePaths(paths []string) (err error) {
	entries := make([]git.Entry, len(paths))
	for i, path := range paths {
		if entries[i], err = v.view.Lookup(path); err != nil {
			return err
		}
	}
	notes, err := v.readNotesAmong(entries)
	if err != nil {
		return err
	}
	return v.validateEntries(entries, notes)
}

// validateEntries takes the parsed form of the notes among entries.
func (v *Validator) validateEntries(entries []git.Entry, notes []store.ParsedNote) error {
	if err := v.validatePolicyFiles(entries); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := v.validateFile(entry); err != nil {
			return err
		}
	}
	for i := range notes {
		if err := v.validateNote(&notes[i]); err != nil {
			return err
		}
	}
	return nil
}

func (v *Validator) readNotesAmong(entries []git.Entry) ([]store.ParsedNote, error) {
	return v.view.ReadNotes(slices.DeleteFunc(slices.Clone(entries), func(entry git.Entry) bool { return !store.IsNote(entry) }))
}

// groupByLane slices notes, in which each lane is contiguous, without copying.
func groupByLane(notes []store.ParsedNote) map[string][]store.ParsedNote {
	notesByLane := map[string][]store.ParsedNote{}
	for len(notes) > 0 {
		lane, count := format.LaneOf(notes[0].Path), 1
		for count < len(notes) && format.LaneOf(notes[count].Path) == lane {
			count++
		}
		notesByLane[lane], notes = notes[:count], notes[count:]
	}
	return notesByLane
}

func (v *Validator) addFinding(finding format.Finding) { v.findings = append(v.findings, finding) }

// failf adds a failure for the whole of location.
func (v *Validator) failf(location, template string, args ...any) {
	v.addFinding(format.Finding{Location: location, Reason: fmt.Sprintf(template, args...)})
}
