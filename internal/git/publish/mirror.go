package publish

import (
	"errors"
	"fmt"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

var errMirrorDiverged = errors.New("the mirror has commits that the remote lacks")

// updateMirrors fast-forwards each mirror to remoteTip. The commits are already
// published and the next push updates the mirrors again, so a failure is only a notice.
func (o *operation) updateMirrors() {
	for _, mirror := range o.endpoint.Mirrors {
		if err := o.updateMirror(mirror); err != nil {
			notice := fmt.Sprintf("a mirror of %s was not updated: %v", o.endpoint.Name, err)
			if failure, ok := errors.AsType[*transport.Error](err); ok && failure.Transcript != "" {
				notice += ": " + strings.TrimSpace(failure.Transcript)
			}
			o.Storage.AddNotice(notice)
		}
	}
}

func (o *operation) updateMirror(mirror Remote) error {
	connection, err := mirror.Connect(o.ctx, o.Branch, transport.ReceivePack)
	if err != nil {
		return err
	}
	defer connection.Close()
	for attempt := 1; ; attempt++ {
		isRetryable, err := o.pushToMirror(connection)
		if err == nil {
			return nil
		} else if !isRetryable || attempt == maxStalls {
			return fmt.Errorf("%s: %w", connection.Describe().Name, err)
		}
	}
}

// pushToMirror makes one attempt. isRetryable reports that a concurrent push may
// have caused err.
func (o *operation) pushToMirror(connection Connection) (isRetryable bool, err error) {
	state, err := connection.ReadTip(o.ctx)
	if err != nil {
		return false, err
	}
	mirrorTip := state.Tip
	divergence, err := o.Repo.FindDivergence(o.remoteTip, mirrorTip)
	if errors.Is(err, git.ErrMissing) && !mirrorTip.IsZero() {
		// A later writer has probably pushed already, including this operation's commits.
		if mirrorTip, err = connection.Fetch(o.ctx, FetchRequest{Tip: mirrorTip, ListHaves: o.listHaves}); err == nil {
			divergence, err = o.Repo.FindDivergence(o.remoteTip, mirrorTip)
		}
	}
	switch {
	case err != nil || len(divergence.Left) == 0:
		return false, err
	case len(divergence.Right) > 0:
		return false, errMirrorDiverged
	}
	if err := o.verifyPush(connection.Describe().URL, mirrorTip, o.remoteTip); err != nil {
		return false, err
	}
	err = connection.Push(o.ctx, mirrorTip, divergence.Left)
	return !isPermanentFailure(err) && !isDeclined(err), err
}
