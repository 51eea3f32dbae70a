// Package testbus builds bus histories in memory, for the unit tests of the packages
// beside it. It runs no git process and writes no object to disk.
package testbus

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gitnova/internal/git"
)

// Roster has the senders Ada, Bo and Cy, the reader Dana, and a group of all four.
const Roster = `{"participants": [
{"name": "Ada", "lane": "from-ada", "git_name": "Ada", "git_email": "ada@example.com"},
{"name": "Bo", "lane": "from-bo", "aliases": ["Bo Quill"], "git_name": "Bo", "git_email": "bo@example.com"},
{"name": "Cy", "lane": "from-cy", "git_name": "Cy", "git_email": "cy@example.com"},
{"name": "Dana"}],
"groups": [{"name": "All", "members": ["Ada", "Bo", "Cy", "Dana"]}]}
`

// Files maps paths to their content, which may start with one of the markers below.
type Files map[string]string

// Markers that give a path of [Files] another mode than a regular file's.
const (
	Deleted    = "\x00deleted"
	Executable = "\x00executable"
	Symlink    = "\x00symlink"
	Submodule  = "\x00submodule"
)

// Note returns a note from sender whose id ends in number. The default header is "To: Cy".
func Note(sender string, number int, headers ...string) string {
	if headers == nil {
		headers = []string{"To: Cy"}
	}
	return fmt.Sprintf("From: %s\nId: %[1]s-%012d\nSubject: note %[2]d\n%s\n\nText.\n", sender, number, strings.Join(headers, "\n"))
}

// IndexLine returns the INDEX line of a [Note] that is stored as from-SENDER/NUMBER.md.
func IndexLine(sender string, number int, recipients string) string {
	return fmt.Sprintf("%s-%012d\tfrom-%[1]s/%[2]d.md\t-\t%s\t-\n", sender, number, recipients)
}

// A Repo is an empty repository that ignores the user's git config.
type Repo struct {
	*git.Repo
	t     testing.TB
	clock time.Time
}

// NewRepo returns a repository that is closed when the test ends.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	repo, err := git.Init(t.TempDir(), "main", true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	repo.Config = nil
	return &Repo{Repo: repo, t: t, clock: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// Commit stages a commit by AUTHOR@example.com, whose tree is that of its first parent
// with files applied.
func (r *Repo) Commit(author, message string, files Files, parents ...git.ID) *git.Commit {
	r.t.Helper()
	r.clock = r.clock.Add(time.Minute)
	person := git.Person{Name: author, Email: author + "@example.com", When: r.clock}
	commit := &git.Commit{Parents: parents, Author: person, Committer: person, Message: message}
	edits := git.Edits{}
	for path, content := range files {
		edits[path] = r.stageFile(content)
	}
	tree, err := r.ReadTreeID(commit.Parent())
	if err == nil {
		commit.Tree, err = r.EditTree(tree, edits)
	}
	if err == nil {
		err = r.StageCommit(r.t.Context(), commit)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return commit
}

func (r *Repo) stageFile(content string) git.File {
	if content == Deleted {
		return git.File{}
	}
	for marker, mode := range map[string]git.Mode{Executable: git.Executable, Symlink: git.Symlink, Submodule: git.Gitlink} {
		if rest, found := strings.CutPrefix(content, marker); found {
			return git.File{Mode: mode, ID: r.StageFile([]byte(rest)).ID}
		}
	}
	return r.StageFile([]byte(content))
}

// ReadFile returns the content of path in tree, or [Deleted] if it is missing.
func (r *Repo) ReadFile(tree git.ID, path string) string {
	r.t.Helper()
	file, err := r.FindFile(tree, path)
	content := []byte(Deleted)
	if file.Exists() {
		content, err = r.ReadBlob(file.ID)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return string(content)
}
