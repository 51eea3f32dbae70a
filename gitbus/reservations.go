package gitbus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/pathglob"
	"gitnova/gitbus/internal/reservation"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/secret"
)

// The codes of the operations on reservations.
const (
	CodeReserved       Code = "reserved"        // another participant holds an overlapping pattern
	CodeOutsideProject Code = "outside_project" // a path or a glob is not in the project's working tree
	CodeUnconfirmed    Code = "unconfirmed"     // the remote did not confirm the change; repeat the request
)

// FieldStaged is ReservationQuery.Staged.
const FieldStaged Field = "staged"

// A Reservation is a pattern that a participant holds.
type Reservation struct {
	// Pattern is a task name, or a path or a glob from the project's root.
	Holder, Pattern, Reason string
	IsShared                bool
	Expires                 time.Time
	// Path is the first of the queried or requested paths that Pattern overlaps, if any.
	Path string
	// IsBlocking reports that the caller must not change Path, or was not granted it.
	IsBlocking bool
}

func convertReservation(held *reservation.Reservation) Reservation {
	return Reservation{Holder: held.Holder.Name, Pattern: held.Pattern.Text, Reason: held.Reason, IsShared: held.Mode == format.ModeShared, Expires: held.Expires}
}

// A ReservationQuery selects reservations. The zero value selects all.
type ReservationQuery struct {
	// As is the participant whose own reservations do not block. If there is none, by
	// default either, every exclusive reservation blocks.
	As string
	// Paths selects the reservations that cover one of these paths or task names, or a
	// path below one that is a directory. No character is a wildcard.
	Paths []string
	// SkipsInvalidPaths ignores a path that is empty, too long or outside the project,
	// which is otherwise an error.
	SkipsInvalidPaths bool
	// Staged selects other participants' reservations of the paths that the next commit changes.
	Staged bool
	// Directory is the base of relative paths, by default the current directory.
	Directory string
	// Fetch reads the reservations from the remote, unless the bus was fetched in the last
	// 3 seconds. If that fails or takes 5 seconds, FetchFailed, if set, receives the error,
	// and the local branch is read instead.
	Fetch       bool
	FetchFailed func(error)
}

// Reservations returns the live reservations that query selects. Without query.Fetch,
// it reads the local branch, takes no lock and does not use the network.
func (b *Bus) Reservations(ctx context.Context, query ReservationQuery) ([]Reservation, error) {
	if query.Staged && len(query.Paths) > 0 {
		return nil, newRequestError(CodeInvalidValue, FieldStaged, "cannot be combined with paths")
	}
	return b.run(func(op *operation) (selected []Reservation, err error) {
		view, err := op.openReservationView(ctx, query)
		if err != nil {
			return nil, err
		}
		set, err := op.loadReservations(view, time.Now())
		if err != nil {
			return nil, err
		}
		if query.Staged || len(query.Paths) > 0 {
			selected, err = op.matchReservations(view, set, query)
		} else {
			for i := range set.Live {
				selected = append(selected, convertReservation(&set.Live[i]))
			}
		}
		op.redactReasons(view.Roster, selected)
		return selected, err
	})
}

func (op *operation) openReservationView(ctx context.Context, query ReservationQuery) (*store.View, error) {
	if query.Fetch {
		if tip, err := op.fetchNewerTip(ctx); err == nil && !tip.IsZero() {
			return op.openCommitView(ctx, tip)
		} else if err != nil && query.FetchFailed != nil {
			query.FetchFailed(err)
		}
	}
	view, _, err := op.openHeadView(ctx)
	return view, err
}

// loadReservations returns the reservations of view at the time now.
func (op *operation) loadReservations(view *store.View, now time.Time) (*reservation.Set, error) {
	if op.repo == nil {
		return reservation.Load(view, now, nil)
	}
	cache := reservation.OpenLaneCache(op.repo)
	defer cache.Save()
	return reservation.Load(view, now, cache)
}

func (op *operation) matchReservations(view *store.View, set *reservation.Set, query ReservationQuery) (selected []Reservation, err error) {
	caller := &format.Participant{}
	if name := cmp.Or(query.As, op.getDefaultParticipant()); name != "" {
		if caller, err = view.Roster.FindSender(name); format.IsErrorType[*format.NoLaneError](err) {
			caller = &format.Participant{}
		} else if err != nil {
			return nil, err
		}
	}
	project, err := op.locateProject(query.Directory)
	if err != nil {
		return nil, err
	}
	patterns, err := resolvePatterns(project, query.Paths, project.ResolvePath)
	if query.SkipsInvalidPaths {
		patterns, err = slices.DeleteFunc(patterns, func(pattern pathglob.Pattern) bool { return pattern.Text == "" }), nil
	}
	excludedLane := ""
	if query.Staged && len(set.Live) > 0 {
		patterns, err = listStagedPatterns(project)
		excludedLane = caller.Lane
	}
	if err != nil {
		return nil, err
	}
	matcher, isSelected := set.NewMatcher(excludedLane, project.Folding), map[*reservation.Reservation]bool{}
	for i := range patterns {
		for _, held := range matcher.FindOverlaps(&patterns[i], func(held *reservation.Reservation) bool { return isSelected[held] }) {
			match := convertReservation(held)
			match.Path, match.IsBlocking = patterns[i].Text, !match.IsShared && held.Holder != caller
			selected, isSelected[held] = append(selected, match), true
		}
	}
	return selected, nil
}

func listStagedPatterns(project *reservation.Project) ([]pathglob.Pattern, error) {
	if project.Root == "" {
		return nil, newRequestError(CodeOutsideProject, FieldStaged, "%s is not in a git working tree", project.Directory)
	}
	repo, err := git.Open(project.Root)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	paths, err := reservation.ListStagedPaths(repo)
	patterns := make([]pathglob.Pattern, len(paths))
	for i, path := range paths {
		patterns[i] = project.NewPattern(path, true)
	}
	return patterns, err
}

// locateProject returns the working tree to which paths typed in directory refer: the
// one that contains it or, if that does not belong to a project bus, the bus's own.
func (op *operation) locateProject(directory string) (*reservation.Project, error) {
	directory, err := diskpath.Canonicalize(cmp.Or(directory, "."))
	if err != nil {
		return nil, err
	}
	location, err := git.Locate(directory)
	if err != nil && !errors.Is(err, git.ErrNoRepository) {
		return nil, err
	} else if op.isProjectBus() && (location == nil || location.CommonDir != op.worktree.CommonDir) {
		location = op.worktree
	}
	project := &reservation.Project{Directory: directory}
	if location == nil {
		return project, nil
	}
	settings, err := config.ReadFile(location.GetConfigFile())
	project.Root, project.Folding = location.WorkTree, reservation.ReadFolding(settings)
	return project, err
}

// resolvePatterns converts each of arguments with resolve, and returns all errors together.
func resolvePatterns(project *reservation.Project, arguments []string, resolve func(string) (pathglob.Pattern, error)) ([]pathglob.Pattern, error) {
	patterns := make([]pathglob.Pattern, len(arguments))
	var problems []error
	for i, argument := range arguments {
		var err error
		if patterns[i], err = resolve(argument); errors.Is(err, reservation.ErrOutsideProject) {
			problems = append(problems, newRequestError(CodeOutsideProject, "", "%.200q is outside the project's working tree (%s)",
				secret.Redact(argument), cmp.Or(project.Root, "the current directory is in none")))
		} else if err != nil {
			problems = append(problems, newRequestError(CodeInvalidValue, "", "invalid pattern %.200q: %v", secret.Redact(argument), err))
		}
	}
	return patterns, errors.Join(problems...)
}
