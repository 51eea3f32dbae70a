package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/parallel"
)

// A View is one snapshot of a bus and its roster. It lives for one operation. The
// methods that use catalogs, which resolve ids, are not safe for concurrent use.
type View struct {
	Ctx    context.Context
	Files  *snapshot.Snapshot
	Roster *format.Roster
	// ParsedCount is the number of notes that were read.
	ParsedCount atomic.Int64

	catalogs      map[string]*Catalog      // by lane
	stateFiles    sync.Map                 // path to []byte
	summaryCaches map[string]*summaryCache // by lane
	idCache       *IDCache                 // nil except in the pre-receive hook
}

// NewView returns the view of files, or an error if their roster is missing or invalid.
func NewView(ctx context.Context, files *snapshot.Snapshot) (*View, error) {
	data, err := files.ReadFile(format.RosterFile, format.MaxRosterBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s at the root of this bus; initialize the bus first", format.RosterFile)
	} else if err != nil {
		return nil, err
	}
	view := &View{Ctx: ctx, Files: files, catalogs: map[string]*Catalog{}}
	view.Roster, err = format.ParseRoster(data)
	return view, err
}

// Lookup returns the entry at path. For a missing path, its File is zero.
func (v *View) Lookup(path string) (git.Entry, error) {
	entry, err := v.Files.Lookup(path)
	if errors.Is(err, fs.ErrNotExist) {
		return git.Entry{Path: path}, nil
	}
	return entry, err
}

// ListLanes returns the lanes that exist, in git's order.
func (v *View) ListLanes() (lanes []string, err error) {
	rootEntries, err := v.Files.List("")
	for _, entry := range rootEntries {
		if entry.Mode == git.Dir && strings.HasPrefix(entry.Path, format.LanePrefix) {
			lanes = append(lanes, entry.Path)
		}
	}
	return lanes, err
}

// ListLaneEntries returns the direct children of lanes, in order. A missing lane is empty.
func (v *View) ListLaneEntries(lanes ...string) ([]git.Entry, error) {
	entriesByLane := make([][]git.Entry, len(lanes))
	err := parallel.Each(v.Ctx, len(lanes), func(i int) (err error) {
		if entriesByLane[i], err = v.Files.List(lanes[i]); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return slices.Concat(entriesByLane...), err
}

// ListNotes returns the note files of lanes, in order.
func (v *View) ListNotes(lanes ...string) ([]git.Entry, error) {
	entries, err := v.ListLaneEntries(lanes...)
	return slices.DeleteFunc(entries, func(entry git.Entry) bool { return !IsNote(entry) }), err
}

// A Revision is a View and the commit that it was read from, which gives access
// to history. For a bus outside a repository, Repo is nil and Commit is zero.
type Revision struct {
	*View
	Repo   *git.Repo
	Commit git.ID
}
