package git

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// UsesReftable reports whether the refs are stored in a reftable. Git then reads
// and writes them.
func (r *Repo) UsesReftable() bool { return r.usesReftable }

// isInReftable excludes the two pseudorefs, which are files with every ref storage.
func (r *Repo) isInReftable(name string) bool {
	return r.usesReftable && name != "MERGE_HEAD" && name != "FETCH_HEAD"
}

// A reftableRef is the value of a ref. target is empty unless the ref is symbolic.
type reftableRef struct {
	id     ID
	target string
}

// queryRefs returns the refs that equal one of patterns, or are below one. It omits
// a symbolic ref whose target does not exist.
func (r *Repo) queryRefs(patterns ...string) (map[string]reftableRef, error) {
	output, err := r.queryGit(append([]string{"for-each-ref", "--include-root-refs", "--format=%(objectname) %(refname) %(symref)", "--"}, patterns...)...)
	refs := map[string]reftableRef{}
	for line := range strings.Lines(output) {
		digits, names, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name, target, _ := strings.Cut(names, " ")
		id, _ := r.ParseID(digits)
		refs[name] = reftableRef{id, target}
	}
	return refs, err
}

// querySymbolicRef returns the target of name, or "" unless name is symbolic.
func (r *Repo) querySymbolicRef(name string) (string, error) {
	output, err := r.queryGit("symbolic-ref", "--quiet", "--", name)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSpace(output), err
}

func (r *Repo) followReftableRef(name string) (string, ID, error) {
	refs, err := r.queryRefs(name)
	ref, exists := refs[name]
	if err == nil && !exists {
		ref.target, err = r.querySymbolicRef(name)
	}
	if ref.target != "" {
		name = ref.target
	}
	return name, ref.id, err
}

func (r *Repo) listReftableRefs(directory string) (map[string]ID, error) {
	refs, err := r.queryRefs(directory)
	ids := make(map[string]ID, len(refs))
	for name, ref := range refs {
		ids[name] = ref.id
	}
	return ids, err
}

func (r *Repo) readReftableLog(ref string) []ID {
	output, _ := r.queryGit("rev-list", "--walk-reflogs", ref, "--") // a ref with no log has no earlier values
	values := r.parseIDs(output)
	slices.Reverse(values)
	return values
}

// parseIDs returns the full object names among the words of text.
func (r *Repo) parseIDs(text string) (ids []ID) {
	for word := range strings.FieldsSeq(text) {
		if id, ok := r.ParseID(word); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// HasRootRef reports whether any of names, such as "REVERT_HEAD", exists.
func (r *Repo) HasRootRef(names ...string) (bool, error) {
	if r.usesReftable {
		refs, err := r.queryRefs(names...)
		return len(refs) > 0, err
	}
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(r.RefFile(name))
		return err == nil
	}), nil
}
