package busweb

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/httpserver"
)

const (
	// watchTimeout bounds the age of the remote's state. The watchers of a shared store share
	// their polls and see only their own errors, but each watch starts with a poll of its own.
	watchTimeout = 30 * time.Second
	// watchRestartDelay is the time between two watches.
	watchRestartDelay = 2 * time.Second
)

// PollRemote pulls from the remote, if there is one, until ctx ends.
func (s *Server) PollRemote(ctx context.Context) {
	recordError := func(err error) { s.remoteError.Store(new(err.Error())) }
	for ctx.Err() == nil {
		if route := s.resolveRoute(); route.Remote != "" {
			options := gitbus.WatchOptions{Route: route, Timeout: watchTimeout, PollFailed: recordError, PollSucceeded: func() { s.remoteError.Store(nil) }}
			if _, err := s.bus.Watch(ctx, options, func(gitbus.Watched) (bool, error) { return false, nil }); err != nil {
				recordError(err)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(watchRestartDelay):
		}
	}
}

// resolveRoute returns the recorded route, or the upstream of a checkout that has not joined.
func (s *Server) resolveRoute() gitbus.Route {
	settings, _ := s.bus.Settings() // the operation that uses the route reports invalid settings
	if settings.IsLocal {
		return gitbus.Route{}
	}
	return s.bus.Upstream(gitbus.Route{Remote: settings.Remote, Branch: settings.Branch})
}

// readVersion returns a value that changes with each input of a read: the tip of the
// branch, the settings and the fuse box.
func (s *Server) readVersion(ctx context.Context) (string, error) {
	watched, err := s.bus.Watch(ctx, gitbus.WatchOptions{NoPoll: true}, func(gitbus.Watched) (bool, error) { return true, nil })
	if err != nil {
		return "", err
	}
	settings, settingsErr := s.bus.Settings()
	box, boxErr := os.ReadFile(settings.Box)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(box, watched.Commit, settings, settingsErr, boxErr))), nil
}

// liveState is what the page requests every second. A stream would occupy one of the
// browser's six connections for each open tab.
type liveState struct {
	Version     string  `json:"version"`
	RemoteError *string `json:"remote_error"`
}

func (s *Server) serveState(w http.ResponseWriter, r *http.Request) error {
	version, err := s.readVersion(r.Context())
	if err != nil {
		return err
	}
	return httpserver.RespondJSON(w, http.StatusOK, liveState{version, s.remoteError.Load()})
}
