// Package witness writes a journal of an agent's run from the harness's hook
// payloads, and validates such journals.
package witness

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gitnova/internal/diskpath"
	"gitnova/internal/safefile"
)

// The origins of a journal.
const (
	OriginHooks        = "hooks"
	OriginSelfReported = "self-reported"
)

// ValidateOrigin returns an error unless origin is OriginHooks or OriginSelfReported.
// The error names source, the flag or variable that supplied the value.
func ValidateOrigin(source, origin string) error {
	if !isKnownOrigin(origin) {
		return fmt.Errorf("%s must be %s or %s, not %q", source, OriginHooks, OriginSelfReported, origin)
	}
	return nil
}

func isKnownOrigin(origin string) bool { return origin == OriginHooks || origin == OriginSelfReported }

// A Recorder converts hook payloads to journal records.
type Recorder struct {
	// Root is the project directory. If empty, it comes from the environment or the payload.
	Root string
	// Origin is OriginHooks or OriginSelfReported. If empty, it is
	// $NULLIUS_WITNESS_ORIGIN or, failing that, OriginHooks.
	Origin string
	// Note receives routine diagnostics, such as a repeated event.
	Note func(string)
	// Warn receives what the user should see, such as a repair of the journal.
	Warn func(string)
}

// Record appends the records for the payload raw. It does nothing in a project that
// has not opted in. After an error other than ErrNotSynced, the journal lacks the
// record but is otherwise intact.
func (r Recorder) Record(ctx context.Context, raw []byte) error {
	const originVariable = "NULLIUS_WITNESS_ORIGIN"
	r.Origin = cmp.Or(r.Origin, os.Getenv(originVariable), OriginHooks)
	if err := ValidateOrigin(originVariable, r.Origin); err != nil {
		return err
	}
	p, parseErr := ParsePayload(raw)
	root, err := resolveProjectRoot(r.Root, p)
	if err != nil || !isRecordingEnabled(root) {
		return cmp.Or(err, parseErr)
	}
	if isEnvironmentFlagSet("NULLIUS_WITNESS_PROBE") {
		if err := saveProbe(root, p, raw); err != nil {
			r.Warn("the probe was not saved: " + err.Error())
		}
	}
	if field := p.FindMissingField(); field != "" {
		return cmp.Or(parseErr, fmt.Errorf("the payload has no %s", field))
	}
	if p.Action == "" {
		return nil
	}
	if p.getSessionName() == unknownSession {
		r.Warn("the payload has no usable session_id, so it is recorded in " + unknownSession + ".jsonl, which may contain other runs")
	}
	runs, err := openPrivateDirectory(root, RunsDir)
	if err != nil {
		return err
	}
	defer runs.Close()
	if p.Action == End {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, sessionEndLockTimeout, safefile.ErrLockHeld)
		defer cancel()
	}
	s, err := openSession(ctx, runs, p.getSessionName(), r.buildHeader(p), r.Note, r.Warn)
	if err != nil {
		return err
	}
	err = s.applyPayload(root, p)
	return cmp.Or(err, s.close())
}

func (r Recorder) buildHeader(p Payload) object {
	header := object{}.withText("kind", kindHeader).withText("version", "0.2").withText("origin", r.Origin).
		withText("session", p.fields.getText("session_id"))
	if p.Action == Start {
		header = header.withText("source", p.fields.getText("source"))
	}
	return header
}

func (s *session) applyPayload(root string, p Payload) error {
	key, ambiguous := p.getCallKey()
	switch p.Action {
	case Start:
		return s.appendRecords()
	case Dispatch:
		return s.recordDispatch(p, key, ambiguous)
	case Launch:
		if p.isRemoteLaunch() {
			return s.recordRemoteLaunch(p, s.resolveDispatchID(key, ambiguous, false))
		}
		return s.recordLaunch(p.getAgentID(), s.resolveDispatchID(key, ambiguous, false))
	case Return, Fail:
		return s.recordReturn(key, s.resolveDispatchID(key, ambiguous, false), p.getAgentID(), withTimestamp(p.buildOutcome()))
	case Handback:
		return s.recordHandback(p.getAgentID(), withTimestamp(p.buildOutcome()))
	case Stop:
		return s.recordStop(p.getAgentID(), withTimestamp(p.buildOutcome()))
	case Mutate:
		// Hash under the lock, so that a file's last record has its final hash after concurrent edits.
		target, err := hashEditedFile(root, p)
		if err != nil {
			return fmt.Errorf("cannot hash the edited file: %w", err)
		}
		return s.appendRecords(withTimestamp(newRecord(kindMutation, s.makeUniqueID("m:"+key)).with("target", target.encode()).withText("tool", p.Tool)))
	default:
		if err := s.recordUnlinkedHandbacks(); err != nil {
			return err
		}
		return s.closeOpenDispatches(p.fields.getText("reason"))
	}
}

func newRecord(kind, id string) object { return object{}.withText("kind", kind).withText("id", id) }

