package busweb

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gitnova/gitbus"
)

type threadList struct {
	gitbus.Page[gitbus.Thread]
	Links pageLinks
}

func (s *Server) loadThreads(ctx context.Context, v *view) (list threadList, err error) {
	filter, err := v.parseFilter()
	if err != nil {
		return list, err
	}
	list.Page, err = readCached(&s.cache, v.Version, fmt.Sprint(v.formatCacheKey(), filter.Since.Unix()), func() (gitbus.Page[gitbus.Thread], error) {
		return s.bus.ListThreads(ctx, gitbus.ListOptions{NoteFilter: filter, After: v.Query.Get("after"), Limit: pageSize})
	})
	if list.Next != "" {
		list.Links.Next = v.formatLinkWith("after", list.Next)
	}
	return list, err
}

type inboxList struct {
	// Reader is empty if neither the URL nor the server names a participant.
	Reader  string
	Entries []gitbus.Entry
	Total   int
	Links   pageLinks
}

// loadInbox uses Bus.Inbox, which never moves a cursor.
func (s *Server) loadInbox(ctx context.Context, v *view) (list inboxList, err error) {
	if list.Reader = cmp.Or(v.Query.Get("participant"), v.Status.As); list.Reader == "" {
		return list, nil
	}
	pageIndex, err := v.parsePageIndex(0)
	if err != nil {
		return list, err
	}
	// The entries of each section up to one beyond the page suffice, and spare the marks of the rest.
	options := gitbus.InboxOptions{As: list.Reader, Filter: gitbus.InboxFilter{From: v.Query.Get("from")}, Offset: new(0), Max: (pageIndex+1)*pageSize + 1}
	return readCached(&s.cache, v.Version, v.formatCacheKey(), func() (inboxList, error) {
		inbox, err := s.bus.Inbox(ctx, options)
		if err != nil {
			return list, err
		}
		list.Total = len(inbox.Entries)
		for _, section := range []gitbus.Section{gitbus.Notes, gitbus.Heard, gitbus.Receipts, gitbus.UnreadableFiles} {
			list.Total += inbox.CountSection(section).Omitted
		}
		list.Entries, list.Links, err = selectPage(v, inbox.Entries, 0)
		return list, err
	})
}

type hitList struct {
	Hits  []gitbus.Hit
	Links pageLinks
}

// loadSearch lists the notes that match the filters, newest first, if the query has no text.
func (s *Server) loadSearch(ctx context.Context, v *view) (hitList, error) {
	filter, filterErr := v.parseFilter()
	pageIndex, err := v.parsePageIndex(0)
	if err = cmp.Or(filterErr, err); err != nil {
		return hitList{}, err
	}
	return readCached(&s.cache, v.Version, fmt.Sprint(v.formatCacheKey(), filter.Since.Unix()), func() (list hitList, err error) {
		if text := strings.TrimSpace(v.Query.Get("q")); text != "" {
			result, err := s.bus.Search(ctx, text, gitbus.SearchOptions{NoteFilter: filter, Limit: pageSize, Offset: pageIndex * pageSize})
			return hitList{result.Hits, v.newPageLinks(pageIndex, result.HasMore)}, err
		}
		page, err := s.bus.ListNotes(ctx, gitbus.ListOptions{NoteFilter: filter, After: v.Query.Get("after"), Limit: pageSize})
		for _, note := range page.Items {
			list.Hits = append(list.Hits, gitbus.Hit{Note: note, Excerpt: note.Body})
		}
		if page.Next != "" {
			list.Links.Next = v.formatLinkWith("after", page.Next)
		}
		return list, err
	})
}
