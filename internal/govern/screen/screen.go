// Package screen serves the operator's page. It writes only approvals and denials.
package screen

import (
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"gitnova/internal/govern/anchors"
	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/preview"
	"gitnova/internal/httpserver"
)

const maxBodyBytes = 4096

//go:embed page
var files embed.FS

// A Screen is the state behind the page. Only Approvals is required.
type Screen struct {
	Approvals *approval.Store

	LogPath, AnchorPath string
	// LoadTrust is called for each check, so that changed keys apply without a restart.
	LoadTrust func() (chain.Trust, error)
	KeysPath  string

	StatusPath string
	StaleAfter time.Duration
	Remote     anchors.Remote
	ProxyURL   string

	checks  checks
	fetches fetches
}

// NewPage returns the screen's HTTP handler.
func (s *Screen) NewPage() *httpserver.Page {
	pageFiles, _ := fs.Sub(files, "page")
	return httpserver.NewPage(pageFiles, map[string]httpserver.APIHandler{
		"GET /api/state":            s.serveState,
		"GET /api/text":             s.serveText,
		"GET /api/receipts":         s.serveReceipts,
		"POST /api/approve":         s.serveApproval,
		"POST /api/deny":            s.serveDenial,
		"POST /api/check-published": s.servePublishedCheck,
	})
}

func newBadRequestError(message string) error {
	return &httpserver.StatusError{Status: http.StatusBadRequest, Message: message}
}

// respondWithResult sends result, or err with its HTTP status.
func respondWithResult[T any](w http.ResponseWriter, result T, err error) error {
	switch {
	case errors.Is(err, approval.ErrNotPending):
		return &httpserver.StatusError{Status: http.StatusNotFound, Message: err.Error()}
	case errors.Is(err, preview.ErrMismatch):
		return &httpserver.StatusError{Status: http.StatusConflict, Message: err.Error()}
	case err != nil:
		return err
	}
	return httpserver.RespondJSON(w, http.StatusOK, result)
}

var operatorNamePattern = regexp.MustCompile(`^[\pL\pM\pN ._@'’-]{1,64}$`)

func checkName(name string) error {
	if !operatorNamePattern.MatchString(name) || strings.TrimSpace(name) == "" {
		return newBadRequestError("the name must be 1 to 64 letters, digits, spaces or . _ @ ' -")
	}
	return nil
}

type requestText struct {
	Sections    []preview.Section `json:"sections"`
	Unavailable string            `json:"unavailable,omitempty"`
}

// fetchText fails only if the request is not approvable.
func (s *Screen) fetchText(r *http.Request, hash string) (text requestText, err error) {
	request, err := s.Approvals.FindApprovable(hash)
	if err != nil {
		return text, err
	}
	if text.Sections, err = preview.Fetch(r.Context(), s.Approvals.StateDir, request); err != nil && !errors.Is(err, preview.ErrMismatch) {
		text.Unavailable, err = err.Error(), nil
	}
	return text, err
}

func (s *Screen) serveText(w http.ResponseWriter, r *http.Request) error {
	text, err := s.fetchText(r, r.URL.Query().Get("hash"))
	return respondWithResult(w, text, err)
}

func (s *Screen) serveApproval(w http.ResponseWriter, r *http.Request) error {
	body := struct {
		Hash      string `json:"proposal_hash"`
		ExpiresIn int    `json:"expires_in"`
		Uses      int    `json:"uses"`
		By        string `json:"approved_by"`
	}{ExpiresIn: 3600, Uses: 1, By: "operator"}
	if err := httpserver.ReadJSON(w, r, maxBodyBytes, &body); err != nil {
		return err
	}
	if body.ExpiresIn < 60 || body.ExpiresIn > 24*3600 || body.Uses < 1 || body.Uses > 100 {
		return newBadRequestError("expires_in must be 60 to 86400 seconds, and uses must be 1 to 100")
	}
	if err := checkName(body.By); err != nil {
		return err
	}
	var record approval.Approval
	_, err := s.fetchText(r, body.Hash)
	if err == nil {
		record, err = s.Approvals.Approve(r.Context(), body.Hash, body.By, time.Duration(body.ExpiresIn)*time.Second, body.Uses)
	}
	return respondWithResult(w, record, err)
}

func (s *Screen) serveDenial(w http.ResponseWriter, r *http.Request) error {
	body := struct {
		Hash   string `json:"proposal_hash"`
		Reason string `json:"reason"`
		By     string `json:"denied_by"`
	}{By: "operator"}
	if err := httpserver.ReadJSON(w, r, maxBodyBytes, &body); err != nil {
		return err
	}
	if utf8.RuneCountInString(body.Reason) > 200 {
		return newBadRequestError("reason must have at most 200 characters")
	}
	if err := checkName(body.By); err != nil {
		return err
	}
	record, err := s.Approvals.Deny(body.Hash, body.By, body.Reason)
	return respondWithResult(w, record, err)
}
