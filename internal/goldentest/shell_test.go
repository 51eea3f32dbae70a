package goldentest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

const shellTimeout = 2 * time.Minute

// shellPrelude reads $output, the path prefix of the current command's output files.
const shellPrelude = `umask 022
capture_startup() {
	"$@" &
	poll_count=0
	until [ -s "$output.stdout" ] || [ -s "$output.stderr" ] || [ $((poll_count += 1)) -gt 3000 ]; do sleep 0.01; done
	kill $! 2>/dev/null
	wait $!
}
`

// result is the normalized outcome of one recorded command.
type result struct{ stdout, stderr, exitCode string }

// runCommands runs a transcript's input lines and returns the results by line index.
func runCommands(t *testing.T, lines []string) map[int]result {
	t.Helper()
	workDirectory, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	outputDirectory := t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), shellTimeout)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-c", buildScript(lines))
	shell.Dir, shell.WaitDelay = workDirectory, time.Second
	shell.Env = append(filterEnvironment(),
		"HOME="+filepath.Join(workDirectory, "home"),
		"OUTPUT_DIRECTORY="+outputDirectory,
		"TESTDATA="+filepath.Join(scripttest.Root(), "testdata"),
		"MODEL_URL="+startModelServer(t))
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("shell failed: %v\n%s", err, output)
	}

	normalize := newNormalizer(t, workDirectory, strings.Join(lines, "\n"))
	results := map[int]result{}
	for i, line := range lines {
		if strings.HasPrefix(line, recordedPrefix) {
			prefix := filepath.Join(outputDirectory, strconv.Itoa(i))
			results[i] = result{
				stdout:   normalize(readFile(t, prefix+".stdout")),
				stderr:   normalize(readFile(t, prefix+".stderr")),
				exitCode: readFile(t, prefix+".exit"),
			}
		}
	}
	return results
}

func buildScript(lines []string) string {
	var script strings.Builder
	script.WriteString(shellPrelude)
	for i, line := range lines {
		fmt.Fprintf(&script, "output=$OUTPUT_DIRECTORY/%d\n", i)
		if command, ok := strings.CutPrefix(line, setupPrefix); ok {
			quoted := "'" + strings.ReplaceAll(command, "'", `'\''`) + "'"
			fmt.Fprintf(&script, `{ %s; } >"$output" 2>&1 || { printf 'setup command failed: %%s\n' %s; cat "$output"; exit 1; }`+"\n", command, quoted)
		} else if command, ok := strings.CutPrefix(line, recordedPrefix); ok {
			fmt.Fprintf(&script, `{ %s; } >"$output.stdout" 2>"$output.stderr"; printf %%s $? >"$output.exit"`+"\n", command)
		}
	}
	return script.String()
}

// filterEnvironment keeps only what scripttest.Main sets, because the tools read
// defaults from variables such as USER and NOVA_ICK_LOG.
func filterEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !strings.HasPrefix(name, "GIT_") && !slices.Contains([]string{"PATH", "TZ", "GORACE"}, name)
	})
}

// startModelServer returns the base URL of a server with one constant chat completion.
func startModelServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id":"c1","object":"chat.completion","model":"mock","choices":[{"index":0,"message":{"role":"assistant","content":"A pear."},"finish_reason":"stop"}]}`)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}
