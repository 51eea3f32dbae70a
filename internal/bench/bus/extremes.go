package bus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/bench/harness"
)

// Extremes measures every verb and the gitbus package on a small bus, and on
// buses that are each large in one dimension. Bench.Rows selects the buses, and Bench.Works the verbs.
func Extremes(b *harness.Bench) error {
	type namedShape struct {
		key, name string
		Shape
	}
	shapes := []namedShape{
		{"small", "Small", Shape{Notes: 100, Lanes: 4}},
		{"lane", "One lane of 30,000", Shape{Notes: 30_000, Lanes: 2, Commits: 30, Route: func(int) (int, int, bool) { return 0, 1, false }}},
		{"lanes", "200 lanes", Shape{Notes: 10_000, Lanes: 200}},
		{"open", "5,000 open", Shape{Notes: 5000, Lanes: 2, Commits: 50, Route: func(int) (int, int, bool) { return 1, 0, false }}},
		{"commits", "10,000 commits", Shape{Notes: 10_000, Lanes: 50, Commits: 10_000}},
		{"thread", "Thread of 5,000", Shape{Notes: 5000, Lanes: 2, Commits: 50, Route: func(i int) (int, int, bool) { return i % 2, 1 - i%2, true }}},
	}
	if len(b.Rows) > 0 {
		shapes = slices.DeleteFunc(shapes, func(shape namedShape) bool { return !slices.Contains(b.Rows, shape.key) })
		if len(shapes) != len(b.Rows) {
			return fmt.Errorf("invalid -rows %v; expected any of small, lane, lanes, open, commits and thread", b.Rows)
		}
	}
	columns := []string{"Verb"}
	var rows [][]string
	for i, shape := range shapes {
		e := shapeBenchmark{Bench: b, name: fmt.Sprint("extreme", i)}
		if err := e.measure(shape.Shape); err != nil {
			return fmt.Errorf("%s: %w", shape.name, err)
		}
		columns = append(columns, shape.name)
		for row, cell := range e.cells {
			if i == 0 {
				rows = append(rows, []string{cell[0]})
			}
			rows[row] = append(rows[row], cell[1])
		}
	}
	b.PrintTableHeader(columns...)
	for _, row := range rows {
		b.PrintRow(row...)
	}
	return nil
}

type shapeBenchmark struct {
	*harness.Bench
	name  string
	cells [][2]string
	err   error
}

func (e *shapeBenchmark) time(work string, prepare, run func() error) {
	if e.err != nil || !e.Works.MatchString(work) {
		return
	}
	reduced := *e.Bench
	reduced.Runs = min(reduced.Runs, 3)
	times, err := reduced.MeasureMedians(harness.Candidate{Prepare: prepare, Run: run})
	if e.err = err; err == nil {
		e.cells = append(e.cells, [2]string{work, harness.FormatMilliseconds(times[0])})
	}
}

func (e *shapeBenchmark) measure(shape Shape) error {
	origin := filepath.Join(e.Dir, e.name+"-origin.git")
	if err := Generate(e.Bench, origin, shape); err != nil {
		return err
	}
	s, err := newSide(e.Bench, origin, e.name, "--carry-history")
	if err != nil {
		return err
	}
	verb := func(args ...string) func() error { return func() error { return s.reader.Run(args...) } }
	var id string
	receive := func() error {
		err := s.receive()
		id = s.newestID()
		return err
	}
	index, err := os.ReadFile(filepath.Join(s.reader.Dir, "from-line0", "INDEX"))
	if errors.Is(err, os.ErrNotExist) {
		index, err = os.ReadFile(filepath.Join(s.reader.Dir, "from-line1", "INDEX"))
	}
	oldest, _, _ := strings.Cut(string(index), "\t")
	e.err = err

	e.time("names", nil, verb("names"))
	e.time("draft --re", nil, verb("draft", "--to", "Line1", "--re", oldest))
	e.time("send", nil, s.reader.Send)
	e.time("reply", receive, func() error { return s.reader.Run("reply", id, "-m", "Done.") })
	e.time("receipt", receive, func() error { return s.reader.Run("receipt", "--note", id) })
	e.time("inbox", nil, verb("inbox"))
	e.time("inbox --open --bodies", nil, verb("inbox", "--open", "--bodies"))
	e.time("inbox --advance", receive, verb("inbox", "--advance"))
	e.time("inbox --full", nil, verb("inbox", "--full"))
	e.time("wait, a note is there", s.peer.Send, verb("wait", "--timeout", "1m", "--advance"))
	e.time("sync, one note behind", s.peer.Send, verb("sync"))
	e.time("show --thread", nil, verb("show", oldest, "--thread"))
	e.time("check --as", nil, verb("check"))
	e.time("check --full", nil, verb("check", "--full"))
	e.timePackage(s.reader.Dir)
	e.timeCatchUp(s.reader)
	return e.err
}

func (e *shapeBenchmark) timePackage(dir string) {
	bus, err := gitbus.Open(dir)
	if err != nil {
		e.err = errors.Join(e.err, err)
		return
	}
	defer bus.Close()
	e.time("gitbus.Inbox", nil, func() error {
		_, err := bus.Inbox(e.Context, gitbus.InboxOptions{As: "Line0", ReceiptMaxWords: 40})
		return err
	})
	e.time("gitbus.Send", nil, func() error {
		draft := gitbus.Draft{To: "Line1", Subject: "timing", Body: "One note."}
		_, err := bus.Send(e.Context, draft, gitbus.SendOptions{As: "Line0", Remote: "origin", Branch: "main"})
		return err
	})
}

// timeCatchUp measures a reader whose cursor, and then whose checkout, is at
// the first commit.
func (e *shapeBenchmark) timeCatchUp(c Checkout) {
	shell := func(dir, script string) error { return harness.Run(e.Command(dir, "sh", "-ec", script)) }
	e.err = errors.Join(e.err, shell(c.Dir, `root=$(git rev-list --max-parents=0 HEAD); git push -q origin $root:refs/heads/start
echo "$root 2025-01-01T00:00:00Z open=0" >from-line0/CURSOR; rm -f from-line0/OPEN
git -c user.name=Line0 -c user.email=line0@example.com commit -qam rewind`))
	e.time("inbox, cursor at the first commit", nil, func() error { return c.Run("inbox") })
	late := Checkout{Bench: e.Bench, Dir: c.Dir + "-late"}
	cloneFirstCommit := func() error {
		return shell(e.Dir, fmt.Sprintf("rm -rf %[1]s-late; git clone -q --no-local --single-branch -b start %[1]s.git %[1]s-late; git -C %[1]s-late branch -m main", e.name))
	}
	e.time("sync, checkout at the first commit", cloneFirstCommit, func() error { return late.Run("sync", "--remote", "origin", "--branch", "main") })
	e.time("git pull --ff-only, the same", cloneFirstCommit, func() error { return shell(late.Dir, "git pull -q --ff-only origin main") })
}
