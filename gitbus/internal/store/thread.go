package store

import (
	"cmp"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
)

// ValidateThread returns a problem for each Re value of header that names no note.
func (v *View) ValidateThread(header *format.Header) (problems []string, err error) {
	for _, target := range header.Re {
		if target == format.NewThread {
			continue
		}
		if found, err := v.HasNote(target); err != nil {
			return nil, err
		} else if !found {
			problems = append(problems, "Re: "+FormatUnknownTarget(target))
		}
	}
	return problems, nil
}

// ReadThread returns start, its ancestors through Re, and all replies to those, with
// their bodies and in reading order. It omits unreadable notes.
func (v *View) ReadThread(start format.Note) ([]format.Note, error) {
	repliesByTarget, err := v.mapRepliesByTarget()
	if err != nil {
		return nil, err
	}
	notes, err := v.appendReachable([]format.Note{start}, func(note *format.Note) []string { return note.Re })
	if err != nil {
		return nil, err
	}
	notes, err = v.appendReachable(notes, func(note *format.Note) []string {
		return slices.Concat(repliesByTarget[format.Escape(note.ID)], repliesByTarget[format.Escape(note.Path)])
	})
	return sortThread(notes), err
}

// appendReachable appends, breadth first, each note that listTargets reaches from notes.
func (v *View) appendReachable(notes []format.Note, listTargets func(*format.Note) []string) ([]format.Note, error) {
	visitedPaths := map[string]bool{}
	for i := range notes {
		visitedPaths[notes[i].Path] = true
	}
	for i := 0; i < len(notes); i++ {
		for _, target := range listTargets(&notes[i]) {
			entry, err := v.findExactNote(target)
			if err != nil {
				return nil, err
			} else if !entry.Exists() || visitedPaths[entry.Path] {
				continue
			}
			visitedPaths[entry.Path] = true
			note, body, err := v.ReadNote(entry)
			if err != nil {
				return nil, err
			} else if note.Unreadable == "" {
				note.Body = format.NormalizeBody(string(body))
				notes = append(notes, note.Note)
			}
		}
	}
	return notes, nil
}

// mapRepliesByTarget maps each Re value on the bus to the paths of the notes that have it.
func (v *View) mapRepliesByTarget() (map[string][]string, error) {
	lanes, err := v.ListLanes()
	if err != nil {
		return nil, err
	}
	replies := map[string][]string{}
	for _, lane := range lanes {
		catalog, err := v.LoadCatalog(lane)
		if err != nil {
			return nil, err
		}
		catalog.addReplies(replies)
	}
	return replies, nil
}

// sortThread sorts notes by time, but never puts a reply before its target: clocks
// differ, and both can have the same second.
func sortThread(notes []format.Note) []format.Note {
	slices.SortFunc(notes, func(a, b format.Note) int { return cmp.Or(a.At.Compare(b.At), strings.Compare(a.Path, b.Path)) })
	indexByTarget := map[string]int{}
	for i, note := range notes {
		indexByTarget[note.ID], indexByTarget[note.Path] = i, i
	}
	sorted, visited := make([]format.Note, 0, len(notes)), make([]bool, len(notes))
	var visitNote func(index int)
	visitNote = func(index int) {
		if visited[index] {
			return
		}
		visited[index] = true
		for _, target := range notes[index].Re {
			if targetIndex, found := indexByTarget[target]; found {
				visitNote(targetIndex)
			}
		}
		sorted = append(sorted, notes[index])
	}
	for index := range notes {
		visitNote(index)
	}
	return sorted
}

// MapRepliesInLane maps each escaped Re value in lane to the escaped paths of the notes that have it.
func (v *View) MapRepliesInLane(lane string) (map[string][]string, error) {
	catalog, err := v.LoadCatalog(lane)
	if err != nil {
		return nil, err
	}
	replies := map[string][]string{}
	catalog.addReplies(replies)
	return replies, nil
}

func (c *Catalog) addReplies(replies map[string][]string) {
	for _, line := range c.lines {
		for target := range strings.FieldsFuncSeq(line.Re, func(r rune) bool { return r == ';' }) {
			replies[target] = append(replies[target], line.Path)
		}
	}
}
