package transport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"gitnova/internal/git"
	"gitnova/internal/git/subprocess"
)

// packTooLargeMessage is what git prints for a pack over receive.maxInputSize.
const packTooLargeMessage = "pack exceeds maximum allowed size"

// Push moves a ref from old to the last of commits, which the remote does only
// if the ref is still at old. The commits are all that old lacks, parents
// first. It ends the session.
//
// ReadTip need not precede it. A retry is safe even if the remote applied the first
// request, because the ref is then no longer at old.
func (s *Session) Push(ref string, old git.ID, commits []*git.Commit) error {
	defer s.Close()
	options := s.remote.getPushOptions()
	if slices.ContainsFunc(options, func(option string) bool { return strings.ContainsAny(option, "\n\x00") }) {
		return errors.New("invalid push.pushOption: a value must be one line")
	}
	newTip := commits[len(commits)-1].ID
	var pack []byte
	var localErr error
	// status is the remote's result for ref.
	var status string
	s.loadCachedCapabilities()
	err := s.runWithRetries(func() error {
		if s.capabilities == nil {
			if err := s.readAdvertisement(); err != nil {
				return err
			}
			// A push that cannot succeed would still count against a rate limit.
			if tip := s.refs[ref]; tip == newTip {
				status = "ok"
				return nil
			} else if tip != old {
				return fmt.Errorf("%s is at %.12s, expected %.12s", ref, tip, old)
			}
		}
		if pack, localErr = s.encodePack(old, commits); localErr != nil {
			return nil //nolint:nilerr // localErr is not a failure of the remote, and is returned below
		}
		report, err := s.sendPush(fmt.Sprintf("%s %s %s", old, newTip, ref), options, pack)
		if err == nil {
			status, err = parseReport(report, ref)
		}
		return err
	})
	if err == nil && (localErr != nil || status == "ok") {
		return localErr
	}
	failure, isFailure := errors.AsType[*Error](err)
	if !isFailure {
		failure = s.wrapError(errors.New(status))
	}
	failure.PackBytes = len(pack)
	failure.Declined = strings.Contains(status, "declined") || errors.Is(failure, errTooLarge) || strings.Contains(failure.Transcript, packTooLargeMessage)
	return failure
}

// getPushOptions returns the values of push.pushOption after the last empty one.
func (r *Remote) getPushOptions() []string {
	return trimBeforeReset(r.repo.Config.GetAll("push.pushOption"))
}

func (s *Session) encodePack(old git.ID, commits []*git.Commit) ([]byte, error) {
	objects, err := listNewObjects(s.remote.repo, old, commits, !s.capabilities.supports("no-thin"))
	if err != nil {
		return nil, err
	}
	return s.remote.repo.Objects.EncodeThinPack(objects)
}

// sendPush sends one update command, and returns the lines of the report. A server without
// push options gets none: they are usually a global setting that is meant for a forge.
func (s *Session) sendPush(command string, options []string, pack []byte) (report []string, err error) {
	command += "\x00 " + string(capability.ReportStatus) + s.capabilities.formatSupported(capability.Sideband64k, capability.Quiet)
	lines := []string{command, pktline.FlushString}
	if len(options) > 0 && s.capabilities.supports(capability.PushOptions) {
		lines = slices.Concat([]string{command + " " + string(capability.PushOptions), pktline.FlushString}, options, []string{pktline.FlushString})
	}
	var request bytes.Buffer
	if err := pktline.NewEncoder(&request).EncodeString(lines...); err != nil {
		return nil, err
	}
	request.Write(pack)
	s.isPushInFlight = true
	response, err := s.conn.sendRequest(request.Bytes(), true)
	if err != nil {
		return nil, err
	}
	// Reading to the end lets the remote's post-receive hooks finish. A complete
	// report is authoritative, even if the connection fails after it.
	text, readErr := io.ReadAll(io.LimitReader(s.demultiplex(response), subprocess.MaxTranscriptBytes))
	if report, err := readSection(bytes.NewReader(text)); err == nil && len(report) > 0 {
		return report, nil
	}
	return nil, cmp.Or(readErr, io.ErrUnexpectedEOF)
}

// parseReport returns "ok", or the remote's reason for not updating ref.
func parseReport(report []string, ref string) (status string, err error) {
	if report[0] != "unpack ok" {
		return "", errors.New("the remote could not store the objects: " + strings.TrimPrefix(report[0], "unpack "))
	}
	if len(report) == 2 {
		if report[1] == "ok "+ref {
			return "ok", nil
		} else if reason, isRejected := strings.CutPrefix(report[1], "ng "+ref+" "); isRejected && reason != "ok" {
			return reason, nil
		}
	}
	return "", errors.New("the remote reported no status for " + ref)
}
