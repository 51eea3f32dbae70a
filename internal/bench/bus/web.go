package bus

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/bench/harness"
)

// Web measures each view of git nova-web on a large bus, beside the inbox of a one-note bus.
func Web(b *harness.Bench) error {
	noteCount := 100_000
	if b.Quick {
		noteCount = 10_000
	}
	small, large := b.Path("small.git"), b.Path("large.git")
	if err := errors.Join(Generate(b, small, Shape{Notes: 1, Lanes: 2}), Generate(b, large, Shape{Notes: noteCount, Lanes: 8, Commits: 50})); err != nil {
		return err
	}
	baseline, baselineErr := Clone(b, small, "small", 1)
	checkout, err := Clone(b, large, "large", 1)
	if err := errors.Join(baselineErr, err); err != nil {
		return err
	}
	bus, err := gitbus.Open(checkout.Dir)
	if err != nil {
		return err
	}
	latest, err := bus.ListNotes(b.Context, gitbus.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	server, err := StartWebServer(checkout)
	if err != nil {
		return err
	}
	defer server.Stop()
	serverIDs := []int{server.ProcessID}

	b.PrintTableHeader(fmt.Sprintf("View, %d notes", noteCount), "Repeated", "After a new note", "One-note inbox")
	for _, view := range []string{"overview", "inbox", "threads", "thread?note=" + latest.Items[0].ID, "search?q=shard"} {
		request := func() error { return server.RequestView(view) }
		times, err := b.MeasureMedians(harness.Candidate{Run: request, ServerIDs: serverIDs}, harness.Candidate{Prepare: checkout.Send, Run: request, ServerIDs: serverIDs},
			b.NewProcessCandidate(baseline.Dir, "git-nova-bus", "inbox"))
		if err != nil {
			return err
		}
		name, _, _ := strings.Cut(view, "?")
		b.PrintRow(name, harness.FormatMilliseconds(times[0]), harness.FormatMilliseconds(times[1]), harness.FormatMilliseconds(times[2]))
	}
	fmt.Fprintf(b.Out, "\nPeak memory: %s\n", harness.FormatPeakMemory(server.ProcessID))
	return nil
}

// A WebServer is a running git-nova-web.
type WebServer struct {
	ProcessID     int
	checkout      Checkout
	command       *exec.Cmd
	origin, token string
}

// StartWebServer serves checkout on a free loopback port.
func StartWebServer(checkout Checkout) (*WebServer, error) {
	command := checkout.Bench.Command(checkout.Dir, "git-nova-web", "--listen", "127.0.0.1:0")
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	} else if err := command.Start(); err != nil {
		return nil, err
	}
	server := &WebServer{ProcessID: command.Process.Pid, checkout: checkout, command: command}
	line, _ := bufio.NewReader(output).ReadString('\n')
	if server.origin, server.token, _ = strings.Cut(regexp.MustCompile(`http://\S+`).FindString(line), "/#token="); server.token == "" {
		server.Stop()
		return nil, fmt.Errorf("git-nova-web printed %q; expected its URL", line)
	}
	return server, nil
}

// Stop kills the server.
func (s *WebServer) Stop() { _, _ = s.command.Process.Kill(), s.command.Wait() }

// RequestView requests one view, such as "search?q=shard", and discards the page.
func (s *WebServer) RequestView(view string) error {
	url := s.origin + "/view/" + view
	request, err := http.NewRequestWithContext(s.checkout.Bench.Context, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
