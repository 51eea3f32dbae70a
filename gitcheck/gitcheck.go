// Package gitcheck implements the checks of git nova-check, and the gate
// that runs them on the changes in a commit or a push.
//
// Each check reads one [Source]. The default is the git index for a path inside
// a working tree, because that is what git commits, and the file system elsewhere.
// A check that ran returns a report, and passed if the report has no findings.
// An error means that the check could not run. The package prints nothing and
// never modifies the index. It writes only a cache in the git directory and, for
// [LinksOptions.Fix], files in the working tree.
package gitcheck

import "gitnova/internal/markdown"

// A Source is the version of the files that a check reads. The zero Source is
// the check's default.
type Source struct {
	kind     sourceKind
	revision string
}

type sourceKind int

const (
	sourceDefault sourceKind = iota
	sourceIndex
	sourceDisk
	sourceCommit
)

// Staged selects the index, or the index file that GIT_INDEX_FILE names.
func Staged() Source { return Source{kind: sourceIndex} }

// Worktree selects the files on disk, including untracked and ignored files.
func Worktree() Source { return Source{kind: sourceDisk} }

// Revision selects the commit rev, such as "HEAD" or "origin/main~2".
func Revision(rev string) Source { return Source{kind: sourceCommit, revision: rev} }

// A Check is the name of a check.
type Check string

// The checks of records. See also CheckClaims.
const (
	CheckAttest Check = "attest"
	CheckLinks  Check = "links"
	CheckKernel Check = "kernel"
	CheckNoCode Check = "nocode"
	CheckFloors Check = "floors"
	CheckCorpus Check = "corpus"
)

// A Kind classifies the findings of a check.
type Kind string

// The kinds of finding.
const (
	KindEntry        Kind = "entry"         // an invalid manifest entry
	KindBroken       Kind = "broken"        // a broken link, or an unreadable Markdown file
	KindUnchecked    Kind = "unchecked"     // a link in [LinksReport.Unchecked]
	KindBudget       Kind = "budget"        // a kernel file that is missing, empty or too large
	KindFile         Kind = "file"          // a code file or a build file
	KindFloor        Kind = "floor"         // a difference from the required floors
	KindAnchor       Kind = "anchor"        // a ledger row that fails verification
	KindMalformedRow Kind = "malformed-row" // a ledger row that cannot be parsed
)

// A Finding is one reason why a check failed.
type Finding struct {
	Check Check
	Kind  Kind
	// File and Line locate the finding; Line is 0 for a whole file. File is
	// relative to the checked directory, or is the path that the caller passed. It
	// is "ledger" for a row of a ledger, whose path is then in Path.
	File string
	Line int
	// Path is the slash-separated path of File, relative to the repository root
	// or, outside a repository, to the checked directory.
	Path string
	// Target is a link's destination as it was written.
	Target string
	Reason string
	// Suggestion is a valid destination similar to Target, or "".
	Suggestion string

	// problems identify the finding independently of its line number, and excess
	// is the amount by which a limit is exceeded. The gate compares trees by them.
	problems []string
	excess   float64
	// link is the link whose destination is Target.
	link markdown.Link
}

// A Report holds the result fields that all checks share.
type Report struct {
	// Source is what was read: "index", "disk", or "commit:" and 12 hex digits.
	Source   string
	Findings []Finding
	// Unjudged lists the repository paths in the check's scope that have unstaged
	// or untracked changes, which a check of the index does not see. It is empty
	// in a commit hook, that is, when GIT_INDEX_FILE is set.
	Unjudged []string
}

// Passed reports whether the report has no findings.
func (r Report) Passed() bool { return len(r.Findings) == 0 }
