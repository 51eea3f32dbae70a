package format

import (
	"slices"
	"strings"
)

// The state files of a lane.
const (
	IndexFile    = "INDEX"
	ReceiptsFile = "RECEIPTS"
	CursorFile   = "CURSOR"
	OpenFile     = "OPEN"

	// heartbeatFile is written by later versions of nova-tools, and never read.
	heartbeatFile = "BEAT"
)

// A Role says how the bus treats a path.
type Role int

const (
	// RoleOutsideLanes is any path that is not below a lane.
	RoleOutsideLanes Role = iota
	// RoleIgnored is allowed in a lane and never read.
	RoleIgnored
	// RoleNote is a note.
	RoleNote
	// RoleState is any other file that bus operations write to a lane.
	RoleState
	// RoleUnexpected is not allowed in a lane.
	RoleUnexpected
)

// A MergeStrategy says how a rebase resolves a file that both sides changed.
type MergeStrategy int

const (
	// MergeConflict stops the rebase. It is the zero value, so that no kind of file
	// overwrites the other side by default.
	MergeConflict MergeStrategy = iota
	// MergeUnion appends the locally added lines to the upstream file.
	MergeUnion
	// MergeNewerCursor takes all of the lane's files that have this strategy from
	// the side whose CURSOR is newer.
	MergeNewerCursor
)

// A LaneFile describes one kind of file in a lane.
type LaneFile struct {
	// Name is the file's path in the lane. A kind with many files sets match instead.
	Name  string
	match func(name string) bool

	Role     Role
	MaxBytes int
	Merge    MergeStrategy

	// Validate, if set, checks a whole state file. line is the number of the
	// invalid line, or 0.
	Validate func(text []byte) (line int, err error)
	// ParseRecord, if set, checks one line of a state file whose lines are
	// independent. A target that is not empty must name a note on the bus.
	ParseRecord func(line string) (target string, err error)
	// Code is the code of a finding from Validate or ParseRecord.
	Code Code
	// RecordName is the noun for such a line in messages.
	RecordName string
	// AppendOnly forbids the removal of a valid record.
	AppendOnly bool
}

// laneFiles is searched in order. A new kind needs a name that starts with a dot,
// since installed hooks reject all others, and a row above the ignored files.
var laneFiles = []LaneFile{
	{Name: IndexFile, Role: RoleState, MaxBytes: MaxStateBytes, Merge: MergeUnion, ParseRecord: parseIndexRecord, Code: CodeInvalidIndex},
	{Name: ReceiptsFile, Role: RoleState, MaxBytes: MaxStateBytes, Merge: MergeUnion, ParseRecord: parseReceipt, RecordName: "receipt", AppendOnly: true},
	{Name: CursorFile, Role: RoleState, MaxBytes: MaxStateBytes, Merge: MergeNewerCursor, Validate: validateCursor, Code: CodeInvalidCursor},
	{Name: OpenFile, Role: RoleState, MaxBytes: MaxStateBytes, Merge: MergeNewerCursor, Validate: validateOpen, Code: CodeInvalidCursor},
	{Name: RetractedFile, Role: RoleState, MaxBytes: MaxStateBytes, Merge: MergeUnion, ParseRecord: validateRetraction, RecordName: "retraction", AppendOnly: true},
	{Name: ReservationsFile, Role: RoleState, MaxBytes: MaxReservationsBytes, ParseRecord: parseGrantRecord, RecordName: "reservation"},
	{match: isIgnoredName, Role: RoleIgnored, MaxBytes: MaxNoteBytes},
	{match: isNoteName, Role: RoleNote, MaxBytes: MaxNoteBytes},
}

var (
	unexpectedFile   = LaneFile{Role: RoleUnexpected, MaxBytes: MaxNoteBytes}
	fileOutsideLanes = LaneFile{Role: RoleOutsideLanes, MaxBytes: MaxNoteBytes}
)

// FindLaneFile returns the kind of the file at path, which is relative to the bus's
// root. The result is never nil, and callers must not modify it.
func FindLaneFile(path string) *LaneFile {
	if _, name, inLane := cutLane(path); inLane {
		return findLaneFileByName(name)
	}
	return &fileOutsideLanes
}

// ClassifyLaneFile returns the role of name, a path relative to a lane.
func ClassifyLaneFile(name string) Role { return findLaneFileByName(name).Role }

// ListFilesMergedBy returns the names of the lane files that have strategy.
func ListFilesMergedBy(strategy MergeStrategy) (names []string) {
	for _, kind := range laneFiles {
		if kind.Merge == strategy && kind.Name != "" {
			names = append(names, kind.Name)
		}
	}
	return names
}

func findLaneFileByName(name string) *LaneFile {
	for i := range laneFiles {
		if kind := &laneFiles[i]; kind.match == nil && kind.Name == name || kind.match != nil && kind.match(name) {
			return kind
		}
	}
	return &unexpectedFile
}

func isNoteName(name string) bool {
	return strings.HasSuffix(name, ".md") && !strings.Contains(name, "/")
}

func isIgnoredName(name string) bool {
	return strings.HasPrefix(name, ".") || name == "README.md" || name == heartbeatFile || isTemporaryName(name)
}

// isTemporaryName matches INDEX.tmp and INDEX.<hex>.tmp, which an interrupted write
// of a state file leaves behind.
func isTemporaryName(name string) bool {
	stem, isTemporary := strings.CutSuffix(name, ".tmp")
	if !isTemporary {
		return false
	}
	stem, suffix, _ := strings.Cut(stem, ".")
	return isHex(suffix) && slices.Contains([]string{IndexFile, ReceiptsFile, CursorFile, OpenFile, heartbeatFile}, stem)
}
