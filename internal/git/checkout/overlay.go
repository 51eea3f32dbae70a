package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/textfile"
)

// placeholderPrefixes start the content that a filter returns when it lacks the
// LFS object or the key.
var placeholderPrefixes = map[string]string{
	"version https://git-lfs.github.com/spec/": "an LFS pointer; run git lfs pull",
	"\x00GITCRYPT\x00":                         "encrypted; run git-crypt unlock",
}

// RejectPlaceholder returns an error if content is an LFS pointer or git-crypt ciphertext.
func RejectPlaceholder(name string, content []byte) error {
	for prefix, description := range placeholderPrefixes {
		if bytes.HasPrefix(content, []byte(prefix)) {
			return fmt.Errorf("cannot read %s: it is %s", name, description)
		}
	}
	return nil
}

// ApplySmudgeFilters makes files, the snapshot of repo's index or of a commit, return
// each Markdown file as a checkout would write it. Reading a file whose filter is
// unavailable is an error. No process starts unless a filter attribute could match.
func ApplySmudgeFilters(ctx context.Context, repo *git.Repo, files *snapshot.Snapshot, isIndex bool) {
	o := newSmudgeOverlay(ctx, repo, files, isIndex)
	o.getResults = sync.OnceValues(o.smudgeAll)
	files.SetOverlay(o)
}

func newSmudgeOverlay(ctx context.Context, repo *git.Repo, files *snapshot.Snapshot, isIndex bool) *smudgeOverlay {
	return &smudgeOverlay{
		Checkout: &Checkout{Writer: &gitdir.Writer{Repo: repo}, ctx: ctx},
		files:    files, isIndex: isIndex, suffixesByDirectory: map[string]filterSuffixes{},
	}
}

type smudgeOverlay struct {
	*Checkout
	files   *snapshot.Snapshot
	isIndex bool
	// getResults maps the path of each file that a filter changes to the result.
	getResults func() (map[string]smudgeResult, error)

	mutex               sync.Mutex
	suffixesByDirectory map[string]filterSuffixes
}

type smudgeResult struct {
	content []byte
	err     error
}

func (o *smudgeOverlay) Covers(file git.Entry) bool {
	return slices.Contains(markdownExtensions, strings.ToLower(path.Ext(file.Path))) && o.mayHaveFilter(file)
}

func (o *smudgeOverlay) mayHaveFilter(file git.Entry) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return file.Mode.IsFile() && o.getSuffixes(snapshot.Parent(file.Path)).match(file.Path)
}

var markdownExtensions = []string{".md", ".markdown", ".mdx"}

func (o *smudgeOverlay) getSuffixes(directory string) filterSuffixes {
	suffixes, isCached := o.suffixesByDirectory[directory]
	if isCached {
		return suffixes
	}
	name := git.Join(directory, attributesFileName)
	if entry, err := o.files.Lookup(name); err == nil {
		suffixes = o.readBlobSuffixes(entry.File)
	} else if !errors.Is(err, fs.ErrNotExist) {
		suffixes = anyPath
	}
	if o.isIndex { // git add also applied the attributes that are not staged
		suffixes = slices.Concat(suffixes, readFileSuffixes(o.getDiskPath(name)))
	}
	if directory == "" {
		suffixes = slices.Concat(suffixes, o.readGlobalSuffixes())
	} else {
		suffixes = slices.Concat(suffixes, o.getSuffixes(snapshot.Parent(directory)))
	}
	o.suffixesByDirectory[directory] = suffixes
	return suffixes
}

func (o *smudgeOverlay) Read(file git.Entry, limit int64) ([]byte, error) {
	results, err := o.getResults()
	if err != nil {
		return nil, err
	}
	result, isFiltered := results[file.Path]
	if !isFiltered {
		return o.files.ReadStored(file, limit)
	}
	if own, err := o.files.Lookup(file.Path); err != nil || own.ID != file.ID {
		return nil, fmt.Errorf("cannot read another commit's version of %s, because it has a filter", file.Path)
	}
	return result.getContent(file, limit)
}

func (result smudgeResult) getContent(file git.Entry, limit int64) ([]byte, error) {
	if err := RejectPlaceholder(file.Path, result.content); err != nil {
		return nil, err
	}
	if int64(len(result.content)) > limit {
		return nil, &textfile.TooLargeError{Name: file.Path, Limit: limit}
	}
	return result.content, result.err
}

func (o *smudgeOverlay) smudgeAll() (map[string]smudgeResult, error) {
	candidates, attributeFiles, err := o.listCandidates(o.files.IsOverlaid)
	if err != nil {
		return nil, err
	}
	o.fetchBlobs(slices.Concat(candidates, attributeFiles))
	return withSmudgeRun(o, candidates, attributeFiles, smudgeRun.smudgeFiles)
}

func (o *smudgeOverlay) listCandidates(isCandidate func(git.Entry) bool) (candidates, attributeFiles []git.Entry, err error) {
	err = o.files.Walk("", func(e git.Entry) error {
		if e.Mode.IsFile() && e.Name() == attributesFileName {
			attributeFiles = append(attributeFiles, e)
		}
		if isCandidate(e) {
			candidates = append(candidates, e)
		}
		return nil
	})
	return candidates, attributeFiles, err
}

func (o *smudgeOverlay) fetchBlobs(files []git.Entry) {
	var ids []git.ID
	for _, file := range files {
		ids = append(ids, file.ID)
	}
	_ = o.Repo.FetchMissing(ids) // git reports a blob that is still missing
}