func withTimestamp(record object) object {
	return record.withText("at", time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
}

// resolveDispatchID returns the dispatch id for key. Sequential calls with the same
// ambiguous key get numbered ids. Concurrent ones are indistinguishable and share an id.
func (s *session) resolveDispatchID(key string, ambiguous, isNew bool) string {
	id := "d:" + key
	for n := 2; ambiguous && s.index.findLast(terminalField, id) >= 0; n++ {
		next := fmt.Sprintf("d:%s#%d", key, n)
		if !isNew && s.index.findLast(idField, next) < 0 {
			break
		}
		id = next
	}
	return id
}

func (s *session) recordDispatch(p Payload, key string, ambiguous bool) error {
	id := s.resolveDispatchID(key, ambiguous, true)
	if !ambiguous && s.index.findLast(idField, id) >= 0 {
		s.note(id + " is already in the journal; the duplicate event is ignored")
		return nil
	}
	return s.appendRecords(withTimestamp(newRecord(kindDispatch, id).withText("task", p.getTask()).withText("agent", p.input.getText("subagent_type"))))
}

func (s *session) recordLaunch(agent, dispatch string) error {
	stops, err := s.readPendingStops(s.getStopsName(agent))
	if err != nil {
		return err
	}
	for _, outcome := range stops {
		if err := s.recordReport(agent, dispatch, outcome); err != nil {
			return err
		}
	}
	s.discardPendingStops(agent)
	return s.addLink(agent, dispatch)
}

// remoteDirectory holds the no-report statement of each dispatch that runs in a
// remote session. Its result may reach the agent without firing a local hook.
const remoteDirectory = "remote"

func (s *session) recordRemoteLaunch(p Payload, dispatch string) error {
	location := truncateText(cmp.Or(p.response.getText("sessionUrl"), p.getAgentID(), "no id given"), maxExcerptLength)
	err := s.writeState(remoteDirectory, dispatch, "this dispatch ran in a remote session ("+location+"), and no hook received its result")
	if err != nil || p.getAgentID() == "" {
		return err
	}
	return s.recordLaunch(p.getAgentID(), dispatch)
}

// deliverOutcome records outcome for agent's dispatch, or saves it until the link arrives.
func (s *session) deliverOutcome(agent string, outcome object) error {
	dispatch, err := s.findLinkedDispatch(agent)
	if err != nil {
		return err
	}
	if dispatch != "" {
		return s.recordReport(agent, dispatch, outcome)
	}
	s.note("agent " + agent + " has no launch link; its stop is pending and will be recorded if the link arrives")
	return s.savePendingStop(agent, outcome)
}

// recordReport appends the report of dispatch. If dispatch already has one, it appends
// a correction instead, since a second report would make the journal invalid.
func (s *session) recordReport(key, dispatch string, outcome object) error {
	terminal, err := s.findRecord(terminalField, dispatch)
	if err != nil {
		return err
	}
	if terminal == nil {
		return s.appendRecords(slices.Concat(newRecord(kindReport, s.makeUniqueID("r:"+key)).withText("dispatch", dispatch), outcome))
	}
	correction := fmt.Sprintf("%s was recorded as %s, and the counts keep that, but it came back later as %s: %s",
		dispatch, terminal.getText("outcome"), outcome.getText("outcome"), truncateText(getReportText(outcome), maxExcerptLength))
	earlier, err := s.findRecord(idField, "a:"+key)
	if err != nil {
		return err
	}
	if getReportText(terminal) == getReportText(outcome) || earlier.getText(correctionsField) == correction {
		s.note("this reply to " + dispatch + " is already in the journal; the duplicate event is ignored")
		return nil
	}
	return s.appendRecords(newRecord(kindAppend, s.makeUniqueID("a:"+key)).withText(correctionsField, correction).
		withText("dispatch", dispatch).withTrue("late").with("at", outcome.get("at")))
}

// getReportText returns the findings of report or, if it has none, its statement.
func getReportText(report object) string {
	return cmp.Or(extractReplyText(report.get("findings")), report.getText("statement"))
}

// closeOpenDispatches appends a synthesized no-report for each dispatch that has no report.
func (s *session) closeOpenDispatches(reason string) error {
	statement := "the session ended (" + cmp.Or(truncateText(reason, maxExcerptLength), "no reason given") + ") before this dispatch came back"
	var reports []object
	for _, i := range s.index.listOpenDispatches() {
		dispatch, err := s.readRecordAt(i)
		if err != nil {
			return err
		}
		if id := dispatch.getText("id"); id != "" {
			report := newRecord(kindReport, "r:sealed:"+id).withText("dispatch", id)
			remoteStatement, _ := s.runs.ReadFile(s.getKeyedStatePath(remoteDirectory, id)) // absent for a local dispatch
			reports = append(reports, withTimestamp(withStatement(report, outcomeNoReport, cmp.Or(string(remoteStatement), statement)).withTrue("synthesized")))
		}
	}
	if len(reports) == 0 {
		// With no open dispatch, no link can arrive for a pending stop.
		return s.runs.RemoveAll(s.getStatePath(stopsDirectory))
	}
	return s.appendRecords(reports...)
}

// hashEditedFile returns a mutation target: the path and current hash of the edited file.
func hashEditedFile(root string, p Payload) (object, error) {
	path := p.getEditedPath()
	if !filepath.IsAbs(path) {
		base := p.fields.getText("cwd")
		if info, err := os.Stat(base); err != nil || !info.IsDir() || !filepath.IsAbs(base) {
			base = root
		}
		path = filepath.Join(base, path)
	}
	// Opening a FIFO would block the harness.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errors.New(path+" is not a regular file"))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil, err
	}
	return object{}.withText("path", filepath.ToSlash(makeRelativePath(root, path))).withText("hash", formatShortHash(hash.Sum(nil))), nil
}

// makeRelativePath returns path relative to root, or absolute if it is outside root.
// The two may name one directory through symlinks, as /tmp and /private/tmp do on macOS.
func makeRelativePath(root, path string) string {
	if relativePath, ok := diskpath.RelativeBelow(root, path); ok {
		return relativePath
	}
	if relativePath, ok := diskpath.RelativeBelow(diskpath.ResolveSymlinks(root), diskpath.ResolveSymlinks(path)); ok {
		return relativePath
	}
	return filepath.Clean(path)
}
