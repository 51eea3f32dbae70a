package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"gitnova/internal/safefile"
)

const (
	symbolicPrefix   = "ref: "
	maxSymbolicDepth = 5
)

// BranchRef returns the full ref name of a branch.
func BranchRef(branch string) string { return "refs/heads/" + branch }

// TrackingRef returns the name of the remote-tracking ref of a branch.
func TrackingRef(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// IsValidRef reports whether name is a valid full ref name.
func IsValidRef(name string) bool { return plumbing.ReferenceName(name).Validate() == nil }

// RefFile returns the file that an update of the ref replaces: the loose ref, or the
// list of tables of a reftable.
func (r *Repo) RefFile(name string) string {
	if r.isInReftable(name) {
		return filepath.Join(r.CommonDir, "reftable", "tables.list")
	}
	if strings.HasPrefix(name, "refs/") {
		return filepath.Join(r.CommonDir, name)
	}
	return filepath.Join(r.GitDir, name)
}

// CurrentBranch returns the branch that HEAD names, or "" when HEAD is detached.
func (r *Repo) CurrentBranch() (string, error) {
	readHead, prefix := r.readLooseRef, symbolicPrefix
	if r.usesReftable {
		readHead, prefix = r.querySymbolicRef, ""
	}
	head, err := readHead("HEAD")
	if branch, ok := strings.CutPrefix(head, prefix+BranchRef("")); ok {
		return branch, err
	}
	return "", err
}

// ReadRef returns what a ref such as "HEAD" or "refs/heads/main" points at, or the
// zero ID when it does not exist or is unborn.
func (r *Repo) ReadRef(name string) (ID, error) {
	_, id, err := r.FollowRef(name)
	return id, err
}

// FollowRef is ReadRef that also returns the ref name after following symbolic refs.
func (r *Repo) FollowRef(name string) (string, ID, error) {
	if r.isInReftable(name) {
		return r.followReftableRef(name)
	}
	for range maxSymbolicDepth {
		value, err := r.readLooseRef(name)
		if errors.Is(err, fs.ErrNotExist) {
			// Read the loose ref first, because git pack-refs packs a ref before it prunes it.
			packed, err := r.readPackedRefs(name)
			return name, packed[name], err
		} else if err != nil {
			return "", ID{}, err
		}
		target, symbolic := strings.CutPrefix(value, symbolicPrefix)
		if id, ok := r.ParseID(value[:min(len(value), 2*r.GetHashSize())]); ok {
			return name, id, nil
		} else if !symbolic || !IsValidRef(target) {
			break
		}
		name = target
	}
	return "", ID{}, fmt.Errorf("ref %s is corrupt", name)
}

func (r *Repo) readLooseRef(name string) (string, error) {
	text, err := safefile.ReadFile(r.RefFile(name))
	if errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return strings.TrimSpace(string(text)), err
}

func (r *Repo) readPackedRefs(prefix string) (map[string]ID, error) {
	text, err := safefile.ReadFile(filepath.Join(r.CommonDir, "packed-refs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	refs := map[string]ID{}
	for line := range strings.Lines(string(text)) {
		if digits, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, prefix) {
			if id, ok := r.ParseID(digits); ok {
				refs[name] = id
			}
		}
	}
	return refs, nil
}

// ListRefs returns the refs directly in a directory such as "refs/nova/refused/".
func (r *Repo) ListRefs(directory string) (map[string]ID, error) {
	if r.usesReftable {
		return r.listReftableRefs(directory)
	}
	loose, err := os.ReadDir(r.RefFile(directory))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	refs, err := r.readPackedRefs(directory)
	if err != nil {
		return nil, err
	}
	for _, entry := range loose {
		if name := directory + entry.Name(); !entry.IsDir() && IsValidRef(name) {
			if refs[name], err = r.ReadRef(name); err != nil {
				return nil, err
			}
		}
	}
	return refs, nil
}
