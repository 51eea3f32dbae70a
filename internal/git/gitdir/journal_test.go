package gitdir

import (
	"errors"
	"os"
	"testing"

	"gitnova/internal/git"
	"gitnova/internal/scripttest"
)

func newTestWriter(t *testing.T) *Writer {
	repo := scripttest.Must(git.Init(t.TempDir(), "main", true))
	t.Cleanup(repo.Close)
	return NewWriter(t.Context(), repo, WriterLock)
}

func TestClaimJournalReusesOnlyAbandonedRecords(t *testing.T) {
	w := newTestWriter(t)
	claim := func() (string, func()) {
		name, release, err := w.ClaimJournal("send")
		scripttest.RequireNoError(t, err)
		return name, release
	}
	first, releaseFirst := claim()
	scripttest.RequireNoError(t, w.WriteJournal(first, "record"))
	concurrent, release := claim()
	if release(); concurrent == first {
		t.Errorf("claimed %s, whose owner is running", first)
	}
	releaseFirst()
	retry, release := claim()
	if release(); retry != first {
		t.Errorf("claimed %s, expected the abandoned record %s", retry, first)
	}
}

// The owner of a record finishes after another process has listed it. If that process took
// the name, the owner would remove its lock file, and a third identical send would then
// resume from the record of a running one instead of creating a note.
func TestClaimJournalSkipsRecordDeletedAfterListing(t *testing.T) {
	w := newTestWriter(t)
	listed, releaseListed, err := w.ClaimJournal("send")
	scripttest.RequireNoError(t, err)
	scripttest.RequireNoError(t, w.WriteJournal(listed, "record"))
	scripttest.RequireNoError(t, w.DeleteJournal(listed))
	releaseListed()

	second, releaseSecond, err := w.claimFirstRecord([]string{listed}, "send-new")
	scripttest.RequireNoError(t, err)
	defer releaseSecond()
	scripttest.RequireNoError(t, w.WriteJournal(second, "record"))
	_ = os.Remove(w.GetStatePath("claims/" + listed)) // the last step of the first owner's release, if it is delayed

	third, releaseThird, err := w.ClaimJournal("send")
	scripttest.RequireNoError(t, err)
	if releaseThird(); third == second {
		t.Errorf("two running sends claimed %s", third)
	}
}

func TestFailedJournalSyncPreventsRefUpdate(t *testing.T) {
	w := newTestWriter(t)
	w.journalSyncs.Go(func() error { return os.ErrInvalid })
	scripttest.RequireNoError(t, w.DeleteJournal("expired"))
	if err := w.SetRef("refs/heads/main", git.ID{1}, "test"); !errors.Is(err, os.ErrInvalid) {
		t.Errorf("error %v, expected that of the sync", err)
	}
}
