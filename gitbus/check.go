package gitbus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/inbox"
	"gitnova/gitbus/internal/store"
	"gitnova/gitbus/internal/validate"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/safefile"
)

// ErrBrokenIndex is returned together with a Report if a malformed INDEX could not be checked.
var ErrBrokenIndex error = &RequestError{Code: CodeInvalidIndex, Reason: "an INDEX is malformed"}

// CheckOptions specify which files to check and where to read them. The zero value
// checks the changes after the cursor of the participant that Join recorded.
type CheckOptions struct {
	// Full checks every file.
	Full bool
	// As checks the changes after that participant's cursor. Since checks those after
	// a commit, and also validates each later commit by the rules of [PreReceive].
	As, Since string
	// Staged reads git's index and Rev reads a commit, instead of the working tree.
	// Without Full, As or Since, Staged checks the staged changes and Rev every file.
	Staged bool
	Rev    string
	// Legacy downgrades errors in the headers of earlier notes to warnings.
	Legacy SwitchDay
	// RebuildIndex first rewrites each lane's INDEX in the working tree. It requires Full.
	RebuildIndex bool
}

func (o CheckOptions) readsDisk() bool { return !o.Staged && o.Rev == "" }

// Validate returns a *RequestError for each conflict between options.
func (o CheckOptions) Validate() error {
	var problems []error
	if o.Since != "" && (o.Full || o.As != "") {
		problems = append(problems, newRequestError(CodeInvalidValue, FieldSince, "cannot be combined with a full check or a participant's cursor"))
	}
	if o.Staged && o.Rev != "" {
		problems = append(problems, newRequestError(CodeInvalidValue, FieldRev, "cannot be combined with a check of staged files"))
	}
	if o.RebuildIndex && (!o.Full || !o.readsDisk()) {
		problems = append(problems, newRequestError(CodeInvalidValue, FieldRebuildIndex, "requires a full check of the working tree"))
	}
	return errors.Join(problems...)
}

// A Scope describes the files that an operation read.
type Scope struct {
	Full bool
	// Unless Full is set, Cursor is the base commit, and Changed is the number of
	// lane paths that were added or modified after it.
	Cursor  string
	Changed int
}

// Rebuilt describes the new INDEX of one lane.
type Rebuilt struct {
	Lane  string
	Notes int
}

// A Finding is one validation error or warning.
type Finding struct {
	// Place is a path, a lane or a ref. Line is 0 if the finding has no line number.
	Place  string
	Line   int
	Reason string
	// Code, if not empty, lets a front end add a remedy to Reason.
	Code Code
	// Warning is true if the finding does not fail the check.
	Warning bool
	// Commit is the commit that caused the finding, if history was validated.
	Commit string
}

func convertFindings(internal []format.Finding) []Finding {
	var findings []Finding
	for _, finding := range internal {
		findings = append(findings, Finding{Place: finding.Location, Line: finding.Line, Reason: finding.Reason, Code: Code(finding.Code), Warning: finding.Warning, Commit: finding.Commit})
	}
	return findings
}

func countFailures(findings []Finding) (count int) {
	for _, finding := range findings {
		if !finding.Warning {
			count++
		}
	}
	return count
}

// A Report is the result of Check.
type Report struct {
	Scope
	// Reader is the participant whose cursor was read, if any, and SwitchDay is that cursor's cutoff.
	Reader    string
	SwitchDay SwitchDay
	Rebuilt   []Rebuilt
	// Findings is sorted by Place.
	Findings                             []Finding
	Notes, Lanes, Receipts, Participants int
}

// Failures returns the number of findings that are not warnings.
func (r *Report) Failures() int { return countFailures(r.Findings) }

// Check validates the bus and reports every finding. A working tree cannot be pinned
// like a commit, so a check of it waits for any running write to finish.
func (b *Bus) Check(ctx context.Context, options CheckOptions) (*Report, error) {
	return b.run(func(op *operation) (*Report, error) {
		options, err := op.resolveCheckOptions(options)
		if err != nil {
			return nil, err
		}
		if op.worktree != nil && !op.isProjectBus() { // a linked worktree checks its own files and index
			repo, err := op.worktree.Open()
			if err != nil {
				return nil, err
			}
			defer repo.Close()
			op = &operation{dir: repo.WorkTree, repo: repo}
		}
		if options.readsDisk() && op.hasWorkTree() {
			// A read-only checkout cannot be locked, and is checked as it is.
			if lock, err := op.lockCheckout(ctx); err == nil {
				defer lock.Close()
			} else if !isWriteDenied(err) {
				return nil, err
			}
		}
		return op.check(ctx, options)
	})
}

// resolveCheckOptions selects the default scope, and rejects options that this repository cannot serve.
func (op *operation) resolveCheckOptions(options CheckOptions) (CheckOptions, error) {
	if !options.Full && options.readsDisk() && options.As == "" && options.Since == "" {
		if options.As = op.getDefaultParticipant(); options.As == "" {
			return options, newRequestError(CodeMissingScope, "", "no scope was given, and this checkout has not recorded a participant")
		}
	}
	switch {
	case op.repo == nil && (!options.Full || !options.readsDisk()):
		return options, op.noRepoErr
	case options.readsDisk() && op.hasWorkTree() && op.repo.Config.Bool("core.sparseCheckout", false):
		return options, newRequestError(CodeSparse, "", "a sparse checkout does not have the whole bus on disk")
	case options.RebuildIndex && op.repo != nil && !op.hasWorkTree():
		return options, newRequestError(CodeInvalidValue, FieldRebuildIndex, "requires a working tree, and %s is a bare repository", op.dir)
	}
	return options, options.Validate()
}

