package checkout

import (
	"context"
	"sync"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// A FilteredReader reads files of any type as a checkout would write them. It smudges
// one file at a time, because a filter such as LFS may download each. It is safe for
// concurrent use, and starts no process unless a filter attribute could match.
type FilteredReader struct {
	overlay *smudgeOverlay
	// getFilters maps each path that has a filter to the filter's name, and sets attributeFiles.
	getFilters     func() (map[string]string, error)
	attributeFiles []git.Entry
}

// NewFilteredReader returns the reader of files, the snapshot of repo's index or of a commit.
func NewFilteredReader(ctx context.Context, repo *git.Repo, files *snapshot.Snapshot, isIndex bool) *FilteredReader {
	r := &FilteredReader{overlay: newSmudgeOverlay(ctx, repo, files, isIndex)}
	r.getFilters = sync.OnceValues(func() (map[string]string, error) {
		candidates, attributeFiles, err := r.overlay.listCandidates(r.overlay.mayHaveFilter)
		if err != nil {
			return nil, err
		}
		r.attributeFiles = attributeFiles
		r.overlay.fetchBlobs(attributeFiles)
		return withSmudgeRun(r.overlay, candidates, attributeFiles, func(_ smudgeRun, filters map[string]string) map[string]string { return filters })
	})
	return r
}

// HasFilter reports whether file has a filter attribute.
func (r *FilteredReader) HasFilter(file git.Entry) (bool, error) {
	if !r.overlay.mayHaveFilter(file) {
		return false, nil
	}
	filters, err := r.getFilters()
	return filters[file.Path] != "", err
}

// Read returns the content of a file for which HasFilter is true. It is an error if the filter is unavailable.
func (r *FilteredReader) Read(file git.Entry, limit int64) ([]byte, error) {
	files := []git.Entry{file}
	r.overlay.fetchBlobs(files)
	results, err := withSmudgeRun(r.overlay, files, r.attributeFiles, smudgeRun.smudgeFiles)
	if err != nil {
		return nil, err
	} else if result, isSmudged := results[file.Path]; isSmudged {
		return result.getContent(file, limit)
	}
	return r.overlay.files.ReadStored(file, limit) // the filter has only a clean command
}
