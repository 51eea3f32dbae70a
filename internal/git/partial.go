package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gitnova/internal/git/odb"
)

// promisorFetchTimeout bounds one fetch of the objects that a partial clone lacks.
const promisorFetchTimeout = 10 * time.Minute

// A fetchState serializes FetchMissing, and holds the error of its last fetch.
type fetchState struct {
	mutex sync.Mutex
	err   error
}

// listPromisorRemotes returns the remotes from which a partial clone can fetch objects.
func (r *Repo) listPromisorRemotes() (remotes []string) {
	for _, setting := range r.Config {
		key, isRemote := strings.CutPrefix(setting.Key, "remote.")
		name, isPromisor := strings.CutSuffix(key, ".promisor")
		if isRemote && isPromisor && r.Config.Bool(setting.Key, false) && !slices.Contains(remotes, name) {
			remotes = append(remotes, name)
		}
	}
	if name := r.Config.Get("extensions.partialClone"); name != "" && !slices.Contains(remotes, name) {
		remotes = append(remotes, name)
	}
	return remotes
}

// IsPartialClone reports whether r fetches missing trees and blobs on demand.
func (r *Repo) IsPartialClone() bool { return len(r.promisorRemotes) > 0 }

// FetchMissing fetches, in one request, those of ids that a partial clone lacks.
// After a failure it fetches nothing more, so that an unreachable remote costs one attempt.
func (r *Repo) FetchMissing(ids []ID) error {
	if !r.IsPartialClone() {
		return nil
	}
	r.lastFetch.mutex.Lock()
	defer r.lastFetch.mutex.Unlock()
	missing, err := r.Objects.ListMissing(ids)
	if err != nil || len(missing) == 0 {
		return err
	} else if r.lastFetch.err != nil {
		return r.lastFetch.err
	}
	var names strings.Builder
	for _, id := range missing {
		names.WriteString(r.FormatID(id) + "\n")
	}
	ctx, cancel := context.WithTimeout(context.Background(), promisorFetchTimeout)
	defer cancel()
	for _, remote := range r.promisorRemotes {
		// These are the options of git's own fetch on demand.
		_, r.lastFetch.err = r.RunGit(ctx, Command{
			Config: []string{"fetch.negotiationAlgorithm=noop"}, Stdin: names.String(), MayPrompt: true,
			Args: []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", remote},
		})
		if r.lastFetch.err == nil {
			break
		}
	}
	return r.lastFetch.err
}

// readOrFetch calls read, and calls it again after fetching the tree or blob id if a
// partial clone lacks it.
func readOrFetch[T any](r *Repo, id ID, read func() (T, error)) (T, error) {
	result, err := read()
	if !r.IsPartialClone() || !errors.Is(err, ErrMissing) {
		return result, err
	}
	if fetchErr := r.FetchMissing([]ID{id}); fetchErr != nil {
		return result, fmt.Errorf("%w, and the partial clone cannot fetch it: %w", err, fetchErr)
	}
	return read()
}

// ReadBlobSize returns the length of a blob without inflating it.
func (r *Repo) ReadBlobSize(id ID) (int64, error) {
	return readOrFetch(r, id, func() (int64, error) { return r.Objects.Size(id) })
}

// OpenBlob streams a blob of any size. The caller calls Close.
func (r *Repo) OpenBlob(id ID) (*odb.Reader, error) {
	reader, err := readOrFetch(r, id, func() (*odb.Reader, error) { return r.Objects.OpenObject(id) })
	if err == nil && reader.Type != odb.Blob {
		reader.Close()
		return nil, newTypeError(id, reader.Type, odb.Blob)
	}
	return reader, err
}

// ReadBlobPrefix returns at most the first length bytes of a blob.
func (r *Repo) ReadBlobPrefix(id ID, length int64) ([]byte, error) {
	return readOrFetch(r, id, func() ([]byte, error) { return r.Objects.ReadPrefix(id, length) })
}
