package store

import (
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// IsNote reports whether entry exists, has a note's path and is not a directory.
func IsNote(entry git.Entry) bool {
	_, _, role := format.ClassifyPath(entry.Path)
	return role == format.RoleNote && entry.Exists() && entry.Mode != git.Dir
}

// NewAuthor returns the author line of a commit that participant makes now.
func NewAuthor(participant *format.Participant) git.Person {
	return git.Person{Name: participant.GitName, Email: participant.GitEmail, When: time.Now().UTC()}
}

// OldEntry returns the path and file that change replaces.
func OldEntry(change git.Change) git.Entry { return git.Entry{Path: change.Path, File: change.Old} }

// NewEntry returns the path and file that change writes.
func NewEntry(change git.Change) git.Entry { return git.Entry{Path: change.Path, File: change.New} }
