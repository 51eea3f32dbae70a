package busweb

import (
	"context"
	"html/template"
	"slices"
	"strings"

	"gitnova/gitbus"
)

// A threadPage is one page of a thread, by default the one with the requested note.
type threadPage struct {
	First     *gitbus.Note
	NoteCount int
	Notes     []threadNote
	// ReplyTarget is the note that the reply form answers by default.
	ReplyTarget string
	Links       pageLinks
}

type threadNote struct {
	*gitbus.Note
	HTML       template.HTML
	Deliveries []gitbus.Delivery
	// IsRequested is true for the note in the URL, and CanClose for one that the user has open.
	IsRequested, CanClose bool
	// HasNewSubject is true if the subject is not that of the thread, with or without a prefix.
	HasNewSubject bool
}

func (s *Server) loadThread(ctx context.Context, v *view) (threadPage, error) {
	return readCached(&s.cache, v.Version, v.formatCacheKey(), func() (page threadPage, err error) {
		target := v.Query.Get("note")
		result, err := s.bus.Show(ctx, target, gitbus.ShowOptions{Thread: true})
		if err != nil {
			return page, err
		}
		isRequested := func(note gitbus.Note) bool { return note.ID == target || note.Path == target }
		// A close note is shown as the state of a recipient.
		thread := slices.DeleteFunc(result.Notes, func(note gitbus.Note) bool { return note.IsCloseNote() && !isRequested(note) })
		if len(thread) == 0 {
			return page, &gitbus.RequestError{Code: gitbus.CodeUnknownNote, Reason: "the thread of " + target + " has no note"}
		}
		notes, links, err := selectPage(v, thread, max(slices.IndexFunc(thread, isRequested), 0)/pageSize)
		if err != nil {
			return page, err
		}
		deliveries, err := s.bus.ListDeliveries(ctx, notes)
		page = threadPage{First: new(thread[0]), NoteCount: len(thread), Links: links}
		for _, note := range notes {
			shown := threadNote{Note: &note, HTML: renderMarkdown(note.Body), IsRequested: isRequested(note)}
			shown.HasNewSubject = !strings.HasSuffix(note.Subject, gitbus.ParseSubject(page.First.Subject).Text)
			for _, delivery := range deliveries {
				if delivery.Path == note.Path {
					shown.Deliveries = append(shown.Deliveries, delivery)
					isResolved := delivery.State == gitbus.StateAnswered || delivery.State == gitbus.StateClosed
					shown.CanClose = shown.CanClose || delivery.To == v.Status.As && !isResolved
				}
			}
			page.Notes = append(page.Notes, shown)
		}
		page.ReplyTarget = selectReplyTarget(page.Notes, v.Status.As)
		return page, err
	})
}

// selectReplyTarget prefers the requested note, and then the latest, among the notes of other participants.
func selectReplyTarget(notes []threadNote, self string) (target string) {
	for _, note := range notes {
		if note.From != self && note.IsRequested {
			return note.Target()
		} else if note.From != self || target == "" {
			target = note.Target()
		}
	}
	return target
}
