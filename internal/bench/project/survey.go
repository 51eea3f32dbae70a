package project

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/harness"
	"gitnova/internal/bustest/loopback"
)

// A surveyShape is a bus that is large in one dimension. Line0 is the timed participant.
type surveyShape struct {
	name string
	// size is the usual size of that dimension.
	size     int
	describe func(size int) bus.Shape
	// prepare brings the generated bus into the state to measure. If it is nil, the reader has no cursor.
	prepare func(f *fixture, size int) error
}

func describeFanIn(size int) bus.Shape {
	return bus.Shape{Notes: size, Lanes: 8, Commits: 50, Route: func(i int) (int, int, bool) { return 1 + i%7, 0, false }}
}

func skipHistory(f *fixture, _ int) error { return f.reader.Run("inbox", "--advance", "--legacy-now") }

func carryHistory(f *fixture, _ int) error {
	return f.reader.Run("inbox", "--advance", "--carry-history", "--max", "0")
}

var surveyShapes = []surveyShape{
	{"notes", 10_000, func(size int) bus.Shape { return bus.Shape{Notes: size, Lanes: 8, Commits: 50} }, skipHistory},
	{"unread", 1200, describeFanIn, nil},
	{"open", 1200, describeFanIn, carryHistory},
	{"closed", 1000, describeFanIn, func(f *fixture, size int) error {
		args := []string{"receipt"}
		ids, err := f.listOpenIDs()
		for _, id := range ids {
			args = append(args, "--note", id)
		}
		return errors.Join(err, carryHistory(f, size), f.reader.Run(args...), f.reader.Run("close", "--all"), carryHistory(f, size))
	}},
	{"participants", 50, func(size int) bus.Shape { return bus.Shape{Notes: 20 * size, Lanes: size, Commits: 2 * size} }, carryHistory},
	{"thread", 500, func(size int) bus.Shape {
		return bus.Shape{Notes: size, Lanes: 8, Commits: 50, Route: func(i int) (int, int, bool) { return i % 2, 1 - i%2, true }}
	}, carryHistory},
	{"commits", 1000, func(size int) bus.Shape { return bus.Shape{Notes: size, Lanes: 50, Commits: size} }, carryHistory},
	{"custom-ids", 1000, func(size int) bus.Shape { return bus.Shape{Notes: size, Lanes: 50, Commits: size, HasCustomIDs: true} }, carryHistory},
	{"signers", 1000, func(size int) bus.Shape { return bus.Shape{Notes: size, Lanes: 50, Commits: size, HasSigners: true} }, carryHistory},
	{"reservations", 500, func(int) bus.Shape { return bus.Shape{Notes: 100, Lanes: 8} }, func(f *fixture, size int) (err error) {
		for line := 1; line <= 5; line++ {
			args := []string{"reserve", "--as", fmt.Sprint("Line", line)}
			for index := range size / 5 {
				args = append(args, fmt.Sprintf([]string{"src/p%d/held%d.go", "src/p%d/**/*_held%d.go"}[index%2], line, index))
			}
			err = errors.Join(err, f.peer.Run(args...))
		}
		return errors.Join(err, carryHistory(f, size))
	}},
}

// Survey measures each verb of a project bus through each interface, after a new note. Each shape
// that Bench.Rows selects has a table, with its usual size and, unless Bench.Quick is set, ten times that.
func Survey(b *harness.Bench) error {
	loopback.UnsetUserEnvironment()
	s := &suite{Bench: b}
	var names []string
	for _, shape := range surveyShapes {
		names = append(names, shape.name)
	}
	if err := s.validateRows(names); err != nil {
		return err
	}
	for _, shape := range surveyShapes {
		if len(b.Rows) == 0 || slices.Contains(b.Rows, shape.name) {
			if err := s.surveyShape(shape); err != nil {
				return fmt.Errorf("%s: %w", shape.name, err)
			}
		}
	}
	return nil
}

func (s *suite) surveyShape(shape surveyShape) error {
	largeSize := s.selectSize(10*shape.size, shape.size)
	small, err := s.measureShape(shape, shape.size)
	large := small
	if err == nil && largeSize != shape.size {
		large, err = s.measureShape(shape, largeSize)
	}
	if err != nil {
		return err
	}
	s.PrintTableHeader(shape.name, fmt.Sprint(shape.size), fmt.Sprint(largeSize), "Growth", "First run", "Peak memory")
	for i, result := range large {
		s.PrintRow(result.work, harness.FormatMilliseconds(small[i].median), harness.FormatMilliseconds(result.median),
			fmt.Sprintf("%.1fx", float64(result.median)/float64(small[i].median)), harness.FormatMilliseconds(result.first), result.peakMemory)
	}
	return nil
}

func formatRandomBody() string { return fmt.Sprint("Note ", rand.Uint64(), ".") }
