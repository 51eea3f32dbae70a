// Package anchors publishes the anchor to a git repository, where the log's
// writer cannot roll it back undetected.
package anchors

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gitnova/internal/event"
	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

// maxAnchorBytes is about 2.7 million signed records. Git holds a file in memory.
const maxAnchorBytes = 1 << 30

// The default location of an anchor in its repository.
const (
	DefaultBranch = "anchors"
	DefaultName   = "anchor.jsonl"
)

// An IntegrityError is a permanent failure that may indicate tampering.
type IntegrityError struct{ Reason string }

func (e *IntegrityError) Error() string {
	return "INTEGRITY REFUSAL (needs a person, not a retry): " + e.Reason
}

// ErrNoRecords means that there is no record to publish, or that none is published.
var ErrNoRecords = errors.New("no anchor records")

// A Remote is one file on one branch of an anchor repository.
type Remote struct {
	URL, Branch, Name string
	Timeout           time.Duration
}

// Validate rejects a Branch or Name that is invalid in git.
func (r Remote) Validate() error {
	if !git.IsValidRef(git.BranchRef(r.Branch)) {
		return fmt.Errorf("%.80q is not a branch name", r.Branch)
	}
	return git.CheckPath(r.Name)
}

// resolveAddress makes a relative path absolute, because git would resolve it against the cache.
func (r Remote) resolveAddress() (string, error) {
	if isRelativePath(r.URL) || filepath.IsAbs(r.URL) {
		return filepath.Abs(r.URL)
	}
	return r.URL, nil
}

func isRelativePath(address string) bool {
	host, _, hasColon := strings.Cut(address, ":")
	return (!hasColon || strings.Contains(host, "/")) && !strings.HasPrefix(address, "~") && !filepath.IsAbs(address)
}

// redactError returns a one-line error without the remote's address. Package
// transport has already removed the credentials.
func redactError(err error, address string) error {
	if _, integrity := errors.AsType[*IntegrityError](err); err == nil || integrity || errors.Is(err, ErrNoRecords) {
		return err
	}
	text := err.Error()
	if failure, ok := errors.AsType[*transport.Error](err); ok && failure.Transcript != "" {
		text += ": " + failure.Transcript
	}
	const name = "the anchor repository"
	text = strings.NewReplacer(address, name, transport.Redact(address), name).Replace(text)
	return errors.New(event.Truncate(strings.Join(strings.Fields(text), " ")))
}

// readFile returns nil if tree has no such file.
func readFile(repo *git.Repo, tree git.ID, name string) ([]byte, error) {
	file, err := repo.FindFile(tree, name)
	if err != nil || !file.Exists() {
		return nil, err
	}
	if !file.Mode.IsFile() {
		return nil, &IntegrityError{"the published " + name + " is not a regular file"}
	}
	return repo.ReadBlobLimited(file.ID, maxAnchorBytes)
}

// Fetch returns the published anchor. It uses no cache.
func (r Remote) Fetch(ctx context.Context) ([]byte, error) {
	address, err := r.resolveAddress()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "git-nova-anchors-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	content, err := r.fetchInto(ctx, dir, address)
	if err == nil && len(splitRecords(content)) == 0 {
		err = fmt.Errorf("%w are published in %s on the branch %s", ErrNoRecords, r.Name, r.Branch)
	}
	return content, redactError(err, address)
}

// fetchInto fetches only the tip. Each commit holds the whole file, so the size of
// the history is quadratic in the number of commits.
func (r Remote) fetchInto(ctx context.Context, dir, address string) ([]byte, error) {
	repo, err := git.Init(dir, r.Branch, true)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	remote, err := transport.FindRemote(repo, address, false, r.Timeout)
	if err != nil {
		return nil, err
	}
	session, err := remote.Dial(ctx, transport.UploadPack)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	tip, err := session.Fetch(transport.FetchRequest{Ref: git.BranchRef(r.Branch), IsShallow: true})
	if err != nil || tip.IsZero() {
		return nil, err
	}
	tree, err := repo.ReadTreeID(tip)
	if err != nil {
		return nil, err
	}
	return readFile(repo, tree, r.Name)
}
