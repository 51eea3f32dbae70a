// Package git implements repository discovery, refs, commits and trees with git's
// semantics. It and its subpackages are the only importers of go-git, and use only
// its codecs: go-git's worktree, config and ref writers ignore git's locks and
// can lose data.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"gitnova/internal/git/config"
	"gitnova/internal/git/odb"
	"gitnova/internal/git/subprocess"
	"gitnova/internal/safefile"
)

// An ID identifies an object. The zero ID means no object.
type ID = odb.ID

// ParseID parses a SHA-1 ID of 40 hex digits. [Repo.ParseID] accepts either object format.
func ParseID(text string) (ID, bool) { return plumbing.NewHash(text), plumbing.IsHash(text) }

// ErrMissing means that an object is not in the repository, as in a shallow or
// partial clone.
var ErrMissing = odb.ErrMissing

// A Repo is an open repository. Its readers are safe for concurrent use.
type Repo struct {
	Location
	// Project is nil unless the repository was opened by [Location.OpenNested].
	Project *Location
	// IndexFile is the index that git would use, GIT_INDEX_FILE included.
	IndexFile string
	Config    config.Config
	Objects   *odb.Store

	shallow                func() (map[ID]bool, error)
	isSHA256, usesReftable bool

	promisorRemotes []string
	lastFetch       *fetchState
}

// Close releases the repository's files.
func (r *Repo) Close() { r.Objects.Close() }

// Open opens the repository at l.
func (l *Location) Open() (*Repo, error) {
	r := &Repo{Location: *l}
	repositoryConfig, branch, err := r.readOwnConfig()
	if err != nil {
		return nil, err
	}
	if r.GitDir == r.CommonDir && (!r.usesEnvironment || os.Getenv("GIT_WORK_TREE") == "") {
		if root := repositoryConfig.Get("core.worktree"); root != "" {
			r.WorkTree = resolvePath(r.GitDir, root)
		} else if repositoryConfig.Bool("core.bare", false) {
			r.WorkTree = ""
		}
	}
	if r.Config, err = r.loadConfig(branch, r.listConfigFiles(repositoryConfig)); err != nil {
		return nil, err
	}
	return r, r.openObjects()
}

// readOwnConfig reads the repository's config file without its includes, and the
// current branch. It returns an error if the repository's format is not supported.
func (r *Repo) readOwnConfig() (repositoryConfig config.Config, branch string, err error) {
	if repositoryConfig, err = config.ReadFile(r.GetConfigFile()); err != nil {
		return nil, "", err
	}
	if err := r.readFormat(repositoryConfig); err != nil {
		return nil, "", fmt.Errorf("%s: %w", r.CommonDir, err)
	}
	branch, err = r.CurrentBranch()
	return repositoryConfig, branch, err
}

func (r *Repo) openObjects() (err error) {
	r.IndexFile = filepath.Join(r.GitDir, "index")
	objectDirs := []string{filepath.Join(r.CommonDir, "objects")}
	if r.usesEnvironment {
		objectDirs = r.applyEnvironment(objectDirs)
	}
	r.shallow = sync.OnceValues(r.readShallow)
	r.promisorRemotes, r.lastFetch = r.listPromisorRemotes(), &fetchState{}
	if r.isSHA256 {
		r.Objects = odb.OpenSHA256(func(args ...string) subprocess.Process {
			return r.newGitProcess(context.Background(), Command{Args: args})
		})
		return nil
	}
	r.Objects, err = odb.Open(objectDirs, r.ApplySharedPermissions)
	return err
}

func (r *Repo) readShallow() (map[ID]bool, error) {
	list, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	boundary := map[ID]bool{}
	for _, id := range r.parseIDs(string(list)) {
		boundary[id] = true
	}
	return boundary, nil
}

// ShallowBoundary returns the commits whose parents a shallow clone lacks.
func (r *Repo) ShallowBoundary() (map[ID]bool, error) { return r.shallow() }

// SetShallowBoundary makes commit the only boundary of a shallow clone. It must
// not run concurrently with readers.
func (r *Repo) SetShallowBoundary(commit ID) error {
	r.shallow = sync.OnceValues(r.readShallow)
	return safefile.Replace(filepath.Join(r.CommonDir, "shallow"), []byte(commit.String()+"\n"), 0o666)
}

// ApplySharedPermissions applies core.sharedRepository to a new file or
// directory in the git directory.
func (r *Repo) ApplySharedPermissions(path string) error {
	setting, _ := r.Config.Lookup("core.sharedRepository")
	var permissions fs.FileMode
	exact := false
	switch setting.Value {
	case "group":
		permissions = 0o660
	case "all", "world", "everybody", "2":
		permissions = 0o664
	default:
		if bits, err := strconv.ParseUint(setting.Value, 8, 9); err == nil && bits > 2 {
			permissions, exact = fs.FileMode(bits)&0o666, true
		} else if shared, _ := setting.Bool(); shared {
			permissions = 0o660
		} else {
			return nil
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode()&0o200 == 0 {
		permissions &^= 0o222
	}
	if info.IsDir() {
		permissions |= permissions&0o444>>2 | fs.ModeSetgid
	}
	if !exact {
		permissions |= info.Mode().Perm()
	}
	return os.Chmod(path, permissions)
}

// MakeDir creates a directory in the git directory, with its parents.
func (r *Repo) MakeDir(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrNotExist) {
		if err = r.MakeDir(filepath.Dir(dir)); err == nil {
			err = os.Mkdir(dir, 0o777)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return r.ApplySharedPermissions(dir)
}

// Init creates a SHA-1 repository in dir, unless one exists, and opens it.
func Init(dir, branch string, bare bool) (*Repo, error) {
	gitDir := dir
	if !bare {
		gitDir = filepath.Join(dir, ".git")
	}
	if !isGitDir(gitDir) {
		if err := createGitDir(gitDir, branch, bare, ""); err != nil {
			return nil, err
		}
	}
	repo, err := openRepository(dir, true)
	if err != nil {
		return nil, err
	}
	if err := repo.RequireSHA1(); err != nil {
		repo.Close()
		return nil, err
	}
	return repo, nil
}

// createGitDir creates an empty git directory whose config ends with extraConfig.
func createGitDir(gitDir, branch string, bare bool, extraConfig string) error {
	if err := cmp.Or(os.MkdirAll(filepath.Join(gitDir, "objects"), 0o777), os.MkdirAll(filepath.Join(gitDir, "refs", "heads"), 0o777)); err != nil {
		return err
	}
	return errors.Join(
		safefile.Replace(filepath.Join(gitDir, "config"), fmt.Appendf(nil, "[core]\n\trepositoryformatversion = 0\n\tbare = %t\n%s", bare, extraConfig), 0o666),
		safefile.Replace(filepath.Join(gitDir, "HEAD"), FormatHead(branch), 0o666),
	)
}

// FormatHead returns the content of a HEAD file that names branch.
func FormatHead(branch string) []byte { return []byte(symbolicPrefix + BranchRef(branch) + "\n") }
