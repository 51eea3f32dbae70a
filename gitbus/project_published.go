package gitbus

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// A NoBusError is [ErrNoBus] in a git repository.
type NoBusError struct {
	// Remote is a remote whose project bus [Join] would fetch, or "".
	Remote string
}

func (e *NoBusError) Error() string {
	if e.Remote == "" {
		return ErrNoBus.Error()
	}
	return "this clone has not fetched the project bus of " + e.Remote
}

// Is reports whether target is [ErrNoBus].
func (e *NoBusError) Is(target error) bool { return target == ErrNoBus }

// GetCode returns [CodeNotFetched] if a remote has a bus, and [CodeNoBus] otherwise.
func (e *NoBusError) GetCode() Code {
	if e.Remote == "" {
		return CodeNoBus
	}
	return CodeNotFetched
}

// findRemoteWithBus returns the first remote of project from which git has fetched a
// bus on branch, or "". An empty branch means DefaultProjectBranch. It uses no network.
func findRemoteWithBus(project *git.Location, branch string) string {
	repo, err := project.Open()
	if err != nil {
		return ""
	}
	defer repo.Close()
	for _, setting := range repo.Config {
		key, isRemote := strings.CutPrefix(setting.Key, "remote.")
		remote, isURL := strings.CutSuffix(key, ".url")
		if !isRemote || !isURL {
			continue
		}
		// An unreadable ref or tree is not a bus that Join could use.
		tip, _ := repo.ReadRef(git.TrackingRef(remote, cmp.Or(branch, DefaultProjectBranch)))
		tree, _ := repo.ReadTreeID(tip)
		if roster, _ := repo.FindFile(tree, format.RosterFile); roster.Exists() {
			return remote
		}
	}
	return ""
}

// replacedBusRef keeps the roster and the settings of a store whose branch Join has replaced.
const replacedBusRef = "refs/nova/replaced"

// replaceUnusedBus moves the branch of a local store to tip, the commit of an unrelated
// bus, unless the store has a note or a reservation. It reports whether it did.
func (tx *transaction) replaceUnusedBus(ctx context.Context, tip git.ID) (isReplaced bool, err error) {
	err = tx.shared.WithCommitLock(func() error {
		view, head, err := tx.openHeadView(ctx)
		if err != nil {
			return err
		}
		lanes, lanesErr := view.ListLanes()
		notes, notesErr := view.ListNotes(lanes...)
		reservations, err := tx.loadReservations(view, time.Now())
		if err := cmp.Or(lanesErr, notesErr, err); err != nil || len(notes)+len(reservations.Live) > 0 {
			return err
		}
		const reason = "nova-bus join"
		// The fetched objects are only in memory until the flush.
		if err := cmp.Or(tx.repo.Objects.Flush(), tx.shared.SetRef(replacedBusRef, head, reason)); err != nil {
			return err
		} else if err := tx.clearJoinedNames(); err != nil { // an equal name on the other bus is another agent's
			return err
		} else if err := tx.shared.SetRef(git.BranchRef(tx.route.Branch), tip, reason); err != nil {
			return err
		}
		isReplaced = true
		tx.storage.AddNotice("the remote's bus replaces this clone's own, which had no notes; its roster is kept under " + replacedBusRef +
			", and each worktree that had joined must join again")
		return nil
	})
	return isReplaced, err
}
