// Package receive parses the input of a pre-receive hook. It opens the repository
// with the push's quarantined objects, and separates the updates of the guarded
// branch from the others.
package receive

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/config"
)

// The config keys that have one value for each guard.
const (
	KindKey   = "nova.guard.kind"
	BranchKey = "nova.guard.branch"
)

// A Guard is a branch and the kind of content that it stores.
type Guard struct{ Kind, Branch string }

// ListGuards pairs the values of KindKey and BranchKey from the last one, and keeps the
// last guard of each kind, because a later value overrides an earlier one in git.
func ListGuards(settings config.Config) (guards []Guard) {
	kinds, branches := settings.GetAll(KindKey), settings.GetAll(BranchKey)
	for i, kind := range kinds {
		guard := Guard{Kind: kind}
		if branchIndex := i + len(branches) - len(kinds); branchIndex >= 0 {
			guard.Branch = branches[branchIndex]
		}
		if !slices.Contains(kinds[i+1:], kind) {
			guards = append(guards, guard)
		}
	}
	return guards
}

// An Update is one ref of a push. Old is zero for a new ref, New for a deleted one.
type Update struct {
	Ref      string
	Old, New git.ID
}

// A Push is the input of one hook invocation. The caller must close Repo.
type Push struct {
	Repo *git.Repo
	// Branch is the guarded branch.
	Branch string
	// Guarded lists the updates of Branch, including those through a symbolic
	// ref; Others lists the rest.
	Guarded, Others []Update
}

// Open reads the hook's input for the repository in dir. The repository's
// config must have a guard of kind: "bus", "self" or "anchor".
func Open(dir, kind string, input io.Reader) (*Push, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	push := &Push{Repo: repo}
	for _, guard := range ListGuards(repo.Config) {
		if guard.Kind == kind {
			push.Branch = strings.TrimPrefix(guard.Branch, git.BranchRef(""))
		}
	}
	if push.Branch == "" {
		err = fmt.Errorf("the guard is not configured in this repository; set %s to %s and %s to the branch, or run: git nova-kit init --profile remote --guard %[2]s --branch NAME",
			KindKey, kind, BranchKey)
	} else if kind != "self" {
		err = repo.RequireSHA1()
	}
	if err == nil {
		err = push.read(input)
	}
	if err != nil {
		repo.Close()
		return nil, err
	}
	return push, nil
}

func (p *Push) read(input io.Reader) error {
	guarded, _, err := p.Repo.FollowRef(git.BranchRef(p.Branch))
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		update, ok := parseUpdate(p.Repo, lines.Text())
		if !ok {
			return fmt.Errorf("invalid pre-receive input %q: expected an old id, a new id and a ref", lines.Text())
		}
		target := update.Ref
		if git.IsValidRef(target) {
			// A push to a symbolic ref updates its target.
			if target, _, err = p.Repo.FollowRef(target); err != nil {
				return err
			}
		}
		// On a case-insensitive filesystem, both names refer to the same file.
		if target == guarded || strings.EqualFold(target, guarded) && p.Repo.Config.Bool("core.ignoreCase", false) {
			p.Guarded = append(p.Guarded, update)
		} else {
			p.Others = append(p.Others, update)
		}
	}
	return lines.Err()
}

func parseUpdate(repo *git.Repo, line string) (Update, bool) {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) != 3 {
		return Update{}, false
	}
	old, oldOK := repo.ParseID(fields[0])
	next, nextOK := repo.ParseID(fields[1])
	return Update{Ref: fields[2], Old: old, New: next}, oldOK && nextOK
}
