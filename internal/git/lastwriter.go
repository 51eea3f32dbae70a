package git

import (
	"context"
	"maps"
	"slices"
)

// FindLastWriters finds the last commit that changed each of paths, as git log -1
// PATH does from tip, and calls found with each such commit and its paths. It
// reads no further back than the oldest of those commits, and skips a path whose
// commit is beyond the boundary of a shallow clone. It calls visit before it reads
// each commit; visit may delete the paths whose last writer from that commit is known.
func (r *Repo) FindLastWriters(ctx context.Context, tip ID, paths map[string]bool, visit func(ID, map[string]bool), found func(*Commit, []string) error) error {
	boundary, err := r.ShallowBoundary()
	if err != nil {
		return err
	}
	type search struct {
		id    ID
		paths map[string]bool
	}
	for searches := []search{{tip, maps.Clone(paths)}}; len(searches) > 0 && ctx.Err() == nil; {
		s := searches[len(searches)-1]
		if searches = searches[:len(searches)-1]; len(s.paths) > 0 {
			visit(s.id, s.paths)
		}
		if len(s.paths) == 0 || boundary[s.id] {
			continue
		}
		commit, err := r.ReadCommit(s.id)
		if err != nil {
			return err
		}
		for _, parent := range commit.Parents {
			changed, err := r.extractChangedPaths(parent, commit, s.paths)
			if err != nil {
				return err
			}
			searches, s.paths = append(searches, search{parent, s.paths}), changed
		}
		if len(s.paths) > 0 {
			if err := found(commit, slices.Collect(maps.Keys(s.paths))); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// extractChangedPaths removes from paths, and returns, those at which commit differs from parent.
func (r *Repo) extractChangedPaths(parent ID, commit *Commit, paths map[string]bool) (map[string]bool, error) {
	changes, err := r.DiffCommits(parent, commit.ID)
	changed := map[string]bool{}
	for _, c := range changes {
		if paths[c.Path] {
			changed[c.Path] = true
			delete(paths, c.Path)
		}
	}
	return changed, err
}
