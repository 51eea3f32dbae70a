package screen

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"gitnova/internal/govern/anchors"
	"gitnova/internal/govern/chain"
	"gitnova/internal/httpserver"
)

// The delays between fetches of the published anchor while the page is open.
const (
	fetchInterval      = 5 * time.Minute
	fetchRetryInterval = 15 * time.Second
)

// A fetch is one verification of the log against the published anchor.
type fetch struct {
	startTime time.Time
	report    *chain.Report
	err       error
}

func (f *fetch) isMatch() bool { return f != nil && f.err == nil && f.report.OK() }

// getHead returns the newest published receipt id, or "".
func (f *fetch) getHead() string {
	if !f.isMatch() {
		return ""
	}
	return f.report.AnchorHead
}

type fetches struct {
	mu       sync.Mutex
	latest   *fetch
	nextTime time.Time
}

// getLatestFetch returns the newest fetch, or nil, and starts another in the background if one is due.
func (s *Screen) getLatestFetch(ctx context.Context) *fetch {
	s.fetches.mu.Lock()
	defer s.fetches.mu.Unlock()
	if s.Remote.URL != "" && time.Now().After(s.fetches.nextTime) {
		s.fetches.nextTime = time.Now().Add(fetchInterval)
		go s.fetchPublished(context.WithoutCancel(ctx))
	}
	return s.fetches.latest
}

func (s *Screen) fetchPublished(ctx context.Context) *fetch {
	f := &fetch{startTime: time.Now()}
	f.report, f.err = s.verifyLog(ctx, s.Remote.OpenSnapshot)
	s.fetches.mu.Lock()
	defer s.fetches.mu.Unlock()
	if previous := s.fetches.latest; previous == nil || previous.startTime.Before(f.startTime) {
		if s.fetches.latest = f; f.err != nil {
			s.fetches.nextTime = time.Now().Add(fetchRetryInterval)
		}
	}
	return f
}

func (s *Screen) servePublishedCheck(w http.ResponseWriter, r *http.Request) error {
	if s.Remote.URL == "" {
		return newBadRequestError("the screen was started without --anchor-repo")
	}
	return httpserver.RespondJSON(w, http.StatusOK, buildFetchTile(s.fetchPublished(context.WithoutCancel(r.Context())), nil))
}

// buildFetchTile reports f, unless the check c, which may be nil, shows that the log no longer matches.
func buildFetchTile(f *fetch, c *check) tile {
	const title, mismatch = "Published anchor", "LOG FAILS THE CHECK AGAINST THE PUBLISHED ANCHOR"
	switch {
	case f == nil:
		return tile{Title: title, Level: levelUnknown, Headline: "checking"}
	case errors.Is(f.err, anchors.ErrNoRecords):
		return tile{title, levelWarning, "anchor has never been published", []string{f.err.Error()}}
	case f.err != nil:
		return tile{title, levelBad, "could not check against the published anchor", []string{f.err.Error()}}
	case !f.report.OK():
		return tile{title, levelBad, mismatch, []string{f.report.FormatSummary()}}
	case c != nil && !c.isHealthy():
		return tile{title, levelBad, mismatch, []string{"the log no longer verifies"}}
	}
	return tile{title, levelGood, "log matches the published anchor", []string{
		fmt.Sprintf("it covers %d of %s", f.report.AnchorCovers, formatEntryCount(f.report.Entries)), "fetched " + formatAge(f.startTime),
	}}
}
