package govern

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"

	"gitnova/internal/bench/harness"
)

const (
	clients = 32
	request = `{"model":"m","messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Name a fruit."}],"temperature":0.2}`
	reply   = `{"id":"c","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,"message":{"role":"assistant","content":"A pear."},` +
		`"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":3,"total_tokens":12}}`
)

// A serviceGroup is the running services and their HTTP transport.
type serviceGroup struct {
	suite
	transport *http.Transport
	upstream  string
	stops     []func()
}

// start starts a service and returns the first field value of its startup line.
func (f *serviceGroup) start(words string) (string, error) {
	cmd := f.Command(f.Dir, program, strings.Fields(words)...)
	cmd.Stderr = os.Stderr
	output, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return "", err
	}
	f.stops = append(f.stops, func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, err := bufio.NewReader(output).ReadString('\n')
	_, rest, _ := strings.Cut(line, "=")
	value, _, _ := strings.Cut(rest, " ")
	return value, err
}

// startProxy starts a proxy on a new signed log, directly or through a signer service.
func (f *serviceGroup) startProxy(name string, entries int, viaSigner bool) (string, error) {
	flags, err := f.makeLog(name, entries, true)
	if flags += " --policy policy.json --sign-key key"; err == nil && viaSigner {
		_, err = f.start("serve --socket sock" + flags)
		flags = " --service sock"
	}
	if err != nil {
		return "", err
	}
	return f.start("proxy --provider external --listen 127.0.0.1:0 --model m --upstream " + f.upstream + flags)
}

func (f *serviceGroup) newLoadCandidate(address string, clients, calls int) harness.Candidate {
	client := http.Client{Transport: f.transport}
	return harness.Candidate{Run: func() error {
		return runParallel(clients, calls, func(int) error {
			response, err := client.Post(address+"/chat/completions", "application/json", strings.NewReader(request))
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
				return errors.New("the proxy answered " + response.Status)
			}
			return err
		})
	}}
}

func (s suite) timeProxy() error {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	}))
	f := &serviceGroup{suite: s, upstream: upstream.URL, transport: &http.Transport{MaxIdleConnsPerHost: 2 * clients}}
	reverse := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: upstream.Listener.Addr().String()})
	reverse.Transport = f.transport
	bare := httptest.NewServer(reverse)
	defer func() {
		for _, stop := range append(f.stops, bare.Close, upstream.Close) {
			stop()
		}
	}()
	short, shortErr := f.startProxy("short", 100, false)
	signed, signerErr := f.startProxy("signer", 100, true)
	if err := cmp.Or(shortErr, signerErr); err != nil {
		return err
	}
	if !s.Quick { // first, while the short log is still short
		long, err := f.startProxy("long", 100_000, false)
		if err == nil {
			err = s.compare("50 calls by one client: from 100,000 entries; from 100", "the same", f.newLoadCandidate(long, 1, 50), f.newLoadCandidate(short, 1, 50))
		}
		if err != nil {
			return err
		}
	}
	const calls = 2000
	times, err := s.MeasureMedians(f.newLoadCandidate(short, clients, calls), f.newLoadCandidate(signed, clients, calls), f.newLoadCandidate(bare.URL, clients, calls))
	if err != nil {
		return err
	}
	rate := func(i int) string { return fmt.Sprintf("%.0f calls/s", calls/times[i].Seconds()) }
	for i, work := range []string{"proxy", "proxy through the signer"} {
		s.PrintRow(work+", 32 clients, signed and anchored; a bare reverse proxy", rate(i), rate(2),
			fmt.Sprintf("%.2fx", float64(times[2])/float64(times[i])), []string{"0.5x", "0.35x"}[i])
	}
	return nil
}
