package store

import (
	"cmp"
	"context"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// A Tree is a view whose roster may be missing or invalid.
type Tree struct {
	*View
	// RosterProblem, if not empty, says why View.Roster is empty.
	RosterProblem string
}

// A TreeReader opens the trees of one repository. It parses each version of the roster
// once, and caches the last tree, which is usually the parent of the next commit.
type TreeReader struct {
	Ctx  context.Context
	Repo *git.Repo
	// IDCache is optional. A view that uses it cannot read threads.
	IDCache *IDCache

	rosters    map[git.File]parsedRoster
	lastTree   *Tree
	lastTreeID git.ID
}

type parsedRoster struct {
	roster  *format.Roster
	problem string
}

// ReadCommit opens the tree of commit. The zero commit has an empty tree.
func (r *TreeReader) ReadCommit(commit git.ID) (*Tree, error) {
	treeID, err := r.Repo.ReadTreeID(commit)
	if err != nil {
		return nil, err
	}
	return r.ReadTree(treeID)
}

// ReadTree opens the tree with treeID.
func (r *TreeReader) ReadTree(treeID git.ID) (*Tree, error) {
	if r.lastTree != nil && r.lastTreeID == treeID {
		return r.lastTree, nil
	}
	view := &View{Ctx: r.Ctx, Files: snapshot.FromTree(r.Repo, treeID), catalogs: map[string]*Catalog{}, idCache: r.IDCache}
	entry, err := view.Lookup(format.RosterFile)
	if err != nil {
		return nil, err
	}
	parsed, isCached := r.rosters[entry.File]
	if !isCached {
		if parsed, err = readRoster(view); err != nil {
			return nil, err
		}
		if r.rosters == nil {
			r.rosters = map[git.File]parsedRoster{}
		}
		r.rosters[entry.File] = parsed
	}
	view.Roster = parsed.roster
	r.lastTree, r.lastTreeID = &Tree{View: view, RosterProblem: parsed.problem}, treeID
	return r.lastTree, nil
}

func readRoster(view *View) (parsedRoster, error) {
	text, problem, err := view.ReadRootFile(format.RosterFile, format.MaxRosterBytes)
	if text == nil {
		return parsedRoster{&format.Roster{}, cmp.Or(problem, "a bus needs this file; restore or create it")}, err
	}
	roster, parseErr := format.ParseRoster(text)
	if parseErr != nil {
		return parsedRoster{&format.Roster{}, TrimFileName(format.RosterFile, parseErr)}, nil
	}
	return parsedRoster{roster: roster}, nil
}
