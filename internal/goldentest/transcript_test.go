package goldentest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	commentPrefix  = "#"
	setupPrefix    = "% "
	recordedPrefix = "$ "
	resultIndent   = "  "
)

// parseTranscript returns the input lines of the transcript at path, without the results.
func parseTranscript(t *testing.T, path string) []string {
	t.Helper()
	var lines []string
	for i, line := range strings.Split(strings.TrimSpace(readFile(t, path)), "\n") {
		switch {
		case strings.HasPrefix(line, resultIndent):
		case line == "", strings.HasPrefix(line, commentPrefix), strings.HasPrefix(line, setupPrefix), strings.HasPrefix(line, recordedPrefix):
			lines = append(lines, line)
		default:
			t.Fatalf("%s:%d: expected the prefix %q, %q or %q: %s", path, i+1, commentPrefix, setupPrefix, recordedPrefix, line)
		}
	}
	return lines
}

var toolPattern = regexp.MustCompile(` git-nova-[a-z-]+`)

func addJSONFlag(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if strings.HasPrefix(line, recordedPrefix) {
			lines[i] = toolPattern.ReplaceAllString(line, "$0 --json")
		}
	}
	return lines
}

// formatTranscript puts the results, which are keyed by line index, below their commands.
func formatTranscript(lines []string, textResults, jsonResults map[int]result) string {
	var transcript strings.Builder
	for i, line := range lines {
		fmt.Fprintln(&transcript, line)
		if !strings.HasPrefix(line, recordedPrefix) {
			continue
		}
		writeResult(&transcript, resultIndent, textResults[i])
		if jsonResults[i] == textResults[i] {
			fmt.Fprintln(&transcript, resultIndent+"json identical")
		} else {
			writeResult(&transcript, resultIndent+"json ", jsonResults[i])
		}
	}
	return transcript.String()
}

func writeResult(transcript *strings.Builder, prefix string, r result) {
	writeStream(transcript, prefix+"stdout", r.stdout)
	writeStream(transcript, prefix+"stderr", r.stderr)
	fmt.Fprintf(transcript, "%sexit %s\n", prefix, r.exitCode)
}

func writeStream(transcript *strings.Builder, label, output string) {
	for line := range strings.Lines(output) {
		switch {
		case line == "\n":
			fmt.Fprintf(transcript, "%s:\n", label)
		case strings.HasSuffix(line, "\n"):
			fmt.Fprintf(transcript, "%s: %s", label, line)
		default:
			fmt.Fprintf(transcript, "%s (no newline): %s\n", label, line)
		}
	}
}
