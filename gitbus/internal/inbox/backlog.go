package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// maxUncachedCommits is the number of commits that are cheaper to read again than to cache.
const maxUncachedCommits = 32

// A rosterVersion is a roster's blob, and the last of the consecutive first-parent commits that have it.
type rosterVersion struct {
	commit, blob git.ID
	// roster is nil until it is read, and empty unless isValid is set.
	roster  *format.Roster
	isValid bool
}

// openBacklog returns the files of the newest first-parent ancestor whose roster is valid
// and lacks reader, or nil. A note among them can reach the reader only through a group or a later alias.
func (s *noteSource) openBacklog(reader *format.Participant) (*snapshot.Snapshot, error) {
	if s.rosterVersions == nil {
		if err := s.loadRosterVersions(); err != nil {
			return nil, err
		}
	}
	for i := range s.rosterVersions {
		version := &s.rosterVersions[i]
		if version.roster == nil {
			tree, err := s.trees.ReadCommit(version.commit)
			if err != nil {
				return nil, err
			}
			version.roster, version.isValid = tree.Roster, tree.RosterProblem == ""
		}
		if roster := version.roster; version.isValid && roster.LaneOwners[reader.Lane] == nil && roster.FindParticipant(reader.Name) == nil {
			return snapshot.FromCommit(s.Repo, version.commit)
		}
	}
	return nil, nil
}

// loadRosterVersions walks the history back to the commit at which the cache, a "<commit> <blob>" line for each version, was written.
func (s *noteSource) loadRosterVersions() error {
	boundary, err := s.Repo.ShallowBoundary()
	if err != nil {
		return err
	}
	cache := store.OpenCache(s.Repo, "roster-history", fmt.Sprint("v1 ", boundary))
	var cached, versions []rosterVersion
	for line := range strings.Lines(string(cache.Load())) {
		commitText, blobText, _ := strings.Cut(strings.TrimSpace(line), " ")
		commit, _ := git.ParseID(commitText) // the checksum guarantees valid ids
		blob, _ := git.ParseID(blobText)
		cached = append(cached, rosterVersion{commit: commit, blob: blob})
	}
	for id := s.Commit; !id.IsZero() && (cached == nil || id != cached[0].commit); {
		commit, err := s.Repo.ReadCommit(id)
		if err := cmp.Or(err, s.Ctx.Err()); err != nil {
			return err
		}
		file, err := s.Repo.FindFile(commit.Tree, format.RosterFile)
		if err != nil {
			return err
		}
		if versions, id = append(versions, rosterVersion{commit: id, blob: file.ID}), commit.Parent(); id.IsZero() {
			cached = nil // it describes another history
		}
	}
	readCount := len(versions)
	s.rosterVersions = slices.CompactFunc(append(versions, cached...), func(a, b rosterVersion) bool { return a.blob == b.blob })
	if readCount > maxUncachedCommits {
		var content []byte
		for _, version := range s.rosterVersions {
			content = fmt.Appendln(content, version.commit, version.blob)
		}
		cache.Replace(content)
	}
	return nil
}
