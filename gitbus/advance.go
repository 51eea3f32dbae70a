package gitbus

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/inbox"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// A HistoryError rejects a first advance that would open notes dated before today.
// Set InboxOptions.Legacy to exclude them, or CarryHistory to open them.
type HistoryError struct {
	Reader string
	// Notes is the number of such notes.
	Notes int
}

func (e *HistoryError) Error() string {
	return fmt.Sprintf("this first advance would open %d note(s) dated before today", e.Notes)
}

// Advanced is the result of Advance.
type Advanced struct {
	// Cursor is the commit that the cursor now names.
	Cursor string
	// Carrying is the number of entries that stay open.
	Carrying int
	Outcome
}

// Advance pulls, reads the inbox and calls show with it. Only if show returns nil
// does it move the reader's cursor and push, so show must return only after the
// listing is delivered. If the pull fails, show still receives the local inbox.
func (b *Bus) Advance(ctx context.Context, options InboxOptions, route Route, show func(*Inbox) error) (Advanced, error) {
	return b.run(func(op *operation) (Advanced, error) {
		options, err := op.resolveInboxOptions(options)
		if err != nil {
			return Advanced{}, err
		}
		tx, err := op.beginTransaction(ctx, route)
		if err != nil {
			return Advanced{}, err
		}
		defer tx.unlock()
		return (&advanceOperation{tx: tx, options: options, show: show}).run(ctx)
	})
}

// An advanceOperation is one advance, with resolved options.
type advanceOperation struct {
	tx                      *transaction
	options                 InboxOptions
	show                    func(*Inbox) error
	inbox                   *Inbox
	result                  Advanced
	hasPulled, hasDelivered bool
}

func (a *advanceOperation) run(ctx context.Context) (Advanced, error) {
	published, err := a.tx.publishJob(ctx, laneJob{
		verb: "inbox --advance", author: newAuthorFinder(a.options.As), trailer: func() string { return format.CursorTrailer },
		build: func(view *store.View, base publish.Base) (*laneChange, error) {
			a.hasPulled = true
			if err := a.deliverListing(ctx, store.Revision{View: view, Repo: a.tx.repo, Commit: base.Head}); err != nil {
				return nil, err
			}
			a.hasDelivered = true
			return a.buildChange(base), nil
		},
	})
	if !a.hasPulled {
		err = cmp.Or(a.showLocalInbox(ctx), err)
	}
	a.result.Outcome = a.tx.buildOutcome(published)
	location := a.options.As
	if a.inbox != nil {
		location = git.Join(a.inbox.Lane, format.CursorFile)
	}
	if err = convertError(err, location); !a.hasDelivered {
		if a.hasPulled && a.inbox != nil {
			// The pull was abandoned, but Inbox.Body needs its objects. It reports a failure here.
			_ = a.tx.repo.Objects.Flush()
		}
		return a.result, err
	}
	if a.options.FinishOutput != nil {
		if outputErr := a.options.FinishOutput(a.result, err); outputErr != nil {
			return a.result, cmp.Or(err, outputErr)
		}
	}
	return a.result, cmp.Or(err, a.inbox.state.ClearUnannounced(a.tx.repo))
}

func (a *advanceOperation) showLocalInbox(ctx context.Context) (err error) {
	if a.inbox, err = a.tx.readInboxAtHead(ctx, a.options); err != nil {
		return err
	}
	return a.show(a.inbox)
}

func (a *advanceOperation) deliverListing(ctx context.Context, revision store.Revision) (err error) {
	if a.inbox, err = a.readInbox(ctx, revision); err == nil {
		err = a.inbox.showInSession(a.tx.operation, a.show)
	}
	if err != nil || a.options.FinishOutput == nil {
		return err
	}
	return a.inbox.state.SaveUnannounced(a.tx.repo)
}

func (a *advanceOperation) readInbox(ctx context.Context, revision store.Revision) (*Inbox, error) {
	gate, err := a.tx.openReadGate(revision.Roster)
	if err != nil {
		return nil, err
	}
	state, err := readInboxState(revision, a.options, gate.isWithheld)
	if err == nil {
		err = a.checkFirstAdvance(state) // before buildInbox, which may search history
	}
	if err != nil {
		return nil, err
	}
	return a.tx.buildInbox(ctx, revision, state, a.options, gate)
}

func (a *advanceOperation) checkFirstAdvance(state *inbox.Inbox) error {
	if state.Cursor.Exists || a.tx.isProjectBus() || a.options.CarryHistory || !a.options.Legacy.IsZero() {
		return nil
	} else if count := state.CountBeforeToday(); count > 0 {
		return &HistoryError{Reader: state.Reader.Name, Notes: count}
	}
	return nil
}

// buildChange returns the change that stores the read, or nil if the stored state is current.
func (a *advanceOperation) buildChange(base publish.Base) *laneChange {
	// A rebase can rewrite an unpushed commit, so prefer one that the remote has.
	state, commit := a.inbox.state, cmp.Or(base.Remote, base.Head)
	a.result.Carrying = state.CountCarried()
	files := state.RenderState(commit, time.Now())
	if files == nil {
		a.result.Cursor = state.Cursor.Commit.String()
		return nil
	}
	a.result.Cursor = commit.String()
	return &laneChange{author: state.Reader, files: files, subject: "read to " + a.result.Cursor[:12]}
}

// ConfirmListing records that the reader has received inbox, which an advance showed
// and whose FinishOutput returned an error. It is for a front end that can deliver
// its output only after the advance has returned.
func (b *Bus) ConfirmListing(inbox *Inbox) error {
	_, err := b.run(func(op *operation) (bool, error) { return true, inbox.state.ClearUnannounced(op.repo) })
	return err
}

// RevokeListing undoes [Bus.ConfirmListing]: the next read lists the new entries of inbox as new again.
func (b *Bus) RevokeListing(inbox *Inbox) error {
	_, err := b.run(func(op *operation) (bool, error) { return true, inbox.state.SaveUnannounced(op.repo) })
	return err
}
