package witness

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
)

// In Claude Code's auto mode, a subagent delivers its report as the message of a
// SubagentHandback call. The SubagentStop that follows has only closing text, and
// the response of a synchronous Agent call only refers to the report.
const (
	handbackTool = "SubagentHandback"
	// handbackField marks a report whose text came from handbackTool.
	handbackField = "handback"
	// handbacksDirectory has one file for each subagent that called handbackTool. The
	// file is empty until the next stop, and then holds a hash of the closing text.
	handbacksDirectory = "handbacks"
)

func (s *session) recordHandback(agent string, outcome object) error {
	if err := s.deliverOutcome(agent, outcome.withTrue(handbackField)); err != nil {
		return err
	}
	return s.writeState(handbacksDirectory, agent, "")
}

// recordStop records a SubagentStop, unless it only concludes a handback. New text
// in a later stop is the reply of a resumed subagent, and is recorded.
func (s *session) recordStop(agent string, outcome object) error {
	closingHash, err := s.runs.ReadFile(s.getKeyedStatePath(handbacksDirectory, agent))
	textHash := fmt.Sprintf("%016x", hashID(getReportText(outcome)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case len(closingHash) == 0:
		return s.writeState(handbacksDirectory, agent, textHash)
	case string(closingHash) == textHash || outcome.getText("outcome") == outcomeEmpty:
		return nil
	}
	return s.deliverOutcome(agent, outcome)
}

// recordReturn records the response of a synchronous call. The subagent's
// handbacks replace the response, or follow it as corrections if the call failed.
// Its other pending stops repeat the response, and are discarded.
func (s *session) recordReturn(key, dispatch, agent string, response object) error {
	outcomes, err := s.readPendingHandbacks(s.getStopsName(agent))
	if err == nil && len(outcomes) > 0 {
		err = s.addLink(agent, dispatch) // for the next handback, if the subagent is resumed
	}
	if err != nil {
		return err
	}
	if len(outcomes) == 0 || response.getText("outcome") == outcomeNoReport {
		outcomes = slices.Insert(outcomes, 0, response)
	}
	for _, outcome := range outcomes {
		if err := s.recordReport(key, dispatch, outcome); err != nil {
			return err
		}
	}
	s.discardPendingStops(agent)
	return nil
}

func (s *session) readPendingHandbacks(stopsName string) ([]object, error) {
	outcomes, err := s.readPendingStops(stopsName)
	return slices.DeleteFunc(outcomes, func(outcome object) bool { return !outcome.isTrue(handbackField) }), err
}

// recordUnlinkedHandbacks appends each pending handback as a correction, once. A
// synchronous call that fails or never returns does not name its subagent, so the
// dispatch of such a report is unknown.
func (s *session) recordUnlinkedHandbacks() error {
	directory := s.getStatePath(stopsDirectory)
	files, err := fs.ReadDir(s.runs.FS(), filepath.ToSlash(directory))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		outcomes, readErr := s.readPendingHandbacks(filepath.Join(directory, file.Name()))
		err = errors.Join(err, readErr)
		for _, outcome := range outcomes {
			text := getReportText(outcome)
			if id := fmt.Sprintf("a:unlinked:%016x", hashID(file.Name()+text)); s.index.findLast(idField, id) < 0 {
				correction := "a subagent delivered a report that no event linked to a dispatch: " + text
				err = errors.Join(err, s.appendRecords(newRecord(kindAppend, id).withText(correctionsField, correction).withTrue("late").with("at", outcome.get("at"))))
			}
		}
	}
	return err
}
