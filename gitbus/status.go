package gitbus

import (
	"context"
	"time"

	"gitnova/gitbus/internal/store"
)

// Status is the state of a bus at HEAD.
type Status struct {
	// As is the roster's name for the participant of this worktree, or empty.
	As string
	// Participants is in the order of the roster, without the retired ones.
	Participants []ParticipantStatus
	// Backlogs lists who waits for whom, longest wait first. UrgentNotes is newest first.
	Backlogs    []Backlog
	UrgentNotes []UrgentNote
	// Local is true if the bus has no remote, so that nothing is unpublished.
	Local bool
	// UnpublishedCount is the number of local commits that the remote lacked at the last fetch or push,
	// without the cursors of a project bus.
	UnpublishedCount int
	// Rejected lists the commits that Sync, Retry or Drop must resolve.
	Rejected []SetAside
}

// ParticipantStatus is the state of one participant.
type ParticipantStatus struct {
	Name string
	// Active is the time of the participant's last note, receipt, retraction or advance, or zero.
	Active time.Time
	// OpenCount is the number of notes that need the participant's answer, and Oldest the time of the first.
	OpenCount int
	Oldest    time.Time
	// ReservationCount is the number of patterns that the participant holds.
	ReservationCount int
}

// GetStatus returns the state of every participant, and what is unpublished. It does not
// fetch. as may be empty, even if Join has recorded no name.
func (b *Bus) GetStatus(ctx context.Context, as string) (Status, error) {
	return b.run(func(op *operation) (status Status, err error) {
		revision, lists, err := op.readOpenLists(ctx)
		if err != nil {
			return status, err
		}
		activityByLane, err := store.ReadActivity(revision)
		if err != nil {
			return status, err
		}
		reservations, err := op.loadReservations(revision.View, time.Now())
		if err != nil {
			return status, err
		}
		if status, err = op.readLocalStatus(revision, as); err != nil {
			return status, err
		}
		for i := range revision.Roster.Participants {
			participant := &revision.Roster.Participants[i]
			if revision.Roster.IsRetired(participant) {
				continue
			}
			row := ParticipantStatus{Name: participant.Name, Active: activityByLane[participant.Lane], ReservationCount: reservations.CountHeld(participant)}
			for _, entry := range lists[participant] {
				if entry.NeedsAnswer() {
					row.OpenCount, row.Oldest = row.OpenCount+1, selectEarlier(row.Oldest, parseEntryTime(entry))
				}
			}
			status.Participants = append(status.Participants, row)
		}
		err = status.summarizeOpenLists(op, revision.Roster, lists)
		return status, err
	})
}

// GetLocalStatus is [Bus.GetStatus] without Participants, Backlogs and UrgentNotes. It reads no note.
func (b *Bus) GetLocalStatus(ctx context.Context, as string) (Status, error) {
	return b.run(func(op *operation) (Status, error) {
		if op.repo == nil {
			return Status{}, op.noRepoErr
		}
		revision, err := op.openHeadRevision(ctx)
		if err != nil {
			return Status{}, err
		}
		return op.readLocalStatus(revision, as)
	})
}

func (op *operation) readLocalStatus(revision store.Revision, as string) (status Status, err error) {
	if as, _ = op.resolveParticipant(as); as != "" {
		self, err := revision.Roster.FindSender(as)
		if err != nil {
			return status, err
		}
		status.As = self.Name
	}
	if status.Rejected, err = op.describeRejectedCommits(); err != nil {
		return status, err
	}
	unpublished, isLocal, err := op.listUnpublishedCommits(revision.Commit)
	status.UnpublishedCount, status.Local = len(unpublished), isLocal
	return status, err
}
