package snapshot

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"gitnova/internal/git"
)

// A prefetchScope is the directory that contains every missing file of one extension that was read.
type prefetchScope struct {
	mutex     sync.Mutex
	directory string
	// isRecursive is false until the second request.
	isRequested, isRecursive bool
}

func (p *prefetchScope) contains(file Entry) bool {
	return p.directory == "" || strings.HasPrefix(file.Path, p.directory+"/")
}

// prefetchBlobs makes a partial clone fetch, with a missing file, others of its
// extension, because a request for each would be slow. The first request covers the
// file's directory, and each later one the subtree that contains all such reads. A
// reader of one subtree therefore fetches nothing outside it.
func (s *Snapshot) prefetchBlobs(file Entry) {
	if s.repo == nil || !s.repo.IsPartialClone() || !s.repo.Objects.MayLack(file.ID) {
		return
	}
	extension := path.Ext(file.Path)
	value, _ := s.prefetches.LoadOrStore(extension, &prefetchScope{directory: Parent(file.Path)})
	scope := value.(*prefetchScope)
	scope.mutex.Lock()
	defer scope.mutex.Unlock()
	if scope.isRequested {
		if scope.isRecursive && scope.contains(file) || Parent(file.Path) == scope.directory {
			return
		}
		scope.isRecursive = true
	}
	for !scope.contains(file) {
		scope.directory = Parent(scope.directory)
	}
	var ids []git.ID
	// The read that follows reports any error that affects it.
	_ = s.Walk(scope.directory, func(e Entry) error {
		if e.Mode == git.Dir && !scope.isRecursive {
			return fs.SkipDir
		} else if e.Mode.IsFile() && path.Ext(e.Path) == extension {
			ids = append(ids, e.ID)
		}
		return nil
	})
	_ = s.repo.FetchMissing(ids)
	scope.isRequested = true
}
