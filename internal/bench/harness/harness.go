// Package harness times whole processes side by side for the benchmark.
package harness

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Seed varies the generated inputs.
var Seed uint64

// NewRandom returns the generator of one input.
func NewRandom(seed, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed+Seed<<32, stream)) }

// A Bench is the environment of one suite. The tools are built and first on PATH.
type Bench struct {
	Context context.Context
	// Dir is an empty directory for the suite, removed afterwards.
	Dir string
	// Corpus is a directory of markdown that the user named, or empty.
	Corpus string
	// Runs is how many times each candidate is timed.
	Runs int
	// Quick skips the largest inputs.
	Quick bool
	// Rows names the rows to measure. If it is empty, all are measured.
	Rows []string
	// Works selects the requests of the survey.
	Works *regexp.Regexp
	// UsesCPUTime measures user and system time instead of wall time.
	UsesCPUTime bool
	// PreviousBus is the path of an earlier release's git-nova-bus, or empty.
	PreviousBus string
	Out         io.Writer
}

// Path returns the path of name in Dir.
func (b *Bench) Path(name string) string { return filepath.Join(b.Dir, name) }

// Command prepares a program to run in dir.
func (b *Bench) Command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context, program, args...)
	cmd.Dir = dir
	return cmd
}

// Run runs cmd and returns an error unless it exits 0 or with one of otherCodes.
func Run(cmd *exec.Cmd, otherCodes ...int) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && slices.Contains(otherCodes, exit.ExitCode()) {
		return nil
	}
	return fmt.Errorf("%s: %w: %.2000s", cmd, err, &stderr)
}

// A Candidate is one side of a comparison. Only Run is timed.
type Candidate struct {
	Prepare func() error
	Run     func() error
	// ServerIDs lists the running processes whose CPU time is part of Run.
	ServerIDs []int
}

// NewProcessCandidate returns a Candidate that runs one program, which may exit 0 or 1.
func (b *Bench) NewProcessCandidate(dir, program string, args ...string) Candidate {
	return Candidate{Run: func() error { return Run(b.Command(dir, program, args...), 1) }}
}

// MeasureSamples runs the candidates interleaved, so that a change in system load affects
// them equally. It returns the time of a warm-up run and of Runs more runs for each.
func (b *Bench) MeasureSamples(candidates ...Candidate) ([][]time.Duration, error) {
	samples := make([][]time.Duration, len(candidates))
	for range b.Runs + 1 {
		for i, c := range candidates {
			if c.Prepare != nil {
				if err := c.Prepare(); err != nil {
					return nil, err
				}
			}
			sample, err := b.measureRun(c)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return samples, nil
}

func (b *Bench) measureRun(c Candidate) (time.Duration, error) {
	if !b.UsesCPUTime {
		start := time.Now()
		err := c.Run()
		return time.Since(start), err
	}
	start, startErr := readCPUTime(c.ServerIDs)
	err := c.Run()
	end, endErr := readCPUTime(c.ServerIDs)
	return end - start, cmp.Or(err, startErr, endErr)
}

// MeasureMedians returns the median of each candidate's samples, without the warm-up run.
func (b *Bench) MeasureMedians(candidates ...Candidate) ([]time.Duration, error) {
	samples, err := b.MeasureSamples(candidates...)
	medians := make([]time.Duration, len(samples))
	for i, times := range samples {
		medians[i] = Median(times[1:])
	}
	return medians, err
}

// Median returns the median of times, or the upper median if their count is even.
func Median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// Compare prints one row: both medians, and the ratio of baseline to ours.
func (b *Bench) Compare(work string, ours, baseline Candidate) error {
	times, err := b.MeasureMedians(ours, baseline)
	if err != nil {
		return fmt.Errorf("%s: %w", work, err)
	}
	b.PrintRow(work, FormatMilliseconds(times[0]), FormatMilliseconds(times[1]), fmt.Sprintf("%.2fx", float64(times[1])/float64(times[0])))
	return nil
}

// PrintTableHeader starts a markdown table.
func (b *Bench) PrintTableHeader(columns ...string) {
	fmt.Fprintln(b.Out)
	b.PrintRow(columns...)
	b.PrintRow(slices.Repeat([]string{"---"}, len(columns))...)
}

// PrintRow prints one row of the table.
func (b *Bench) PrintRow(cells ...string) { fmt.Fprintf(b.Out, "| %s |\n", strings.Join(cells, " | ")) }

// FormatMilliseconds formats a time for a table.
func FormatMilliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// FormatPeakMemory returns the peak resident set size of a running process, or "" on a system other than Linux.
func FormatPeakMemory(processID int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", processID))
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	if _, err := fmt.Sscan(value, &kilobytes); err != nil {
		return ""
	}
	return fmt.Sprintf("%.0f MB", kilobytes/1024)
}

// MeasurePeakMegabytes runs a program, which may exit 0 or 1, and returns its peak
// resident set size. It uses GNU time, because a direct child would report this
// process's peak if that is larger.
func (b *Bench) MeasurePeakMegabytes(dir, program string, args ...string) (float64, error) {
	report := filepath.Join(b.Dir, "peak")
	if err := Run(b.Command(dir, "time", append([]string{"-q", "-f", "%M", "-o", report, program}, args...)...), 1); err != nil {
		return 0, err
	}
	text, err := os.ReadFile(report)
	if err != nil {
		return 0, err
	}
	var kilobytes float64
	_, err = fmt.Sscan(string(text), &kilobytes)
	return kilobytes / 1024, err
}
