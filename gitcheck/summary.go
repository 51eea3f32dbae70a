package gitcheck

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"os"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
	"gitnova/internal/parallel"
)

// A summaryDepth says which fields of a fileSummary are loaded. Each depth
// includes the lower ones.
type summaryDepth uint8

const (
	depthNone summaryDepth = iota
	depthShebang
	depthLines
	depthLinks
	depthAnchors
	depthDirectives
)

// A fileSummary holds what the checks need from a file's content. It does not
// depend on the file's path, so it can be cached by object ID.
type fileSummary struct {
	depth      summaryDepth
	hasShebang bool
	lineCount  int
	links      markdown.LinkList
	anchors    markdown.AnchorList
	// frontMatter is empty in GitHub's dialect.
	frontMatter markdown.FrontMatter
	// directiveLines is the result of selectDirectiveLines.
	directiveLines string
	// readErr is the error that prevented loading more than depth.
	readErr error
}

// A summaryKey identifies content, by object ID or else by path, and the dialect in which it is read.
type summaryKey[T comparable] struct {
	content T
	dialect markdown.Dialect
}

func (t *tree) getSummary(e snapshot.Entry) *fileSummary {
	return t.getDialectSummary(e, markdown.Dialect{})
}

func (t *tree) getDialectSummary(e snapshot.Entry, dialect markdown.Dialect) *fileSummary {
	if t.kind != sourceDisk && !t.files.IsOverlaid(e) {
		return t.cache.getSummary(summaryKey[git.ID]{e.ID, dialect})
	}
	key := summaryKey[string]{e.Path, dialect}
	if t.diskSummaries[key] == nil {
		t.diskSummaries[key] = &fileSummary{}
	}
	return t.diskSummaries[key]
}

// loadSummaries loads each file's summary to the depth that getDepth returns for it.
func (t *tree) loadSummaries(files []snapshot.Entry, getDepth func(snapshot.Entry) summaryDepth) error {
	requests := make([]summaryRequest, len(files))
	for i, e := range files {
		requests[i] = summaryRequest{file: e, depth: getDepth(e)}
	}
	return t.loadRequests(requests)
}

type summaryRequest struct {
	file    snapshot.Entry
	dialect markdown.Dialect
	depth   summaryDepth
}

// loadRequests loads summaries concurrently. An error that is a finding is stored in
// the summary's readErr; any other error is returned.
func (t *tree) loadRequests(requests []summaryRequest) error {
	type job struct {
		summaryRequest
		summary *fileSummary
	}
	var jobs []job
	queued := map[*fileSummary]int{}
	for _, request := range requests {
		summary := t.getDialectSummary(request.file, request.dialect)
		if summary.depth >= request.depth {
			continue
		} else if index, ok := queued[summary]; ok {
			jobs[index].depth = max(jobs[index].depth, request.depth)
		} else {
			queued[summary] = len(jobs)
			jobs = append(jobs, job{request, summary})
		}
	}
	failures := parallel.Map(jobs, func(j job) error {
		if t.ctx.Err() == nil {
			j.summary.readErr = t.summarizeFile(j.file, j.dialect, j.depth, j.summary)
		}
		return j.summary.readErr
	})
	for _, j := range jobs {
		// The shebang flag does not depend on the dialect, so nocode need not read the file again.
		if plain := t.getSummary(j.file); plain.depth == depthNone && j.summary.depth > depthNone {
			plain.depth, plain.hasShebang = depthShebang, j.summary.hasShebang
		}
	}
	for _, err := range failures {
		if err != nil && !t.isFinding(err) {
			return err
		}
	}
	return t.ctx.Err()
}

func (t *tree) summarizeFile(e snapshot.Entry, dialect markdown.Dialect, depth summaryDepth, summary *fileSummary) error {
	shebang := []byte("#!")
	if depth == depthShebang {
		start, err := t.readPrefix(e, len(shebang))
		if err == nil {
			summary.depth, summary.hasShebang = depthShebang, bytes.HasPrefix(start, shebang)
		}
		return err
	}
	data, source, err := t.readFromFastestSource(e)
	if err != nil {
		return err
	}
	defer source.Release(data)
	hasOutline := summary.depth >= depthAnchors
	summary.depth, summary.hasShebang = depth, bytes.HasPrefix(data, shebang)
	if summary.lineCount = bytes.Count(data, []byte{'\n'}); len(data) > 0 && data[len(data)-1] != '\n' {
		summary.lineCount++
	}
	if dialect != (markdown.Dialect{}) {
		summary.frontMatter = markdown.ReadPageFrontMatter(data)
	}
	if !hasOutline && (depth >= depthAnchors || depth == depthLinks && dialect.MayLink(data)) {
		outline := dialect.Scan(data)
		summary.depth, summary.links, summary.anchors = max(depth, depthAnchors), outline.Links, outline.Anchors
	}
	if depth == depthDirectives {
		summary.directiveLines = selectDirectiveLines(data)
	}
	return nil
}

func (t *tree) readContent(e snapshot.Entry) ([]byte, error) {
	data, _, err := t.readFromFastestSource(e)
	return data, err
}

// readFromFastestSource reads a blob from the working tree if the file there has the same
// object ID, because reading and hashing take a third of the time of decompression.
func (t *tree) readFromFastestSource(e snapshot.Entry) (data []byte, source *snapshot.Snapshot, err error) {
	if t.workTree != nil && !t.files.IsOverlaid(e) {
		if data, err := t.workTree.Read(e, maxTextBytes); err == nil && hasSHA1ID(data, e.ID) {
			return data, t.workTree, nil
		}
	}
	data, err = t.files.Read(e, maxTextBytes)
	return data, t.files, err
}

// hasSHA1ID omits git's collision detection, which takes as long as the hash.
func hasSHA1ID(blob []byte, id git.ID) bool {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(blob))
	hash.Write(blob)
	return bytes.Equal(hash.Sum(nil), id[:])
}

// readPrefix returns up to the first n bytes of a file.
func (t *tree) readPrefix(e snapshot.Entry, n int) ([]byte, error) {
	if t.kind != sourceDisk {
		return t.files.ReadStoredPrefix(e, int64(n))
	}
	file, err := os.Open(t.getDiskPath(e.Path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(n)))
}
