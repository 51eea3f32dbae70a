package format

import "strings"

const (
	// LanePrefix starts the name of every lane.
	LanePrefix = "from-"
	// RosterFile is the path of the roster.
	RosterFile = "participants.json"
	// AttributesFile is the path of git's attributes file.
	AttributesFile = ".gitattributes"
)

// UnionAttributes are the lines of [AttributesFile] that make a plain git pull
// merge INDEX and RECEIPTS as [MergeUnion] does. Installed hooks let any sender add
// exactly these lines, so the list cannot grow.
var UnionAttributes = []string{"from-*/INDEX merge=union", "from-*/RECEIPTS merge=union"}

// ClassifyPath splits path into its lane and its name in that lane. For a path
// outside the lanes, lane is empty and name is path.
func ClassifyPath(path string) (lane, name string, role Role) {
	lane, name, inLane := cutLane(path)
	if !inLane {
		return "", path, RoleOutsideLanes
	}
	return lane, name, ClassifyLaneFile(name)
}

// IsInLane reports whether path is below a lane.
func IsInLane(path string) bool {
	_, _, inLane := cutLane(path)
	return inLane
}

// LaneOf returns the first element of path, which is its lane if it has one.
func LaneOf(path string) string {
	lane, _, _ := strings.Cut(path, "/")
	return lane
}

func cutLane(path string) (lane, name string, inLane bool) {
	lane, name, isNested := strings.Cut(path, "/")
	return lane, name, isNested && strings.HasPrefix(lane, LanePrefix)
}
