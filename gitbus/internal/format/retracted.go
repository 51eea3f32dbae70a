package format

import (
	"errors"
	"time"
)

// RetractedFile is the state file that lists the notes that the lane's owner has withdrawn.
const RetractedFile = ".RETRACTED"

// The trailers of the commits of a close and of a retraction.
const (
	CloseTrailer   = "close"
	RetractTrailer = "retract"
)

// RenderRetraction returns the line of RetractedFile that withdraws note.
func RenderRetraction(note *Note, at time.Time) string {
	return JoinFields(RenderTimestamp(at), note.ID, note.Path)
}

func parseRetraction(line string) (path string, err error) {
	var fields [3]string
	hasFields := SplitFields(line, fields[:])
	if _, err := time.Parse(timestampLayout, fields[0]); err != nil || !hasFields || fields[2] == "" {
		return "", errors.New("invalid " + RetractedFile + " line: expected time, id and path, separated by tabs")
	}
	return fields[2], nil
}

// validateRetraction returns no target, so that the record stays valid if its note is purged.
func validateRetraction(line string) (target string, err error) {
	_, err = parseRetraction(line)
	return "", err
}

// ParseRetractedPaths returns the escaped paths in the RetractedFile of lane. It
// ignores invalid lines, and paths in other lanes.
func ParseRetractedPaths(lane string, text []byte) (paths []string) {
	for _, line := range IterateStateLines(text) {
		if path, err := parseRetraction(line); err == nil && LaneOf(path) == lane {
			paths = append(paths, path)
		}
	}
	return paths
}
