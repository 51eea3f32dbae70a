// Command bench measures the tools as whole processes against their baselines,
// and prints the tables of docs/performance.md.
//
//	go run ./internal/bench [-corpus DIR] [-runs N] [-quick] [-cpu] [-seed N] [-rows NAME,...] [-works REGEXP]
//		[-tools DIR] [-previous-bus PROGRAM] [SUITE...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gitnova/internal/bench/harness"
)

func main() {
	b := harness.Bench{Context: context.Background(), Out: os.Stdout, Works: regexp.MustCompile("")}
	flag.StringVar(&b.Corpus, "corpus", "", "a directory of markdown, for the suites that read prose")
	flag.IntVar(&b.Runs, "runs", 15, "timed runs of each candidate")
	flag.BoolVar(&b.Quick, "quick", false, "skip the largest inputs")
	flag.BoolVar(&b.UsesCPUTime, "cpu", false, "measure CPU time instead of wall time, for a loaded machine (Linux only)")
	flag.Uint64Var(&harness.Seed, "seed", 0, "the seed of the generated inputs")
	flag.TextVar(b.Works, "works", b.Works, "a `regexp` that selects the requests of bus-survey and bus-extremes")
	toolDirectory := flag.String("tools", "", "the absolute `path` of a directory of built tools, to measure instead of this source")
	flag.Func("rows", "the comma-separated `names` of the project suite's rows, or of the shapes of bus-survey and bus-extremes", func(names string) error {
		b.Rows = strings.Split(names, ",")
		return nil
	})
	flag.StringVar(&b.PreviousBus, "previous-bus", "", "the absolute `path` of an earlier release's git-nova-bus, as the baseline of the project suite's row \"large\"")
	flag.Parse()
	if err := run(b, *toolDirectory, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(b harness.Bench, toolDirectory string, names []string) error {
	all := slices.Sorted(maps.Keys(suites))
	if len(names) == 0 {
		names = all
	}
	scratch, err := os.MkdirTemp("", "nova-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if toolDirectory == "" {
		toolDirectory = filepath.Join(scratch, "bin")
		err = buildTools(&b, toolDirectory)
	}
	if err := errors.Join(err, setEnvironment(toolDirectory)); err != nil {
		return err
	}
	for _, name := range names {
		suite, known := suites[name]
		if !known {
			return fmt.Errorf("unknown suite %q; expected one of %v", name, all)
		}
		if b.Dir, err = os.MkdirTemp(scratch, name); err != nil {
			return err
		}
		fmt.Fprintf(b.Out, "\n## %s\n", name)
		if err := errors.Join(suite(&b), os.RemoveAll(b.Dir)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// buildTools builds the tools as a release does.
func buildTools(b *harness.Bench, bin string) error {
	build := b.Command("", "go", "build", "-ldflags=-s -w", "-o", bin+string(filepath.Separator), "gitnova/cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	return harness.Run(build)
}

// setEnvironment puts bin first on PATH, and disables the user's git config.
func setEnvironment(bin string) error {
	return errors.Join(
		os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")),
		os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull),
		os.Setenv("GIT_CONFIG_NOSYSTEM", "1"),
	)
}
