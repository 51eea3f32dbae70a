package anchors

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/publish"
	"gitnova/internal/safefile"
)

// cacheConfig makes git repack early, because each loose version of the file is a full copy.
const cacheConfig = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[gc]\n\tauto = 256\n\tautoDetach = false\n"

// withCache calls work on the bare repository that caches the last known state of this remote.
func (r Remote) withCache(ctx context.Context, cacheDir, address string, work func(*publish.Publisher) error) error {
	dir, release, err := r.createCacheDir(cacheDir, address)
	if err != nil {
		return err
	}
	defer release()
	if err := r.prepareCache(ctx, dir); err != nil {
		return err
	}
	repo, err := git.Init(dir, r.Branch, true)
	if err != nil {
		return err
	}
	defer repo.Close()
	cache, err := gitdir.Open(ctx, repo)
	if err != nil {
		return err
	}
	defer cache.Close()
	err = work(&publish.Publisher{
		Repo: repo, Storage: publish.Cache{Writer: cache}, RemoteName: address, Branch: r.Branch, MaxAttempts: 10,
		Remote: publish.GitRemote{Repo: repo, Name: address, Timeout: r.Timeout, Shallow: true},
	})
	if errors.Is(err, publish.ErrRewritten) {
		return &IntegrityError{"the published branch was rewritten or deleted since this machine last saw it; to accept that, remove " + dir}
	}
	return err
}

// createCacheDir creates a directory under cacheDir or, if that is empty, under the
// user's cache directory. An account without one gets a temporary directory.
func (r Remote) createCacheDir(cacheDir, address string) (dir string, release func(), err error) {
	name := git.HashBlob([]byte(address + " " + r.Branch)).String()[:16]
	if cacheDir != "" {
		dir = filepath.Join(cacheDir, name)
		return dir, func() {}, os.MkdirAll(dir, 0o700)
	}
	if home, err := os.UserCacheDir(); err == nil {
		if dir = filepath.Join(home, "git-nova", "anchors", name); os.MkdirAll(dir, 0o700) == nil {
			return dir, func() {}, nil
		}
	}
	dir, err = os.MkdirTemp("", "git-nova-anchors-")
	return dir, func() { _ = os.RemoveAll(dir) }, err
}

func (r Remote) prepareCache(ctx context.Context, dir string) error {
	ready := filepath.Join(dir, "nova-ready")
	unlock, err := safefile.Lock(ctx, ready+".lock", 0o600, time.Minute)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(ready); err == nil {
		return nil
	}
	repo, err := git.Init(dir, r.Branch, true)
	if err != nil {
		return err
	}
	repo.Close()
	if err := safefile.Replace(filepath.Join(dir, "config"), []byte(cacheConfig), 0o600); err != nil {
		return err
	}
	return safefile.Replace(ready, nil, 0o600)
}
