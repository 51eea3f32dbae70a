package claims

import (
	"errors"
	"fmt"

	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/snapshot"
)

// An unavailableError explains why a cited file or commit cannot be read. It yields a verdict.
type unavailableError struct{ error }

// A filterError means that the content that a checkout would have is unknown. It aborts
// the check of a quote and fails a search, because no verdict would be valid.
type filterError struct{ error }

// A contentKey is an object ID or, for a file on disk or with a filter, a path in a snapshot.
type contentKey struct {
	id    git.ID
	files *snapshot.Snapshot
	path  string
}

// ReadFile returns the bytes of e, an entry of the Tree. Callers must not modify them.
func (c *Checker) ReadFile(e snapshot.Entry) ([]byte, error) {
	_, data, err := c.readContent(c.tree.Files, e)
	return data, err
}

// readContent returns the bytes of e, an entry of files, as a checkout would write them.
func (c *Checker) readContent(files *snapshot.Snapshot, e snapshot.Entry) (key contentKey, data []byte, err error) {
	var filters *checkout.FilteredReader
	var hasFilter bool
	if !e.ID.IsZero() {
		filters, _ = c.filters.load(files, func() (*checkout.FilteredReader, error) {
			return checkout.NewFilteredReader(c.ctx, c.tree.Repo, files, files == c.tree.Files && c.tree.IsIndex), nil
		})
		if hasFilter, err = filters.HasFilter(e); err != nil {
			return key, nil, filterError{err}
		}
	}
	if key = (contentKey{id: e.ID}); hasFilter || e.ID.IsZero() {
		key = contentKey{files: files, path: e.Path}
	}
	data, err = c.contents.load(key, func() (data []byte, err error) {
		switch {
		case hasFilter && !files.IsOverlaid(e): // an overlay smudges its files in one batch
			data, err = filters.Read(e, c.tree.MaxFileBytes)
		case files == c.tree.Files:
			data, err = c.tree.Read(e)
		default:
			data, err = files.Read(e, c.tree.MaxFileBytes)
		}
		if placeholderErr := checkout.RejectPlaceholder(e.Path, data); placeholderErr != nil || hasFilter && err != nil {
			return nil, filterError{errors.Join(err, placeholderErr)}
		}
		return data, err
	})
	return key, data, err
}

func (c *Checker) loadSourceFile(files *snapshot.Snapshot, filePath string) (*sourceFile, error) {
	e, reached, err := files.Follow(filePath)
	if err == nil && (e.Path != reached || !e.Mode.IsFile()) {
		return nil, &unavailableError{fmt.Errorf("%s is not a file in the repository", filePath)}
	}
	var key contentKey
	var data []byte
	if err == nil {
		key, data, err = c.readContent(files, e)
	}
	if _, isFilterError := errors.AsType[filterError](err); errors.Is(err, snapshot.ErrLeavesTree) || err != nil && !isFilterError && c.tree.IsFileError(err) {
		return nil, &unavailableError{fmt.Errorf("%s cannot be read: %w", filePath, err)}
	} else if err != nil {
		return nil, err
	}
	return c.sourceFiles.load(key, func() (*sourceFile, error) { return newSourceFile(data), nil })
}

// openRevision takes an object ID prefix, which is never the name of a ref.
func (c *Checker) openRevision(revision string) (*snapshot.Snapshot, error) {
	return c.revisions.load(revision, func() (*snapshot.Snapshot, error) {
		if c.tree.Repo == nil {
			return nil, &unavailableError{git.ErrNoRepository}
		}
		id, err := c.tree.Repo.ResolveID(revision)
		if err != nil {
			return nil, &unavailableError{fmt.Errorf("%s %w", revision, err)}
		}
		return snapshot.FromCommit(c.tree.Repo, id)
	})
}

func (c *Checker) isShallow() bool {
	if c.tree.Repo == nil {
		return false
	}
	boundary, err := c.tree.Repo.ShallowBoundary()
	return err == nil && len(boundary) > 0
}
