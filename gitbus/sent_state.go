package gitbus

import (
	"cmp"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/inbox"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// A recipientHistory holds what one participant has done with the notes addressed to them.
type recipientHistory struct {
	revision        store.Revision
	recipient       *format.Participant
	openByPath      map[string]*format.Entry
	repliesByTarget map[string][]string
	receiptTargets  map[string]bool
	// isAnswerByPath caches whether each reply reaches someone. One close note serves many notes.
	isAnswerByPath map[string]bool
	// exclusions is nil until it is needed.
	exclusions *inbox.Exclusions
}

func readRecipientHistory(revision store.Revision, recipient *format.Participant, entries []format.Entry) (*recipientHistory, error) {
	history := &recipientHistory{revision: revision, recipient: recipient, openByPath: map[string]*format.Entry{}, isAnswerByPath: map[string]bool{}}
	for i := range entries {
		history.openByPath[entries[i].Path] = &entries[i]
	}
	if recipient.Lane == "" {
		return history, nil
	}
	replies, repliesErr := revision.MapRepliesInLane(recipient.Lane)
	receipts, receiptsErr := revision.ReadStateFileOrEmpty(git.Join(recipient.Lane, format.ReceiptsFile))
	history.repliesByTarget, history.receiptTargets = replies, format.ParseReceiptTargets(receipts)
	return history, cmp.Or(repliesErr, receiptsErr)
}

// resolveState sets the State and the reply paths of delivery. State stays empty for
// a note to a group that was never in the recipient's inbox, as for a later member.
func (h *recipientHistory) resolveState(delivery *Delivery, note *format.Note) error {
	id, path, roster := format.Escape(note.ID), format.Escape(note.Path), h.revision.Roster
	tags, _ := format.ParseTags(note.Subject)
	delivery.replyPaths = slices.Concat(h.repliesByTarget[id], h.repliesByTarget[path])
	switch entry := h.openByPath[note.Path]; {
	case len(delivery.replyPaths) > 0:
		hasAnswer, err := h.containsAnswer(delivery.replyPaths)
		if delivery.State = StateClosed; hasAnswer {
			delivery.State = StateAnswered
		}
		return err
	case entry != nil:
		delivery.State = getOpenState(entry)
	case h.receiptTargets[id] || h.receiptTargets[path]:
		delivery.State = StateHeard
	case tags.FYI || delivery.Retracted: // an advance lists such a note once and removes it
		if isExcluded, err := h.isExcluded(note); err != nil || !isExcluded {
			delivery.State = StateSeen
			return err
		}
	}
	if delivery.State == "" && (roster.ResolveAddress(note.To).NamesDirectly(h.recipient) || roster.ResolveAddress(note.Cc).NamesDirectly(h.recipient)) {
		delivery.State = StateDelivered
	}
	return nil
}

func (h *recipientHistory) isExcluded(note *format.Note) (_ bool, err error) {
	if h.exclusions == nil {
		if h.exclusions, err = inbox.ReadExclusions(h.revision, h.recipient); err != nil {
			return false, err
		}
	}
	return h.exclusions.Contains(note)
}

// containsAnswer reports whether any of the replies at paths is delivered to an inbox.
func (h *recipientHistory) containsAnswer(paths []string) (bool, error) {
	for _, path := range paths {
		if _, isCached := h.isAnswerByPath[path]; !isCached {
			reply, err := readNoteHeader(h.revision.View, path)
			if err != nil {
				return false, err
			}
			h.isAnswerByPath[path] = h.revision.Roster.HasRecipient(&reply.Header)
		}
		if h.isAnswerByPath[path] {
			return true, nil
		}
	}
	return false, nil
}
