package rebase

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/novaconfig"
)

// Rules classify and rebase the commits of one repository.
type Rules struct {
	Ctx  context.Context
	Repo *git.Repo
	// Notify receives a notice when RebaseCommit changes a note's id. Only that method needs it.
	Notify func(notice string)
	// IsShared reports that several participants commit to the local branch.
	IsShared bool
}

// IsToolCommit reports whether a bus operation made commit. It checks the changed
// paths as well as the trailer, since git commit --amend keeps the trailer.
func (r Rules) IsToolCommit(commit *git.Commit) bool {
	trailer, found := format.ParseTrailer(commit.Message)
	if !found {
		return false
	}
	changes, err := r.Repo.DiffCommits(commit.Parent(), commit.ID)
	return err == nil && !slices.ContainsFunc(changes, func(change git.Change) bool { return !isToolPath(change.Path, trailer) })
}

// isToolPath reports whether the operation that trailer names may write path.
func isToolPath(path, trailer string) bool {
	if path == format.RosterFile || path == novaconfig.FileName {
		return trailer == format.InitTrailer
	}
	role := format.FindLaneFile(path).Role
	return role == format.RoleNote || role == format.RoleState || path == format.AttributesFile || format.IsAttachmentPath(path)
}

// ChangesPolicy reports whether commit may change the roster or the settings.
func (r Rules) ChangesPolicy(commit *git.Commit) bool {
	trailer, _ := format.ParseTrailer(commit.Message)
	return trailer == format.InitTrailer
}

// DependsOn reports whether commit must not be published without rejected. That is true
// of a cursor, whose open list may include the rejected changes, and of any file but
// INDEX that contains the id of the rejected note. A read error counts as a dependency.
func (r Rules) DependsOn(commit, rejected *git.Commit) bool {
	if trailer, _ := format.ParseTrailer(commit.Message); trailer == format.CursorTrailer {
		// Another reader's cursor stays, and the rebase removes the note from its open list.
		return !r.IsShared || commit.Author.Email == rejected.Author.Email && commit.Author.Name == rejected.Author.Name
	}
	id := format.ParseSentID(rejected.Message)
	changes, err := r.Repo.DiffCommits(commit.Parent(), commit.ID)
	return err != nil || id != "" && slices.ContainsFunc(changes, func(change git.Change) bool {
		if format.FindLaneFile(change.Path).Name == format.IndexFile {
			return false
		}
		text, err := r.readBlob(change.New)
		return err != nil || bytes.Contains(text, []byte(id))
	})
}

// ValidateCommit returns a problem if commit sends a note with a name that its roster
// has removed, reassigned or retired. That note would miss its readers.
func (r Rules) ValidateCommit(commit *git.Commit) (problem string, err error) {
	if format.ParseSentID(commit.Message) == "" {
		return "", nil
	}
	view, notes, err := r.readAddedNotes(commit.Parent(), commit.Tree)
	for i := range notes {
		problems := []string{view.Roster.FindNameProblem(&notes[i].Note)}
		if format.ParseNonce(commit.Message) != "" { // a forced release has none, and may notify a retired holder
			problems = append(problems, view.Roster.FindRetiredUses(&notes[i].Header)...)
		}
		if problem := cmp.Or(problems...); problem != "" {
			return format.Escape(notes[i].Path + ": " + problem), nil
		}
	}
	return "", err
}

// readAddedNotes returns the view of tree, and the notes that it adds to the commit parent.
func (r Rules) readAddedNotes(parent, tree git.ID) (*store.View, []store.ParsedNote, error) {
	parentTree, parentErr := r.Repo.ReadTreeID(parent)
	changes, diffErr := r.Repo.Diff(parentTree, tree)
	view, viewErr := store.NewView(r.Ctx, snapshot.FromTree(r.Repo, tree))
	if err := cmp.Or(parentErr, diffErr, viewErr); err != nil {
		return nil, nil, err
	}
	var added []git.Entry
	for _, change := range changes {
		if entry := store.NewEntry(change); store.IsNote(entry) && !change.Old.Exists() {
			added = append(added, entry)
		}
	}
	notes, err := view.ReadNotes(added)
	if err != nil {
		return nil, nil, err
	}
	return view, notes, nil
}
