package store

import (
	"iter"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// ReadRetractedPaths returns the escaped paths of the retracted notes of lanes.
func (v *View) ReadRetractedPaths(lanes iter.Seq[string]) (map[string]bool, error) {
	paths, visitedLanes := map[string]bool{}, map[string]bool{}
	for lane := range lanes {
		if visitedLanes[lane] {
			continue
		}
		visitedLanes[lane] = true
		text, err := v.ReadStateFileOrEmpty(git.Join(lane, format.RetractedFile))
		if err != nil {
			return nil, err
		}
		for _, path := range format.ParseRetractedPaths(lane, text) {
			paths[path] = true
		}
	}
	return paths, nil
}
