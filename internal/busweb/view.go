package busweb

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strconv"

	"gitnova/gitbus"
	"gitnova/internal/httpserver"
)

// pageSize is the number of items on a page of any list.
const pageSize = gitbus.DefaultPageSize

// A view holds what every template needs.
type view struct {
	Name, Version, BusDirectory string
	Query                       url.Values
	// Status is the result of GetLocalStatus.
	Status gitbus.Status
	// Participants and Groups hold the names that a note can address.
	Participants, Groups []string
	Error                string
}

// A viewData is the argument of a view's template.
type viewData[T any] struct {
	*view
	Content T
}

// newViewHandler returns a handler that renders the result of load with the template name.
// An error of load is rendered beside the navigation and the filters, so the user can correct it.
func newViewHandler[T any](s *Server, name string, load func(context.Context, *view) (T, error)) httpserver.APIHandler {
	return func(w http.ResponseWriter, r *http.Request) error {
		v, err := s.newView(r.Context(), name, r.URL.Query())
		if err != nil {
			return convertError(err)
		}
		status := http.StatusOK
		content, err := load(r.Context(), v)
		if err != nil {
			converted := convertError(err)
			status, v.Error = converted.Status, converted.Message
		}
		var page bytes.Buffer
		if err := templates.ExecuteTemplate(&page, name+".html", viewData[T]{v, content}); err != nil {
			return err
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = page.WriteTo(w)
		return nil
	}
}

func (s *Server) newView(ctx context.Context, name string, query url.Values) (v *view, err error) {
	v = &view{Name: name, Query: query, BusDirectory: s.bus.Dir()}
	if v.Version, err = s.readVersion(ctx); err != nil {
		return nil, err
	}
	if v.Status, err = s.bus.GetLocalStatus(ctx, s.as); err != nil {
		return nil, err
	}
	roster, err := s.bus.Roster(ctx)
	if err != nil {
		return nil, err
	}
	for _, participant := range roster.Participants {
		if !roster.IsRetired(participant.Name) {
			v.Participants = append(v.Participants, participant.Name)
		}
	}
	for _, group := range roster.Groups {
		if !group.ListsRetired() {
			v.Groups = append(v.Groups, group.Name)
		}
	}
	return v, nil
}

// formatCacheKey identifies the view with its parameters.
func (v *view) formatCacheKey() string { return v.Name + "?" + v.Query.Encode() }

// formatLinkWith returns the link to this view with one parameter replaced.
func (v *view) formatLinkWith(name, value string) string {
	query := v.Query.Clone()
	query.Set(name, value)
	return "#/" + v.Name + "?" + query.Encode()
}

func (v *view) parseFilter() (filter gitbus.NoteFilter, err error) {
	filter = gitbus.NoteFilter{From: v.Query.Get("from"), Participant: v.Query.Get("participant")}
	if since := v.Query.Get("since"); since != "" {
		if filter.Since, err = gitbus.ParseTime(since); err != nil {
			return filter, &gitbus.RequestError{Code: gitbus.CodeInvalidValue, Field: gitbus.FieldSince, Reason: err.Error()}
		}
	}
	return filter, nil
}

// parsePageIndex returns the zero-based index of the "page" parameter, or defaultIndex without one.
func (v *view) parsePageIndex(defaultIndex int) (int, error) {
	if !v.Query.Has("page") {
		return defaultIndex, nil
	}
	number, err := strconv.ParseUint(v.Query.Get("page"), 10, 20)
	if err != nil || number == 0 {
		return 0, &gitbus.RequestError{Code: gitbus.CodeInvalidValue, Reason: `the parameter "page" must be a page number from 1`}
	}
	return int(number) - 1, nil
}

// pageLinks holds the links to the adjacent pages. Each is empty if there is no such page.
type pageLinks struct{ Previous, Next string }

func (v *view) newPageLinks(pageIndex int, hasNext bool) (links pageLinks) {
	if pageIndex > 0 {
		links.Previous = v.formatLinkWith("page", strconv.Itoa(pageIndex))
	}
	if hasNext {
		links.Next = v.formatLinkWith("page", strconv.Itoa(pageIndex+2))
	}
	return links
}

// selectPage returns the page of items that v requests.
func selectPage[T any](v *view, items []T, defaultIndex int) ([]T, pageLinks, error) {
	pageIndex, err := v.parsePageIndex(defaultIndex)
	start := min(pageIndex*pageSize, len(items))
	end := min(start+pageSize, len(items))
	return items[start:end], v.newPageLinks(pageIndex, end < len(items)), err
}
