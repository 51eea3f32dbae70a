// Package busweb is the browser front end of gitbus. The server renders each view as
// HTML, and a script in the page fetches views and posts actions with the token.
package busweb

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"mime"
	"net/http"
	"sync/atomic"

	"gitnova/gitbus"
	"gitnova/internal/httpserver"
)

//go:embed static templates
var files embed.FS

// A Server serves one bus to one user.
type Server struct {
	*httpserver.Page
	bus *gitbus.Bus
	// as is empty for the participant that has joined, if any.
	as      string
	cache   resultCache
	actions actionLog
	// remoteError is the error of the last poll, or nil.
	remoteError atomic.Pointer[string]
}

// NewServer returns a Server that writes as the participant as. bus must be safe for
// concurrent use, so it must not come from [gitbus.OpenSession].
func NewServer(bus *gitbus.Bus, as string) *Server {
	s := &Server{bus: bus, as: as}
	static, _ := fs.Sub(files, "static") // the name is valid
	s.Page = httpserver.NewPage(static, map[string]httpserver.APIHandler{
		"GET /view/overview":  newViewHandler(s, "overview", s.loadOverview),
		"GET /view/inbox":     newViewHandler(s, "inbox", s.loadInbox),
		"GET /view/threads":   newViewHandler(s, "threads", s.loadThreads),
		"GET /view/thread":    newViewHandler(s, "thread", s.loadThread),
		"GET /view/search":    newViewHandler(s, "search", s.loadSearch),
		"GET /view/compose":   newViewHandler(s, "compose", func(context.Context, *view) (struct{}, error) { return struct{}{}, nil }),
		"GET /api/state":      s.serveState,
		"GET /api/attachment": s.serveAttachment,
		"POST /api/send":      s.newActionHandler(s.sendNote),
		"POST /api/close":     s.newActionHandler(s.closeNote),
		"POST /api/release":   s.newActionHandler(s.releaseReservation),
		"POST /api/sync":      s.newActionHandler(s.syncBus),
	})
	return s
}

// serveAttachment never uses the file's own media type, so a browser cannot render it.
func (s *Server) serveAttachment(w http.ResponseWriter, r *http.Request) error {
	name := r.URL.Query().Get("name")
	if name == "" {
		return &httpserver.StatusError{Status: http.StatusBadRequest, Message: `the parameter "name" is required`}
	}
	result, err := s.bus.Show(r.Context(), r.URL.Query().Get("note"), gitbus.ShowOptions{Attachment: name})
	if err != nil {
		return convertError(err)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = w.Write(result.Attachment)
	return nil
}

// convertError adds the HTTP status of a gitbus error.
func convertError(err error) *httpserver.StatusError {
	converted := &httpserver.StatusError{Status: http.StatusInternalServerError, Message: err.Error()}
	if _, ok := errors.AsType[*gitbus.RequestError](err); ok {
		converted.Status = http.StatusBadRequest
	} else if _, ok := errors.AsType[*gitbus.Refused](err); ok {
		converted.Status = http.StatusConflict
	} else if failed, ok := errors.AsType[*gitbus.Failed](err); ok {
		if converted.Status = http.StatusUnprocessableEntity; failed.Transcript != "" {
			converted.Message += "\n" + failed.Transcript
		}
	}
	return converted
}
