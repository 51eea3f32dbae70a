package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"gitnova/gitbus"
)

var errNotFetched = errors.New("this clone has not fetched the project's bus, so the hooks do nothing; run git nova-bus join --as NAME")

// A hookCall is one run of a hook.
type hookCall struct {
	payload
	harness  *Harness
	session  session
	bus      *gitbus.Bus
	settings gitbus.Settings
}

// Answer returns the response to the payload in input. It never waits for the network.
// An error lets the agent continue, and becomes a warning once per session.
// It changes the current directory to the session's.
func (h *Harness) Answer(ctx context.Context, input io.Reader) Response {
	call, err := h.newCall(input)
	if err != nil {
		return h.formatWarning(err)
	} else if call.isIgnored {
		return Response{}
	}
	text, err := call.answerEvent(ctx)
	if err != nil {
		return call.warnOnce(err)
	} else if text == "" {
		return Response{}
	}
	return Response{Stdout: h.formatAnswer(call.event, text)}
}

func (h *Harness) newCall(input io.Reader) (*hookCall, error) {
	p, err := h.readPayload(input)
	if err != nil {
		return nil, err
	}
	s, err := locateSession(h.Name, p.sessionID)
	return &hookCall{payload: p, harness: h, session: s}, err
}

// warnOnce uses the session start instead of the warning file if that cannot be written.
func (c *hookCall) warnOnce(err error) Response {
	if c.session.readFile(warningFile) == err.Error() || c.session.writeFile(warningFile, err.Error()) != nil && c.event != SessionStart {
		return Response{}
	}
	return c.harness.formatWarning(err)
}

// openBus opens the bus that the command line would use in the agent's directory or,
// if the agent has left its project, in the project's.
func (c *hookCall) openBus(open func(string) (*gitbus.Bus, error)) (err error) {
	for _, directory := range []string{cmp.Or(c.directory, "."), os.Getenv("CLAUDE_PROJECT_DIR")} {
		if directory == "" {
			break
		} else if err = os.Chdir(directory); err == nil {
			c.bus, err = open("")
		}
		if err == nil {
			c.settings, err = c.bus.Settings()
			return err
		}
	}
	if missing, ok := errors.AsType[*gitbus.NoBusError](err); ok && missing.Remote != "" {
		return errNotFetched
	} else if errors.Is(err, gitbus.ErrNoBus) {
		return errors.New("this project has no bus, so the hooks do nothing; run git nova-kit init --profile team")
	}
	return err
}

// answerEvent returns the text for the model, or "".
func (c *hookCall) answerEvent(ctx context.Context) (string, error) {
	var editedPaths []string
	switch c.event {
	case BeforeEdit:
		if editedPaths = c.listEditedPaths(); len(editedPaths) == 0 {
			return "", nil
		}
		c.session.removeFile(turnCountFile)
	case Prompt:
		// A waker's message also arrives as a prompt.
		if !strings.Contains(getString(c.fields, "prompt"), messagePrefix) {
			c.session.removeFile(turnCountFile)
		}
	case SessionStart:
		c.session.removeExpiredSessions()
	}
	if err := c.openBus(gitbus.OpenSession); errors.Is(err, errNotFetched) && c.event == SessionStart {
		return c.describeSession(ctx) // it tells the agent to join
	} else if err != nil {
		return "", err
	}
	defer c.bus.Close()
	c.startFetch()
	switch {
	case c.event == BeforeEdit:
		return c.checkEdit(ctx, editedPaths)
	case c.event == SessionStart:
		return c.describeSession(ctx)
	case c.settings.Name == "" || getString(c.fields, "agent_id") != "": // a subagent's context does not reach its parent
		return "", nil
	case c.event != Stop:
		return c.announceNotes(ctx)
	case c.isStopBlockable():
		return c.requestTurn(ctx)
	}
	return "", nil
}

// checkEdit returns the reason to deny an edit of paths, or "".
func (c *hookCall) checkEdit(ctx context.Context, paths []string) (string, error) {
	reservations, err := c.bus.Reservations(ctx, gitbus.ReservationQuery{Paths: paths, Directory: c.directory, SkipsInvalidPaths: true})
	for _, held := range reservations {
		if held.IsBlocking {
			return fmt.Sprintf("%s%.200q is reserved by %s until %s. Work on something else, or ask the holder to release it.",
				messagePrefix, held.Path, formatName(held.Holder), held.Expires.UTC().Format(time.RFC3339)), nil
		}
	}
	return "", err
}
