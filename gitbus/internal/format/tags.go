package format

import "strings"

// The subject prefixes that change how a note is listed. They are not header keys,
// because installed hooks reject an unknown key.
const (
	urgentTag = "[urgent] "
	fyiTag    = "[fyi] "
	// ClosedTag starts the subject of a close note.
	ClosedTag = "[closed] "
)

// Tags holds the flags that the start of a subject encodes.
type Tags struct{ Urgent, FYI bool }

// ParseTags returns the tags of subject, and the text after them.
func ParseTags(subject string) (tags Tags, rest string) {
	for rest = subject; strings.HasPrefix(rest, "["); {
		if after, found := strings.CutPrefix(rest, urgentTag); found {
			tags.Urgent, rest = true, after
		} else if after, found := strings.CutPrefix(rest, fyiTag); found {
			tags.FYI, rest = true, after
		} else {
			break
		}
	}
	return tags, rest
}

// AddToSubject returns subject with each tag of t that it lacks. An empty subject stays empty.
func (t Tags) AddToSubject(subject string) string {
	existing, _ := ParseTags(subject)
	if t.FYI && !existing.FYI && subject != "" {
		subject = fyiTag + subject
	}
	if t.Urgent && !existing.Urgent && subject != "" {
		subject = urgentTag + subject
	}
	return subject
}

// IsCloseNote reports whether header is that of a note that only closes its Re targets.
func IsCloseNote(header *Header) bool {
	return header.Kind == KindReceipt && header.To == header.From && strings.HasPrefix(header.Subject, ClosedTag)
}

// ParseTags returns the tags of the entry's subject.
func (e *Entry) ParseTags() Tags {
	tags, _ := ParseTags(e.Subject)
	return tags
}

// IsListedOnce reports whether the entry leaves the open list when it is announced.
func (e *Entry) IsListedOnce() bool { return e.Retracted || e.ParseTags().FYI }

// NeedsAnswer reports whether the entry is a note that stays open until it is answered or closed.
func (e *Entry) NeedsAnswer() bool { return e.Kind == KindNote && !e.IsListedOnce() }
