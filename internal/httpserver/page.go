package httpserver

import (
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"gitnova/internal/jsonutil"
)

const basePolicy = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// An APIHandler serves one authenticated route. An error is sent as {"error":...},
// with status 500 unless it is a StatusError.
type APIHandler func(http.ResponseWriter, *http.Request) error

// A StatusError is an error with an HTTP status.
type StatusError struct {
	Status  int
	Message string
}

func (e *StatusError) Error() string { return e.Message }

// A Page is a single-page application for one user on loopback. The page itself has
// no data: its script reads the token from the URL's fragment and calls the API with it.
type Page struct {
	token  string
	files  fs.FS
	routes map[string]APIHandler
}

// NewPage returns a Page with a random token. files has index.html, in which {{style}}
// and {{script}} stand for its *.css and *.js files in name order, and {{nonce}} for
// the nonce of their elements. The keys of routes are like "GET /api/state".
func NewPage(files fs.FS, routes map[string]APIHandler) *Page {
	return &Page{token: rand.Text(), files: files, routes: routes}
}

// FormatURL returns the link that signs the user in.
func (p *Page) FormatURL(listener net.Listener) string {
	return "http://" + listener.Addr().String() + "/#token=" + p.token
}

func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Content-Security-Policy", basePolicy)
	if err := p.route(w, r); err != nil {
		status := http.StatusInternalServerError
		if statusErr, ok := errors.AsType[*StatusError](err); ok {
			status = statusErr.Status
		}
		_ = RespondJSON(w, status, map[string]string{"error": err.Error()})
	}
}

func (p *Page) route(w http.ResponseWriter, r *http.Request) error {
	switch route := r.Method + " " + r.URL.Path; {
	case !HasLocalHostHeader(r) || !IsSameOrigin(r):
		return &StatusError{http.StatusForbidden, "the Host or Origin header does not match this server"}
	case route == "GET /":
		p.serveDocument(w)
		return nil
	case !HasBearerToken(r, p.token):
		return &StatusError{http.StatusUnauthorized, "open the link that the server printed when it started"}
	case p.routes[route] == nil:
		return &StatusError{http.StatusNotFound, "no such route"}
	default:
		return p.routes[route](w, r)
	}
}

func (p *Page) serveDocument(w http.ResponseWriter) {
	readFiles := func(pattern string) string {
		var all []byte
		names, _ := fs.Glob(p.files, pattern)
		for _, name := range names {
			text, _ := fs.ReadFile(p.files, name) // the files are embedded
			all = append(all, text...)
		}
		return string(all)
	}
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(
		"%s; script-src 'nonce-%s'; style-src 'nonce-%[2]s'; connect-src 'self'; img-src data:; require-trusted-types-for 'script'", basePolicy, nonce))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = strings.NewReplacer("{{nonce}}", nonce, "{{style}}", readFiles("*.css"), "{{script}}", readFiles("*.js")).WriteString(w, readFiles("index.html"))
}

// RespondJSON sends value. It sends nothing if it returns an error.
func RespondJSON[T any](w http.ResponseWriter, status int, value T) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n'))
	return nil
}

// maxRequestItemCount bounds the keys and values of a request body.
const maxRequestItemCount = 10_000

// ReadJSON decodes a request body of at most maxBytes, and rejects unknown keys.
func ReadJSON[T any](w http.ResponseWriter, r *http.Request, maxBytes int64, destination *T) error {
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &StatusError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d bytes", maxBytes)}
	}
	if err == nil {
		err = jsonutil.CheckComplexity(text, maxRequestItemCount)
	}
	if err == nil {
		err = jsonutil.DecodeObject(text, destination, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return &StatusError{http.StatusBadRequest, "invalid request body: " + err.Error()}
	}
	return nil
}
