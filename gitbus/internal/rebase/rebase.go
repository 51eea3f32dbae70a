package rebase

import (
	"cmp"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// RebaseCommit returns a copy of commit whose tree has its changes applied to tip. If
// tip already has those changes, that is the tree of tip.
func (r Rules) RebaseCommit(commit *git.Commit, tip git.ID) (*git.Commit, error) {
	base, baseErr := r.Repo.ReadTreeID(commit.Parent())
	upstream, upstreamErr := r.Repo.ReadTreeID(tip)
	isIDTaken, err := r.hasNoteID(upstream, format.ParseSentID(commit.Message))
	if err := cmp.Or(baseErr, upstreamErr, err); err != nil {
		return nil, err
	}
	rebased := *commit
	if isIDTaken {
		if collides, err := r.hasIDCollision(tip, commit); err != nil || !collides {
			rebased.Tree = upstream
			return &rebased, err
		}
		if err := r.reassignID(&rebased, base, upstream); err != nil {
			return nil, err
		}
	}
	rebased.Tree, err = r.rebaseTree(base, rebased.Tree, upstream, tip)
	return &rebased, err
}

// rebaseTree applies the changes from base to local to upstream, the tree of tip.
func (r Rules) rebaseTree(base, local, upstream, tip git.ID) (git.ID, error) {
	local, err := r.rewindCursors(base, local, tip)
	if err != nil {
		return git.ID{}, err
	}
	if r.IsShared {
		if local, err = r.removeWithdrawnEntries(base, local, upstream); err != nil {
			return git.ID{}, err
		}
	}
	merged, err := r.Repo.MergeTrees(base, local, upstream, func(path string) (git.Edits, error) {
		return r.ResolveConflict(path, base, local, upstream)
	})
	if err != nil || merged == upstream {
		return merged, err
	}
	baseRoster, baseErr := r.Repo.FindFile(base, format.RosterFile)
	upstreamRoster, upstreamErr := r.Repo.FindFile(upstream, format.RosterFile)
	if err := cmp.Or(baseErr, upstreamErr); err != nil || baseRoster == upstreamRoster {
		return merged, err
	}
	return r.rewriteIndexLines(merged, upstream, tip)
}

// rewriteIndexLines regenerates the INDEX lines of the notes that merged adds to tip,
// since a roster change can change their recipients.
func (r Rules) rewriteIndexLines(merged, upstream, tip git.ID) (git.ID, error) {
	view, notes, err := r.readAddedNotes(tip, merged)
	if err != nil {
		return git.ID{}, err
	}
	linesByPath := map[string][]string{}
	for i := range notes {
		if indexPath := format.LaneOf(notes[i].Path) + "/" + format.IndexFile; notes[i].ID != "" {
			linesByPath[indexPath] = append(linesByPath[indexPath], view.Roster.FormatIndexLine(&notes[i].Note))
		}
	}
	edits := git.Edits{}
	for indexPath, lines := range linesByPath {
		upstreamText, err := r.ReadFileAt(upstream, indexPath)
		if err != nil {
			return git.ID{}, err
		}
		edits[indexPath] = StageBlob(r.Repo, format.AppendMissing(upstreamText, lines))
	}
	return r.Repo.EditTree(merged, edits)
}
