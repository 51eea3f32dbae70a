package goldentest

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// volatileValues are replaced in order. A replacement can refer to its pattern's groups.
var volatileValues = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z`), "<rfc3339>"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT\d{4}Z`), "<filename-time>"},
	{regexp.MustCompile(`\w{3} \w{3} +\d+ [\d:]{8} UTC \d{4}`), "<unix-date>"},
	{regexp.MustCompile(`(_at":)\d{10}\b`), "$1<unix-time>"},
	{regexp.MustCompile(`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`), "<uuid>"},
	{regexp.MustCompile(`#token=[A-Z2-7]{26}`), "#token=<token>"},
	{regexp.MustCompile(`RECORD_[0-9A-F]{64}`), "RECORD_<hex64>"},
	{regexp.MustCompile(`(git-nova-[a-z-]+ |"version":")(?:devel|v\d+\.\d+\.\d+[\w.+-]*)`), "$1<version>"},
	{regexp.MustCompile(`\b[0-9a-f]{128}\b`), "<hex128>"},
	{regexp.MustCompile(`\b[0-9a-f]{64}\b`), "<hex64>"},
	{regexp.MustCompile(`\b[0-9a-f]{40}\b`), "<hex40>"},
	{regexp.MustCompile(`\b[0-9a-f]{32}\b`), "<hex32>"},
	{regexp.MustCompile(`\b[0-9a-f]{16}\b`), "<hex16>"},
	{regexp.MustCompile(`\b[0-9a-f]{12}\b`), "<hex12>"},
	{regexp.MustCompile(`\b((?:build|duration|after)(?:=|":"))(?:[\d.]+(?:ns|µs|ms|s|m))+`), "$1<duration>"},
	{regexp.MustCompile(`127\.0\.0\.1:\d+`), "127.0.0.1:<port>"},
}

// newNormalizer returns a function that replaces volatile values with placeholders,
// except values that occur in input.
func newNormalizer(t *testing.T, workDirectory, input string) func(string) string {
	t.Helper()
	binary, err := exec.LookPath("git-nova-bus")
	if err != nil {
		t.Fatal(err)
	}
	literals := strings.NewReplacer(
		workDirectory, "<work>",
		filepath.Dir(binary), "<bin>",
		runtime.GOOS+"/"+runtime.GOARCH, "<platform>",
		runtime.Version(), "<go-version>")
	return func(output string) string {
		output = literals.Replace(output)
		for _, volatile := range volatileValues {
			output = volatile.pattern.ReplaceAllStringFunc(output, func(value string) string {
				if strings.Contains(input, value) {
					return value
				}
				return volatile.pattern.ReplaceAllString(value, volatile.replacement)
			})
		}
		return output
	}
}
