package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/git/odb"
)

// ErrNoCommit means that a revision names no commit that this repository has.
var ErrNoCommit = errors.New("names no commit in this repository")

// Resolve returns the commit that a revision names: an ID, an ID prefix or a ref,
// optionally followed by @{N} or @{upstream}, and then any of ~N, ^N and ^{commit}.
func (r *Repo) Resolve(revision string) (ID, error) {
	id, err := r.resolveRevision(revision)
	if errors.Is(err, ErrMissing) || errors.Is(err, ErrNoCommit) {
		return ID{}, fmt.Errorf("%q %w", revision, ErrNoCommit)
	}
	return id, err
}

func (r *Repo) resolveRevision(revision string) (ID, error) {
	name, steps := revision, ""
	if index := strings.IndexAny(revision, "~^"); index >= 0 {
		name, steps = revision[:index], revision[index:]
	}
	id, err := r.resolveName(name)
	if err == nil {
		id, err = r.peel(id)
	}
	steps = strings.NewReplacer("^{commit}", "^0", "^{}", "^0").Replace(steps)
	for err == nil && steps != "" {
		operator, rest := steps[0], strings.TrimLeft(steps[1:], "0123456789")
		n := 1
		if digits := steps[1 : len(steps)-len(rest)]; digits != "" {
			n, err = strconv.Atoi(digits)
		}
		switch steps = rest; {
		case err != nil || operator != '^' && operator != '~':
			err = ErrNoCommit
		case operator == '^' && n > 0:
			id, err = r.getParent(id, n)
		case operator == '~':
			for ; n > 0 && err == nil; n-- {
				id, err = r.getParent(id, 1)
			}
		}
	}
	return id, err
}

func (r *Repo) getParent(id ID, n int) (ID, error) {
	commit, err := r.ReadCommit(id)
	if err != nil {
		return ID{}, err
	}
	if n > len(commit.Parents) {
		return ID{}, ErrNoCommit
	}
	return commit.Parents[n-1], nil
}

func (r *Repo) resolveName(name string) (ID, error) {
	if id, ok := r.ParseID(name); ok {
		return id, nil
	}
	name, selector, selects := strings.Cut(name, "@{")
	if name == "" && selects {
		branch, err := r.CurrentBranch()
		if err != nil {
			return ID{}, err
		} else if name = BranchRef(branch); branch == "" {
			name = "HEAD"
		}
	} else if name == "@" {
		name = "HEAD"
	}
	ref, id, err := r.findRef(name)
	switch {
	case err != nil:
		return ID{}, err
	case ref != "" && selects:
		return r.resolveSelector(ref, strings.TrimSuffix(selector, "}"))
	case ref != "":
		return id, nil
	case selects:
		return ID{}, ErrNoCommit
	}
	return r.ResolveID(name)
}

// ResolveID returns the commit whose ID equals or starts with the hex digits in name.
func (r *Repo) ResolveID(name string) (ID, error) {
	if id, whole := r.ParseID(name); whole {
		id, err := r.peel(id)
		if errors.Is(err, ErrMissing) {
			err = ErrNoCommit
		}
		return id, err
	}
	if len(name) < 4 || len(name) > 2*r.GetHashSize() || strings.Trim(name, "0123456789abcdefABCDEF") != "" {
		return ID{}, ErrNoCommit
	}
	ids, err := r.Objects.ExpandPrefix(strings.ToLower(name))
	ids = slices.DeleteFunc(ids, func(id ID) bool {
		_, err := r.peel(id)
		return errors.Is(err, ErrNoCommit)
	})
	switch {
	case err != nil:
		return ID{}, err
	case len(ids) == 0:
		return ID{}, ErrNoCommit
	case len(ids) > 1:
		return ID{}, fmt.Errorf("%q is ambiguous: it is a prefix of %d commit ids", name, len(ids))
	}
	return r.peel(ids[0])
}

// findRef expands a short ref name by the rules of gitrevisions(7), in that order.
func (r *Repo) findRef(name string) (string, ID, error) {
	for _, form := range []string{"%s", "refs/%s", "refs/tags/%s", "refs/heads/%s", "refs/remotes/%s", "refs/remotes/%s/HEAD"} {
		ref := fmt.Sprintf(form, name)
		isHead := strings.HasSuffix(ref, "HEAD") && strings.Trim(ref, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
		if !isHead && (!strings.HasPrefix(ref, "refs/") || !IsValidRef(ref)) {
			continue
		}
		if id, err := r.ReadRef(ref); err != nil || !id.IsZero() {
			return ref, id, err
		}
	}
	return "", ID{}, nil
}

// ReflogFile returns the path of a ref's reflog.
func (r *Repo) ReflogFile(ref string) string {
	if strings.HasPrefix(ref, "refs/") {
		return filepath.Join(r.CommonDir, "logs", ref)
	}
	return filepath.Join(r.GitDir, "logs", ref)
}

// ReadReflog returns the values that a ref's log records, oldest first.
func (r *Repo) ReadReflog(ref string) []ID {
	if r.usesReftable {
		return r.readReftableLog(ref)
	}
	log, _ := os.ReadFile(r.ReflogFile(ref)) // a ref with no log has no earlier values
	var values []ID
	for line := range strings.Lines(string(log)) {
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 {
			continue
		}
		before, _ := r.ParseID(fields[0])
		after, _ := r.ParseID(fields[1])
		if values == nil {
			values = append(values, before)
		}
		values = append(values, after)
	}
	return values
}

func (r *Repo) resolveSelector(ref, selector string) (ID, error) {
	if selector == "u" || selector == "upstream" {
		branch := strings.TrimPrefix(ref, BranchRef(""))
		if ref == "HEAD" {
			branch, _ = r.CurrentBranch() // findRef has just read HEAD
		}
		merge := strings.TrimPrefix(r.Config.Get("branch."+branch+".merge"), BranchRef(""))
		return r.resolveName(TrackingRef(r.Config.Get("branch."+branch+".remote"), merge))
	}
	back, err := strconv.Atoi(selector)
	if err != nil || back < 0 {
		return ID{}, fmt.Errorf("@{%s} is not supported; use a commit id", selector)
	}
	if values := r.ReadReflog(ref); back < len(values) && !values[len(values)-1-back].IsZero() {
		return values[len(values)-1-back], nil
	}
	return ID{}, ErrNoCommit
}

// peel follows tags down to a commit.
func (r *Repo) peel(id ID) (ID, error) {
	for {
		object, err := r.Objects.Read(id)
		if err != nil || object.Type == odb.Commit {
			return id, err
		}
		line, _, _ := strings.Cut(string(object.Data[:min(len(object.Data), len("object ")+2*r.GetHashSize()+1)]), "\n")
		var ok bool
		if id, ok = r.ParseID(strings.TrimPrefix(line, "object ")); !ok || object.Type != odb.Tag {
			return ID{}, ErrNoCommit
		}
	}
}
