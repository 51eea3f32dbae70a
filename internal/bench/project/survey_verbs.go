package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/harness"
)

// surveyWorks lists an interface and its request. The prefix "cold" deletes the caches before each run.
// NEW is the id of the note that has just arrived, OLD that of an early note, and OWN that of the reader's last note.
var surveyWorks = []string{
	"cli version", "cold inbox", "cold status", "cold search shard", "cold show OLD",
	"hook SessionStart", "hook PostToolUse", "hook Stop", "hook PreToolUse",
	"cli inbox", "cli inbox --summary", "cli inbox --open --bodies", "cli inbox --direct", "cli inbox --full",
	"cli status", "cli sent", "cli sent --unanswered", "cli show NEW", "cli show OLD --thread", "cli search shard",
	"cli names", "cli draft --to Line1 --re OLD", "cli reservations", "cli reservations free.go", "cli check", "cli check --full",
	"web overview", "web inbox", "web threads", "web thread?note=OLD", "web search?q=shard",
	"go Inbox", "go GetStatus", "go ListThreads",
	"mcp get_status {}", `mcp show_thread {"id":"OLD"}`, `mcp search_notes {"query":"shard"}`,
	// The rest can advance the cursor or change the open list.
	"cli send --to Line1 --subject timing -m BODY", "cli retract OWN", "cli reply NEW -m BODY", "cli receipt --note NEW", "cli close NEW",
	"cli reserve task:timing", "cli release task:timing", "cli sync", "cli roster group NEW Line1",
	`mcp send_note {"reply_to":"NEW","body":"BODY"}`, `mcp close_notes {"ids":["NEW"]}`, `mcp reserve_paths {"patterns":["task:timing"]}`, "mcp release_paths {}",
	"cli inbox --advance --carry-history", "cli wait --advance --timeout 1m", "mcp read_inbox {}", `mcp read_inbox {"open":true}`,
}

// A fixture is a project bus without a remote, and a client of each interface for its reader.
type fixture struct {
	*suite
	reader, peer       bus.Checkout
	readerBus, peerBus *gitbus.Bus
	web                *bus.WebServer
	mcp                *mcpServer
	oldID              string
}

type surveyResult struct {
	work, peakMemory string
	first, median    time.Duration
}

func (s *suite) measureShape(shape surveyShape, size int) (results []surveyResult, err error) {
	f, err := s.createFixture(shape.describe(size))
	if err == nil && shape.prepare != nil {
		err = shape.prepare(f, size)
	}
	if err != nil {
		return nil, err
	}
	if f.web, err = bus.StartWebServer(f.reader); err != nil {
		return nil, err
	}
	defer f.web.Stop()
	if f.mcp, err = s.startMCPServer(f.reader); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.mcp.session.Close()) }()
	for _, work := range surveyWorks {
		if s.Works.MatchString(work) {
			result, err := f.measureWork(work)
			if err == nil && shape.prepare != nil { // otherwise the notes of the earlier works would accumulate as unread
				err = carryHistory(f, size)
			}
			if results = append(results, result); err != nil {
				return nil, fmt.Errorf("%s: %w", work, err)
			}
		}
	}
	return results, nil
}

func (s *suite) createFixture(shape bus.Shape) (*fixture, error) {
	remote := s.Path(s.generateName("remote.git"))
	if err := bus.Generate(s.Bench, remote, shape); err != nil {
		return nil, err
	}
	agents, err := s.createProject(remote, 0, 2)
	if err != nil {
		return nil, err
	}
	f := &fixture{suite: s, reader: agents[0], peer: agents[1]}
	var peerErr error
	f.readerBus, err = gitbus.Open(f.reader.Dir)
	f.peerBus, peerErr = gitbus.Open(f.peer.Dir)
	if err := errors.Join(err, peerErr, s.unsetRemote(f.reader)); err != nil {
		return nil, err
	}
	index, err := s.Command(remote, "git", "grep", "-h", "--max-count=1", "", "main", "--", "*/INDEX").Output()
	f.oldID, _, _ = strings.Cut(string(index), "\t")
	return f, err
}

func (f *fixture) listOpenIDs() (ids []string, err error) {
	inbox, err := f.readerBus.Inbox(f.Context, gitbus.InboxOptions{})
	if err != nil {
		return nil, err
	}
	for _, entry := range inbox.Entries {
		ids = append(ids, entry.ID)
	}
	return ids, nil
}

// prepareRequest delivers a new note to the reader, and replaces the placeholders of request.
func (f *fixture) prepareRequest(kind, request string) (string, error) {
	var own gitbus.Sent
	var err error
	switch {
	case strings.Contains(request, "OWN"):
		own, err = f.readerBus.Send(f.Context, gitbus.Draft{To: "Line1", Subject: "timing", Body: formatRandomBody()}, gitbus.SendOptions{})
	case strings.HasPrefix(request, "release"):
		err = f.reader.Run("reserve", "task:timing")
	case kind == "cold":
		err = os.RemoveAll(filepath.Join(f.readerBus.Dir(), "nova"))
	}
	received, sendErr := f.peerBus.Send(f.Context, gitbus.Draft{To: "Line0", Subject: "timing", Body: formatRandomBody()}, gitbus.SendOptions{})
	return strings.NewReplacer("NEW", received.ID, "OLD", f.oldID, "OWN", own.ID, "BODY", strings.ReplaceAll(formatRandomBody(), " ", "")).Replace(request), errors.Join(err, sendErr)
}

func (f *fixture) measureWork(work string) (result surveyResult, err error) {
	kind, template, _ := strings.Cut(work, " ")
	var request string
	candidate := harness.Candidate{
		Prepare: func() (err error) {
			request, err = f.prepareRequest(kind, template)
			return err
		},
		Run:       func() error { return f.runRequest(kind, request) },
		ServerIDs: map[string][]int{"web": {f.web.ProcessID}, "mcp": {f.mcp.processID}}[kind],
	}
	samples, err := f.MeasureSamples(candidate)
	if err != nil {
		return result, err
	}
	result = surveyResult{work: work, first: samples[0][0], median: harness.Median(samples[0][1:])}
	if candidate.ServerIDs != nil {
		result.peakMemory = harness.FormatPeakMemory(candidate.ServerIDs[0])
	} else if kind == "cli" || kind == "cold" {
		prepareErr := candidate.Prepare()
		peak, err := f.MeasurePeakMegabytes(f.reader.Dir, "git-nova-bus", strings.Fields(request)...)
		result.peakMemory = fmt.Sprintf("%.0f MB", peak)
		return result, cmp.Or(prepareErr, err)
	}
	return result, nil
}

func (f *fixture) runRequest(kind, request string) (err error) {
	switch name, arguments, _ := strings.Cut(request, " "); {
	case kind == "hook":
		err = f.runHook(f.reader, name)
	case kind == "web":
		err = f.web.RequestView(name)
	case kind == "mcp":
		err = f.mcp.callTool(f.Context, name, arguments)
	case name == "Inbox":
		_, err = f.readerBus.Inbox(f.Context, gitbus.InboxOptions{})
	case name == "GetStatus":
		_, err = f.readerBus.GetStatus(f.Context, "")
	case name == "ListThreads":
		_, err = f.readerBus.ListThreads(f.Context, gitbus.ListOptions{})
	default:
		err = f.reader.Run(strings.Fields(request)...)
	}
	return err
}
