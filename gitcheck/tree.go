package gitcheck

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/textfile"
)

const (
	// maxTextBytes bounds a file that is read as text.
	maxTextBytes = 64 << 20
	// maxFileBytes bounds a file that is only hashed.
	maxFileBytes = 1 << 30
)

// A tree is one version of a repository, or a directory outside a repository.
// Only its files field is safe for concurrent use.
type tree struct {
	ctx   context.Context
	files *snapshot.Snapshot
	kind  sourceKind
	label string
	// commit is zero for the index and the disk.
	commit git.ID
	// root is the tree's root directory on disk.
	root string
	// repo and cache are nil outside a repository.
	repo  *git.Repo
	cache *summaryCache
	// workTree is the working tree of an index or a commit, or nil.
	workTree *snapshot.Snapshot

	// diskSummaries replaces the cache for files on disk and filtered files, whose
	// content no object ID identifies.
	diskSummaries map[summaryKey[string]]*fileSummary
	// pathsByLowerName maps a directory and a lower-case entry name to the entry's path.
	pathsByLowerName map[string]map[string]string
}

func newTree(ctx context.Context, repo *git.Repo, cache *summaryCache, root string) *tree {
	return &tree{
		ctx: ctx, repo: repo, cache: cache, root: root,
		diskSummaries: map[summaryKey[string]]*fileSummary{}, pathsByLowerName: map[string]map[string]string{},
	}
}

func (t *tree) load(source Source) (err error) {
	if source.kind != sourceDisk && t.repo.WorkTree != "" {
		t.workTree, _ = snapshot.FromDirectory(t.repo.WorkTree) // optional: see readFromFastestSource
	}
	switch source.kind {
	case sourceDisk:
		t.kind, t.label = sourceDisk, "disk"
		t.files, err = snapshot.FromDirectory(t.root)
	case sourceCommit:
		var id git.ID
		if id, err = t.repo.Resolve(source.revision); err == nil {
			err = t.loadCommit(id)
		}
	default:
		t.kind, t.label = sourceIndex, "index"
		if t.files, err = snapshot.FromIndex(t.repo); err == nil {
			checkout.ApplySmudgeFilters(t.ctx, t.repo, t.files, true)
		}
	}
	return err
}

func (t *tree) loadCommit(id git.ID) (err error) {
	t.kind, t.commit, t.label = sourceCommit, id, "commit:"+id.String()[:12]
	t.files, err = snapshot.FromCommit(t.repo, id)
	checkout.ApplySmudgeFilters(t.ctx, t.repo, t.files, false)
	return err
}

// openCommit returns the tree of the commit id in t's repository, or nil for the zero ID.
func (t *tree) openCommit(id git.ID) (*tree, error) {
	if id.IsZero() {
		return nil, nil
	}
	other := newTree(t.ctx, t.repo, t.cache, t.root)
	return other, other.loadCommit(id)
}

func (t *tree) openHead() (*tree, error) {
	id, err := t.repo.ReadRef("HEAD")
	if err != nil {
		return nil, err
	}
	return t.openCommit(id)
}

func (t *tree) getDiskPath(path string) string {
	return filepath.Join(t.root, filepath.FromSlash(path))
}

func (t *tree) existsOnDisk(path string) bool {
	_, err := os.Lstat(t.getDiskPath(path))
	return err == nil
}

// isFinding reports whether the read error err is a finding about the file. An
// unreadable git object is a repository error instead, and aborts the check.
func (t *tree) isFinding(err error) bool {
	_, tooLarge := errors.AsType[*textfile.TooLargeError](err)
	return tooLarge || t.kind == sourceDisk && t.ctx.Err() == nil
}

// describeError returns err's message without the path, which the finding already has.
func describeError(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

// listFiles recursively lists the non-directory entries below dir. It omits the
// files and directories for which skip returns true.
func (t *tree) listFiles(dir string, skip func(snapshot.Entry) bool) (found []snapshot.Entry, err error) {
	err = t.files.Walk(dir, func(e snapshot.Entry) error {
		switch {
		case skip(e):
			return fs.SkipDir
		case e.Mode == git.Dir:
			return t.ctx.Err()
		}
		found = append(found, e)
		return nil
	})
	return found, err
}

// findIgnoringCase returns the path that equals target apart from case, or "".
func (t *tree) findIgnoringCase(target string) string {
	last, err := t.files.Descend(target)
	if err != nil {
		return ""
	} else if last.Path == target {
		return target
	}
	reached := last.Path
	if last.Mode != git.Dir {
		reached = snapshot.Parent(reached)
	}
	for name := range strings.SplitSeq(strings.ToLower(strings.TrimPrefix(target[len(reached):], "/")), "/") {
		if t.pathsByLowerName[reached] == nil {
			entries, _ := t.files.List(reached) // an unreadable directory has no match
			t.pathsByLowerName[reached] = make(map[string]string, len(entries))
			for _, e := range entries {
				t.pathsByLowerName[reached][strings.ToLower(e.Name())] = e.Path
			}
		}
		if reached = t.pathsByLowerName[reached][name]; reached == "" {
			break
		}
	}
	return reached
}

// startUnstagedScan starts listing the files that differ from the index, and
// returns a function that waits for the list. inScope filters files and directories.
func (t *tree) startUnstagedScan(inScope func(snapshot.Entry) bool) func() []string {
	if t.kind != sourceIndex || os.Getenv("GIT_INDEX_FILE") != "" {
		return func() []string { return nil }
	}
	done := make(chan []string, 1)
	go func() { done <- checkout.ListUnstaged(t.repo, t.files, inScope) }()
	return func() []string { return <-done }
}

// listIfUnstaged returns p's path if the file differs from the index.
func (p treePath) listIfUnstaged() []string {
	return p.startUnstagedScan(func(e snapshot.Entry) bool { return diskpath.ContainsSlashPath(e.Path, p.path) })()
}

// overlaps reports whether e is p, a descendant of p or an ancestor of p.
func (p treePath) overlaps(e snapshot.Entry) bool {
	return diskpath.ContainsSlashPath(p.path, e.Path) || diskpath.ContainsSlashPath(e.Path, p.path)
}

// relativize returns path, which must be within p, relative to p.
func (p treePath) relativize(path string) string { return strings.TrimPrefix(path[len(p.path):], "/") }

// filterUnstaged returns the tree paths of the files that differ from the index.
// The keys of files are relative to p.
func (p treePath) filterUnstaged(files map[string]bool) []string {
	return p.startUnstagedScan(func(e snapshot.Entry) bool {
		return e.Mode == git.Dir && p.overlaps(e) || diskpath.ContainsSlashPath(p.path, e.Path) && files[p.relativize(e.Path)]
	})()
}
