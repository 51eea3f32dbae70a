package gitbus

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/inbox"
	"gitnova/gitbus/internal/store"
)

// A DeliveryState is how far one recipient has got with a note.
type DeliveryState string

// The states, in the order in which a note passes through them.
const (
	StateDelivered DeliveryState = "delivered" // the note is on the bus
	StateSeen      DeliveryState = "seen"      // an advance of the recipient has listed it
	StateHeard     DeliveryState = "heard"     // the recipient has recorded a receipt
	StateAnswered  DeliveryState = "answered"  // the recipient has replied
	StateClosed    DeliveryState = "closed"    // the recipient has closed it without a reply
)

// A Delivery is the state of one note for one recipient.
type Delivery struct {
	ID, Path, To, Subject string
	State                 DeliveryState
	// At is the note's time, or zero.
	At        time.Time
	Retracted bool
	// IsUnpublished is set by ListSent if the remote lacks the note, so that only this machine can read it.
	IsUnpublished bool

	// replyPaths holds the escaped paths of the recipient's replies.
	replyPaths []string
}

// Stamp returns At in the format of the state files, or "" if it is zero.
func (d *Delivery) Stamp() string { return format.RenderTimestamp(d.At) }

// SentOptions control ListSent.
type SentOptions struct {
	// As is the sender. It defaults to the name that Join recorded.
	As string
	// Unanswered selects the deliveries that still need an answer. Its cost depends
	// on the number of open notes, and not on the number of notes sent.
	Unanswered bool
}

// ListSent returns a Delivery for each recipient of each note of the sender, newest
// note first. It reads HEAD, and does not fetch.
func (b *Bus) ListSent(ctx context.Context, options SentOptions) ([]Delivery, error) {
	return b.run(func(op *operation) (deliveries []Delivery, err error) {
		if options.As, err = op.resolveParticipant(options.As); err != nil {
			return nil, err
		}
		revision, lists, err := op.readOpenLists(ctx)
		if err != nil {
			return nil, err
		}
		sender, err := revision.Roster.FindSender(options.As)
		if err != nil {
			return nil, err
		}
		if options.Unanswered {
			deliveries, err = listUnanswered(revision.View, lists, sender)
		} else {
			deliveries, err = listAllDeliveries(revision, lists, sender)
		}
		slices.SortFunc(deliveries, func(a, b Delivery) int {
			return cmp.Or(b.At.Compare(a.At), strings.Compare(b.Path, a.Path), strings.Compare(a.To, b.To))
		})
		return deliveries, cmp.Or(err, op.markUnpublished(revision.Commit, deliveries))
	})
}

// ListDeliveries returns a Delivery for each recipient of each of notes, which come
// from [Bus.Show] or a listing. It skips withheld notes, and does not fetch.
func (b *Bus) ListDeliveries(ctx context.Context, notes []Note) ([]Delivery, error) {
	return b.run(func(op *operation) (deliveries []Delivery, err error) {
		revision, lists, err := op.readOpenLists(ctx)
		if err != nil {
			return nil, err
		}
		notesByLane := map[string][]store.ParsedNote{}
		for _, note := range notes {
			if lane := format.LaneOf(note.Path); !note.Withheld {
				parsed := store.ParsedNote{Note: format.Note{Path: note.Path, Header: format.Header(note.Header), At: note.At}}
				notesByLane[lane] = append(notesByLane[lane], parsed)
			}
		}
		for _, lane := range slices.Sorted(maps.Keys(notesByLane)) {
			laneDeliveries, err := listDeliveries(revision, lists, lane, notesByLane[lane])
			if err != nil {
				return nil, err
			}
			deliveries = append(deliveries, laneDeliveries...)
		}
		return deliveries, nil
	})
}

// openLists holds the open list of each participant.
type openLists = map[*format.Participant][]format.Entry

func (op *operation) readOpenLists(ctx context.Context) (revision store.Revision, lists openLists, err error) {
	if op.repo == nil {
		return revision, nil, op.noRepoErr
	} else if _, err := op.readBox(); err != nil {
		return revision, nil, err
	}
	options := inbox.Options{StartsAtJoin: op.isProjectBus()}
	if options.ReceiptMaxWords, err = op.resolveReceiptMaxWords(0); err != nil {
		return revision, nil, err
	}
	if revision, err = op.openHeadRevision(ctx); err == nil {
		lists, err = inbox.ReadOpenLists(revision, options)
	}
	return revision, lists, err
}

func getOpenState(entry *format.Entry) DeliveryState {
	switch {
	case entry.Heard:
		return StateHeard
	case entry.New:
		return StateDelivered
	}
	return StateSeen
}

func listUnanswered(view *store.View, lists openLists, sender *format.Participant) (deliveries []Delivery, err error) {
	for recipient, entries := range lists {
		for _, entry := range entries {
			if format.LaneOf(entry.Path) != sender.Lane || !entry.NeedsAnswer() {
				continue
			}
			if entry.ID == "" { // OPEN omits a custom id
				note, err := readNoteHeader(view, entry.Path)
				if entry.ID = note.ID; err != nil {
					return nil, err
				}
			}
			deliveries = append(deliveries, Delivery{
				ID: entry.ID, Path: entry.Path, To: recipient.Name, Subject: entry.Subject, State: getOpenState(&entry), At: parseEntryTime(entry),
			})
		}
	}
	return deliveries, nil
}

func listAllDeliveries(revision store.Revision, lists openLists, sender *format.Participant) ([]Delivery, error) {
	files, listErr := revision.ListNotes(sender.Lane)
	summaries, err := revision.ReadSummaries(files)
	if err := cmp.Or(listErr, err); err != nil {
		return nil, err
	}
	notes := make([]store.ParsedNote, len(summaries))
	for i := range summaries {
		notes[i] = summaries[i].ParsedNote
	}
	return listDeliveries(revision, lists, sender.Lane, notes)
}

// listDeliveries returns the deliveries of notes, which are all in lane.
func listDeliveries(revision store.Revision, lists openLists, lane string, notes []store.ParsedNote) (deliveries []Delivery, err error) {
	view := revision.View
	retractedPaths, err := view.ReadRetractedPaths(slices.Values([]string{lane}))
	if err != nil {
		return nil, err
	}
	for i := range view.Roster.Participants {
		recipient := &view.Roster.Participants[i]
		var history *recipientHistory
		for j := range notes {
			note := &notes[j].Note
			if !isRecipient(view.Roster, note, recipient) {
				continue
			} else if history == nil {
				if history, err = readRecipientHistory(revision, recipient, lists[recipient]); err != nil {
					return nil, err
				}
			}
			delivery := Delivery{ID: note.ID, Path: note.Path, To: recipient.Name, Subject: note.Subject, At: note.At, Retracted: retractedPaths[format.Escape(note.Path)]}
			if err := history.resolveState(&delivery, note); err != nil {
				return nil, err
			} else if delivery.State != "" {
				deliveries = append(deliveries, delivery)
			}
		}
	}
	return deliveries, nil
}
