package witness

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"gitnova/internal/event"
)

// A Run is the content of a journal, grouped for display.
type Run struct {
	Result
	Tasks       []Task
	Changes     []Change
	Corrections []Correction
}

// A Task is a dispatch and its report.
type Task struct {
	ID, Agent, Task string
	// Outcome is empty if there is no report. Reply is the report's findings or statement.
	Outcome, Reply string
	// Duration is valid if HasDuration is set: both records have a timestamp, and
	// the report was not synthesized at the end of the session.
	Duration    time.Duration
	HasDuration bool

	startTime time.Time
}

// A Change is the number of edits to one file, and its hash after the last edit.
type Change struct {
	Path, Hash string
	Edits      int
}

// A Correction is an append record.
type Correction struct{ ID, Text string }

type reportDetails struct {
	outcome, reply string
	at             time.Time
}

// ReadRunFile is ReadRun for the journal at path. An unsupported schema version
// is an error, because no record can be read.
func ReadRunFile(path string) (Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return Run{}, err
	}
	defer file.Close()
	run, err := ReadRun(file)
	if err == nil && run.Schema == "" {
		err = fmt.Errorf("%s: %s", path, event.Truncate(slices.Collect(run.Findings.All())[0].Detail))
	}
	return run, err
}

// ReadRun validates journal and collects its tasks, changes and corrections in order.
func ReadRun(journal io.Reader) (run Run, err error) {
	reportsByDispatch, changeIndexes := map[string]reportDetails{}, map[string]int{}
	run.Result, err = validate(journal, func(n *recordInfo, record object) {
		at, _ := time.Parse(time.RFC3339, record.getText("at")) // zero if missing or invalid
		switch n.kind.name {
		case kindDispatch:
			run.Tasks = append(run.Tasks, Task{ID: n.id, Agent: record.getText("agent"), Task: record.getText("task"), startTime: at})
		case kindReport:
			if record.isTrue("synthesized") {
				at = time.Time{}
			}
			if _, ended := reportsByDispatch[record.getText("dispatch")]; !ended {
				reportsByDispatch[record.getText("dispatch")] = reportDetails{record.getText("outcome"), getReportText(record), at}
			}
		case kindMutation:
			run.addChange(changeIndexes, record.get("target").asObject())
		case kindAppend:
			run.Corrections = append(run.Corrections, Correction{n.id, record.getText(correctionsField)})
		}
	})
	for i := range run.Tasks {
		task := &run.Tasks[i]
		end := reportsByDispatch[task.ID]
		task.Outcome, task.Reply = end.outcome, end.reply
		if task.HasDuration = !task.startTime.IsZero() && !end.at.IsZero(); task.HasDuration {
			task.Duration = end.at.Sub(task.startTime)
		}
	}
	return run, err
}

func (r *Run) addChange(changeIndexes map[string]int, target object) {
	path := target.get("path").asString()
	if path == "" {
		return
	}
	if _, seen := changeIndexes[path]; !seen {
		changeIndexes[path] = len(r.Changes)
		r.Changes = append(r.Changes, Change{Path: path})
	}
	change := &r.Changes[changeIndexes[path]]
	change.Hash = target.getText("hash")
	change.Edits++
}
