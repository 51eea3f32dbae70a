package anchors

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/publish"
	"gitnova/internal/govern/chain"
	"gitnova/internal/textfile"
)

// A Source is the local anchor and, optionally, the log to verify it against.
type Source struct {
	AnchorPath, LogPath string
	Trust               chain.Trust
}

// A PublishResult describes the repository after a successful publication.
type PublishResult struct {
	Records, Added int
	// Head is the receipt id in the newest record.
	Head string
}

// splitRecords returns the non-blank lines of content.
func splitRecords(content []byte) (lines [][]byte) {
	for line := range bytes.Lines(textfile.TrimBOM(content)) {
		if len(bytes.TrimSpace(line)) > 0 {
			lines = append(lines, bytes.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

// readRecords verifies and returns the local records. A missing anchor has no
// records, which is an integrity error later if any are published.
func (s Source) readRecords(ctx context.Context) ([][]byte, error) {
	if _, err := os.Stat(s.AnchorPath); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	snapshot, err := chain.OpenSnapshot(ctx, s.LogPath, s.AnchorPath)
	if errors.Is(err, fs.ErrNotExist) { // a writer makes the log first
		return nil, &IntegrityError{"the anchor exists and its log does not: " + err.Error()}
	} else if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	content, err := io.ReadAll(io.LimitReader(snapshot.Anchor, maxAnchorBytes+1))
	if err != nil {
		return nil, err
	} else if len(content) > maxAnchorBytes {
		return nil, &textfile.TooLargeError{Name: s.AnchorPath, Limit: maxAnchorBytes}
	}
	content = content[:len(content)-len(chain.FindTornTail(content))] // an append may be under way
	if snapshot.Log == nil {
		return splitRecords(content), nil
	}
	report, err := chain.Verify(ctx, snapshot.Log, bytes.NewReader(content), s.Trust)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable || errors.Is(err, chain.ErrTornWrite) || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	} else if err != nil {
		return nil, &IntegrityError{err.Error()}
	} else if !report.OK() {
		return nil, &IntegrityError{"the log fails verification: " + report.FormatSummary()}
	}
	return splitRecords(content), nil
}

// Publish adds the local records that the repository lacks, in one commit. It never
// force-pushes, and rejects an anchor that does not extend the published one.
func (r Remote) Publish(ctx context.Context, source Source, cacheDir string) (PublishResult, error) {
	local, err := source.readRecords(ctx)
	if err != nil {
		return PublishResult{}, err
	}
	return r.publishRecords(ctx, local, source.AnchorPath, cacheDir)
}

// publishRecords publishes local. sourceName identifies it in errors.
func (r Remote) publishRecords(ctx context.Context, local [][]byte, sourceName, cacheDir string) (result PublishResult, err error) {
	address, err := r.resolveAddress()
	if err != nil {
		return result, err
	}
	err = r.withCache(ctx, cacheDir, address, func(p *publish.Publisher) error {
		repo := p.Repo
		build := func(base publish.Base) (*git.Commit, error) {
			published, err := readFile(repo, base.Tree, r.Name)
			if err != nil {
				return nil, err
			}
			if result, err = checkExtension(splitRecords(published), local, sourceName); err != nil || result.Added == 0 {
				return nil, err
			}
			return r.buildCommit(repo, base.Tree, published, local[len(local)-result.Added:], result.Records)
		}
		p.Rules = rebuildRules{repo: repo, build: build}
		_, err := p.Publish(ctx, publish.Job{Reason: "anchor publish", MayCreate: true, Build: build})
		return err
	})
	return result, redactError(err, address)
}

func checkExtension(published, local [][]byte, path string) (PublishResult, error) {
	for i, line := range published {
		if i == len(local) {
			return PublishResult{}, &IntegrityError{fmt.Sprintf("%d records are published, and %s has only %d", len(published), path, len(local))}
		}
		if !bytes.Equal(line, local[i]) {
			return PublishResult{}, &IntegrityError{fmt.Sprintf("record %d of %s is not the published one", i+1, path)}
		}
	}
	if len(local) == 0 {
		return PublishResult{}, fmt.Errorf("%w to publish: %s is missing or empty", ErrNoRecords, path)
	}
	result := PublishResult{Records: len(local), Added: len(local) - len(published)}
	// Publication is permanent, so every new line must be a valid record.
	for i := min(len(published), len(local)-1); i < len(local); i++ {
		record, err := chain.ParseAnchor(local[i])
		if err != nil {
			return PublishResult{}, &IntegrityError{fmt.Sprintf("record %d of %s is not an anchor record: %v", i+1, path, err)}
		}
		result.Head = record.Head
	}
	return result, nil
}

func (r Remote) buildCommit(repo *git.Repo, tree git.ID, published []byte, added [][]byte, total int) (*git.Commit, error) {
	var separator []byte
	if len(published) > 0 && !bytes.HasSuffix(published, []byte("\n")) {
		separator = []byte("\n")
	}
	content := slices.Concat(published, separator, bytes.Join(added, []byte("\n")), []byte("\n"))
	tree, err := repo.EditTree(tree, git.Edits{r.Name: repo.StageFile(content)})
	return &git.Commit{
		Tree: tree,
		Author: git.Person{
			Name:  cmp.Or(os.Getenv("ANCHOR_GIT_NAME"), "infinity-anchor"),
			Email: cmp.Or(os.Getenv("ANCHOR_GIT_EMAIL"), "anchor@localhost"),
			When:  time.Now().UTC(),
		},
		Message: fmt.Sprintf("anchor: %d records (+%d)\n\n%s\n", total, len(added), added[len(added)-1]),
	}, err
}
