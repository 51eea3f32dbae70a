package inbox

import (
	"fmt"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// A classification is the effect of one note file on one reader's inbox.
type classification struct {
	path string
	// entry is set for a note to the reader, and for an unreadable file in another lane.
	entry *format.Entry
	// replyTargets holds the Re values of a note in the reader's lane.
	replyTargets                        []string
	unreadableReason, unaddressedReason string
}

func classifyNotes(revision store.Revision, files []git.Entry, reader *format.Participant, receiptMaxWords int) ([]classification, error) {
	summaries, err := revision.ReadSummaries(files)
	results := make([]classification, len(summaries))
	for i := range summaries {
		results[i] = classifyNote(revision.Roster, &summaries[i], reader, receiptMaxWords)
	}
	return results, err
}

func classifyNote(roster *format.Roster, note *store.Summary, reader *format.Participant, receiptMaxWords int) classification {
	result := classification{path: note.Path, unreadableReason: note.Unreadable}
	isOwnNote := format.LaneOf(note.Path) == reader.Lane
	if note.Unreadable != "" {
		if !isOwnNote {
			result.entry = &format.Entry{Kind: format.KindUnreadable, Path: note.Path}
		}
		return result
	}
	to, cc := roster.ResolveAddress(note.To), roster.ResolveAddress(note.Cc)
	if len(to.Participants)+len(cc.Participants) == 0 {
		result.unaddressedReason = fmt.Sprintf("To: %.200q matches no participant, so the note is in no inbox", note.To)
	}
	isInTo, isInCc := to.Includes(reader), cc.Includes(reader)
	if isOwnNote {
		result.replyTargets = note.Re
		if format.IsHiddenFromSender(&note.Header, reader) {
			return result
		}
		isInTo, isInCc = to.NamesDirectly(reader), cc.NamesDirectly(reader)
	}
	if !isInTo && !isInCc {
		return result
	}
	result.entry = &format.Entry{
		ID: note.ID, Kind: format.KindNote, From: roster.ResolveAuthorName(&note.Header), Addr: "cc",
		At: format.RenderTimestamp(note.At), Path: note.Path, Subject: note.Subject,
	}
	if isInTo {
		result.entry.Addr = "to"
	}
	if format.IsBareReceipt(note.Kind, note.AcknowledgementWords, receiptMaxWords) {
		result.entry.Kind = format.KindReceipt
	}
	return result
}