func (op *operation) check(ctx context.Context, options CheckOptions) (report *Report, err error) {
	report = &Report{}
	if options.RebuildIndex {
		if report.Rebuilt, err = op.rebuildIndexes(ctx); err != nil {
			return nil, err
		}
	}
	revision, err := op.openCheckedRevision(ctx, options)
	if err != nil {
		return nil, err
	}
	base, err := resolveCheckBase(revision, options, report)
	if err != nil {
		return nil, err
	}
	validator := validate.NewValidator(revision.View, options.Legacy.cutoff)
	if report.Full = options.Full || base.IsZero(); report.Full {
		err = validator.ValidateAll()
	} else {
		report.Cursor = base.String()
		report.Changed, err = validateChanges(validator, revision, base, options)
	}
	if err != nil {
		return nil, err
	}
	report.Findings = convertFindings(validator.SortFindings())
	report.Notes, report.Receipts = validator.NoteCount, validator.ReceiptCount
	report.Lanes, report.Participants = len(validator.LanesSeen), len(revision.Roster.Participants)
	if validator.HasBrokenIndex {
		return report, ErrBrokenIndex
	}
	return report, nil
}

// openCheckedRevision returns the files to check. For the index and the working tree, Commit is HEAD.
func (op *operation) openCheckedRevision(ctx context.Context, options CheckOptions) (revision store.Revision, err error) {
	revision.Repo = op.repo
	if options.Rev != "" {
		if revision.Commit, err = op.repo.Resolve(options.Rev); err != nil {
			return revision, newRequestError(CodeUnknownRev, FieldRev, "%v", err)
		}
		revision.View, err = op.openCommitView(ctx, revision.Commit)
		return revision, err
	}
	if op.repo != nil {
		if revision.Commit, err = op.repo.ReadRef("HEAD"); err != nil {
			return revision, err
		}
	}
	if !options.Staged {
		revision.View, err = op.openDiskView(ctx)
		return revision, err
	}
	files, err := snapshot.FromIndex(op.repo)
	if err == nil {
		revision.View, err = store.NewView(ctx, files)
	}
	return revision, err
}

// resolveCheckBase returns the commit after which changes are checked, or zero. If
// that is a cursor, it sets the Reader and the SwitchDay of report.
func resolveCheckBase(revision store.Revision, options CheckOptions, report *Report) (git.ID, error) {
	switch {
	case options.As != "":
		reader, err := revision.Roster.FindSender(options.As)
		if err != nil {
			return git.ID{}, err
		}
		cursor, err := inbox.ReadCursor(revision, reader)
		if options.Full && inbox.IsInvalidState(err) {
			err = nil // the validator reports it
		}
		report.Reader, report.SwitchDay = reader.Name, SwitchDay{cursor.Cutoff}
		return cursor.Commit, err
	case options.Since != "":
		base, err := revision.Repo.Resolve(options.Since)
		if err != nil {
			return base, newRequestError(CodeUnknownRev, FieldSince, "%v; in a shallow clone, fetch it first with git fetch --deepen", err)
		}
		return base, nil
	case options.Staged:
		return revision.Commit, nil
	}
	return git.ID{}, nil
}

// validateChanges validates the changes after base, and returns the number of added or modified lane paths.
func validateChanges(validator *validate.Validator, revision store.Revision, base git.ID, options CheckOptions) (changedCount int, err error) {
	var changes []git.Change
	if options.Staged {
		changes, err = validator.ValidateStaged(revision.Repo, base, revision.Commit)
	} else {
		changes, err = revision.Repo.DiffCommits(base, revision.Commit)
	}
	var paths []string
	for _, change := range changes {
		if change.New.Exists() {
			if paths = append(paths, change.Path); format.IsInLane(change.Path) {
				changedCount++
			}
		}
	}
	if err == nil && !options.Staged {
		err = validator.ValidatePaths(paths)
	}
	if err == nil && options.Since != "" {
		err = validator.ValidateHistory(revision.Repo, options.Since, base, revision.Commit)
	}
	return changedCount, err
}

// rebuildIndexes reads every lane before it writes, so that a read error changes no file.
func (op *operation) rebuildIndexes(ctx context.Context) ([]Rebuilt, error) {
	view, err := op.openDiskView(ctx)
	if err != nil {
		return nil, err
	}
	lanes, err := view.ListLanes()
	if err != nil {
		return nil, err
	}
	rebuilt, contentByPath := make([]Rebuilt, len(lanes)), map[string][]byte{}
	for i, lane := range lanes {
		stored, readErr := view.ReadStateFile(git.Join(lane, format.IndexFile))
		content, noteCount, err := view.BuildIndex(lane)
		if err = cmp.Or(readErr, err); err != nil {
			return nil, err
		}
		if rebuilt[i] = (Rebuilt{Lane: lane, Notes: noteCount}); !bytes.Equal(stored, content) || noteCount == 0 && stored != nil {
			contentByPath[filepath.Join(op.dir, lane, format.IndexFile)] = content
		}
	}
	for path, content := range contentByPath {
		if len(content) == 0 {
			err = errors.Join(err, os.Remove(path))
		} else {
			err = errors.Join(err, safefile.Replace(path, content, 0o666))
		}
	}
	return rebuilt, err
}
