package snapshot

import "gitnova/internal/git"

// An Overlay replaces the content of some files of a Snapshot.
type Overlay interface {
	// Covers reports whether Read may return something other than the stored content.
	Covers(file Entry) bool
	// Read returns the content of a covered file.
	Read(file Entry, limit int64) ([]byte, error)
}

// SetOverlay makes Read and Size use overlay. It must precede any concurrent use of s.
func (s *Snapshot) SetOverlay(overlay Overlay) { s.overlay = overlay }

// IsOverlaid reports whether the content of file may differ from the blob file.ID.
func (s *Snapshot) IsOverlaid(file Entry) bool {
	return s.overlay != nil && file.Mode.IsFile() && s.overlay.Covers(file)
}

// ReadStored is Read without the overlay.
func (s *Snapshot) ReadStored(file Entry, limit int64) ([]byte, error) {
	s.prefetchBlobs(file)
	return s.source.read(file, limit)
}

// OpenSubtree returns the snapshot of a directory of a commit's snapshot, with the same overlay.
func (s *Snapshot) OpenSubtree(directory Entry) *Snapshot {
	subtree := FromTree(s.repo, directory.ID)
	subtree.SetOverlay(subtreeOverlay{s, directory.Path})
	return subtree
}

type subtreeOverlay struct {
	parent    *Snapshot
	directory string
}

func (o subtreeOverlay) Covers(file Entry) bool {
	file.Path = git.Join(o.directory, file.Path)
	return o.parent.IsOverlaid(file)
}

func (o subtreeOverlay) Read(file Entry, limit int64) ([]byte, error) {
	file.Path = git.Join(o.directory, file.Path)
	return o.parent.Read(file, limit)
}
