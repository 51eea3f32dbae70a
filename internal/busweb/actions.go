package busweb

import (
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"gitnova/gitbus"
	"gitnova/internal/httpserver"
)

// maxRequestBytes allows for the JSON escapes of the largest note, and the base64 of its attachments.
const maxRequestBytes = 8*gitbus.MaxNoteBytes + gitbus.MaxTotalAttachmentBytes*4/3

// An uploadedFile is the JSON form of a gitbus.Attachment.
type uploadedFile struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// An actionRequest holds the fields of any form.
type actionRequest struct {
	// Key is a random value that the page repeats when it retries the request.
	Key         string         `json:"key"`
	To          string         `json:"to"`
	Cc          string         `json:"cc"`
	Subject     string         `json:"subject"`
	Body        string         `json:"body"`
	Urgent      bool           `json:"urgent"`
	FYI         bool           `json:"fyi"`
	ReplyAll    bool           `json:"reply_all"`
	Attachments []uploadedFile `json:"attachments"`
	// Note is the note to answer or to close.
	Note    string `json:"note"`
	Holder  string `json:"holder"`
	Pattern string `json:"pattern"`

	as    string
	route gitbus.Route
	// checkConnection returns an error if the browser can no longer receive the response.
	checkConnection func() error
}

type actionResult struct {
	Message string `json:"message"`
	// Link is the view to open next, if any.
	Link string `json:"link,omitempty"`
}

// An actionLog holds the results of completed actions, by the hash of their request.
type actionLog struct {
	mutex   sync.Mutex
	results map[[sha256.Size]byte]actionResult
}

// runOnce calls run unless a call with the same identity has succeeded.
func (l *actionLog) runOnce(identity []byte, run func() (actionResult, error)) (actionResult, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	hash := sha256.Sum256(identity)
	if result, isDone := l.results[hash]; isDone {
		return result, nil
	} else if l.results == nil {
		l.results = map[[sha256.Size]byte]actionResult{}
	}
	result, err := run()
	if err == nil {
		l.results[hash] = result
	}
	return result, err
}

func (s *Server) newActionHandler(perform func(context.Context, actionRequest) (actionResult, error)) httpserver.APIHandler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var request actionRequest
		if err := httpserver.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
			return err
		} else if request.Key == "" {
			return &httpserver.StatusError{Status: http.StatusBadRequest, Message: `the field "key" is required`}
		}
		status, err := s.bus.GetLocalStatus(r.Context(), s.as)
		if err != nil {
			return convertError(err)
		} else if status.As == "" {
			return &httpserver.StatusError{Status: http.StatusForbidden, Message: "the page is read-only; to write, run: git nova-bus join --as NAME"}
		}
		// The identity includes the fields, so that a draft edited after a lost response is not discarded.
		identity, err := json.Marshal(request)
		if err != nil {
			return err
		}
		result, err := s.actions.runOnce(append(identity, r.URL.Path...), func() (actionResult, error) {
			request.as, request.route, request.checkConnection = status.As, s.resolveRoute(), r.Context().Err
			return perform(context.WithoutCancel(r.Context()), request)
		})
		if err != nil {
			return convertError(err)
		}
		return httpserver.RespondJSON(w, http.StatusOK, result)
	}
}

func (s *Server) sendNote(ctx context.Context, request actionRequest) (actionResult, error) {
	header := gitbus.Header{To: request.To, Cc: request.Cc, Subject: request.Subject}
	draft, err := gitbus.ReadDraft(strings.NewReader(request.Body), &header)
	if err != nil {
		return actionResult{}, err
	}
	var attachments []gitbus.Attachment
	for _, file := range request.Attachments {
		attachments = append(attachments, gitbus.Attachment(file))
	}
	sent, err := s.bus.Send(ctx, draft, gitbus.SendOptions{
		Attachments: attachments,
		Route:       request.route, As: request.as, ReplyTo: request.Note, ReplyAll: request.ReplyAll, Urgent: request.Urgent, FYI: request.FYI,
		// If the browser has disconnected, it still has the draft. Sending that resumes this note, even after a restart.
		Announce: func(gitbus.Sent) error { return request.checkConnection() },
	})
	result, err := describeWrite("Sent.", err)
	result.Link = formatLink("thread", "note", sent.ID)
	return result, err
}

func (s *Server) closeNote(ctx context.Context, request actionRequest) (actionResult, error) {
	_, err := s.bus.CloseNotes(ctx, gitbus.CloseOptions{Route: request.route, As: request.as, Notes: []string{request.Note}})
	return describeWrite("Closed.", err)
}

func (s *Server) releaseReservation(ctx context.Context, request actionRequest) (actionResult, error) {
	released, err := s.bus.Release(ctx, gitbus.ReleaseOptions{
		Route: request.route, As: request.as, Holder: request.Holder, Force: true, Patterns: []string{request.Pattern}, IsStored: true,
	})
	if len(released.Patterns) == 0 {
		return actionResult{Message: "The reservation had already ended."}, err
	}
	return actionResult{Message: "Released " + request.Pattern + "."}, err
}

func (s *Server) syncBus(ctx context.Context, request actionRequest) (actionResult, error) {
	_, err := s.bus.Sync(ctx, request.route)
	return actionResult{Message: "Published."}, err
}

// describeWrite treats a failed push as success, because the commit is kept and the next write publishes it.
func describeWrite(message string, err error) (actionResult, error) {
	failed, isFailed := errors.AsType[*gitbus.Failed](err)
	if isFailed && slices.ContainsFunc(failed.Faults, func(problem gitbus.Fault) bool { return problem.Code == gitbus.CodeUnpushed }) {
		return actionResult{Message: "Saved locally, but not published: the push failed. Publish it from the overview."}, nil
	}
	return actionResult{Message: message}, err
}
