package busweb_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/busweb"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-bus", "nova-fuse", "nova-web") }

func TestHelpExamples(t *testing.T) {
	scripttest.RunHelpExamples(t, "nova-web", "git init -q && git nova-bus init --project")
}

// A fixture is a server on a project bus of Ada, Bo and Cy.
type fixture struct {
	t                        *testing.T
	directory, origin, token string
	bus                      *gitbus.Bus
	server                   *busweb.Server
}

func newFixture(t *testing.T, as string) *fixture {
	t.Parallel()
	f := &fixture{t: t, directory: filepath.Join(t.TempDir(), "project")}
	scripttest.MustShell(t, filepath.Dir(f.directory), "git init -q project && cd project && git nova-bus init --project && git nova-bus roster add Ada Bo Cy")
	f.bus = scripttest.Must(gitbus.Resolve(f.directory))
	f.server = busweb.NewServer(f.bus, as)
	server := httptest.NewServer(f.server)
	t.Cleanup(server.Close)
	f.origin, f.token, _ = strings.Cut(f.server.FormatURL(server.Listener), "/#token=")
	return f
}

func (f *fixture) runShell(script string) string {
	return scripttest.MustShell(f.t, f.directory, script)
}

func (f *fixture) sendNote(from, to, subject string, options gitbus.SendOptions) string {
	options.As = from
	draft := gitbus.Draft{Header: gitbus.Header{To: to, Subject: subject}, Body: "What is the **state** of " + subject + "?"}
	return scripttest.Must(f.bus.Send(f.t.Context(), draft, options)).ID
}

// sendRequest posts body, or sends a GET if it is empty.
func (f *fixture) sendRequest(path, body string) (status int, header http.Header, text string) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request := scripttest.Must(http.NewRequestWithContext(f.t.Context(), method, f.origin+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+f.token)
	response, err := http.DefaultClient.Do(request)
	scripttest.RequireNoError(f.t, err)
	defer response.Body.Close()
	return response.StatusCode, response.Header, string(scripttest.Must(io.ReadAll(response.Body)))
}

var tagPattern = regexp.MustCompile(`<[^>]*>`)

// assertText checks the status, and the text without tags. A fragment that starts with "!" must be absent.
func (f *fixture) assertText(path, body string, expectedStatus int, fragments ...string) {
	f.t.Helper()
	status, _, page := f.sendRequest(path, body)
	text := html.UnescapeString(strings.Join(strings.Fields(tagPattern.ReplaceAllString(page, "")), " "))
	if status != expectedStatus {
		f.t.Errorf("%s: status %d, expected %d: %s", path, status, expectedStatus, text)
	}
	for _, fragment := range fragments {
		if fragment, isAbsent := strings.CutPrefix(fragment, "!"); strings.Contains(text, fragment) == isAbsent {
			f.t.Errorf("%s: expected the presence of %q to be %t in: %s", path, fragment, !isAbsent, text)
		}
	}
}

func (f *fixture) waitForState(fragment string) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, _, state := f.sendRequest("/api/state", ""); strings.Contains(state, fragment) {
			return
		} else if time.Now().After(deadline) {
			f.t.Fatalf("timed out waiting for %s in %s", fragment, state)
		}
	}
}

func TestViewsShowTheBusAndWriteNothing(t *testing.T) {
	f := newFixture(t, "Ada")
	f.assertText("/view/overview", "", 200, "Nobody is waiting", "No path is reserved", "0 notes in 24 hours")
	f.assertText("/view/threads", "", 200, "No threads yet")
	id := f.sendNote("Bo", "Ada, Cy", "<i>deploy</i>", gitbus.SendOptions{Urgent: true})
	f.sendNote("Cy", "Bo", "rollback", gitbus.SendOptions{ReplyTo: id})
	withdrawn := f.sendNote("Cy", "Ada", "mistake", gitbus.SendOptions{})
	tip := f.runShell("git nova-bus retract --as Cy " + withdrawn + " >&2; git -C " + f.bus.Dir() + " rev-parse HEAD")

	f.assertText("/view/overview", "", 200, "urgent <i>deploy</i>Bo → Ada", "Bo waits for Ada1 note", "Cy waits for Bo", "!Bo waits for Cy", "!Cy waits for Ada", "3 notes in 24 hours")
	f.assertText("/view/threads", "", 200, "2 threads", "retracted mistake")
	f.assertText("/view/threads?participant=Bo", "", 200, "1 thread", "!mistake")
	f.assertText("/view/thread?note="+id, "", 200, "2 notes", "the state of rollback", "Ada: delivered", "Cy: answered", "Close")
	f.assertText("/view/inbox?participant=Bo", "", 200, "1 open note", "rollback")
	f.assertText("/view/search?q=state&from=Cy&since=1h", "", 200, "rollback", "!deploy")
	f.assertText("/view/search?q=absent", "", 200, "No note matches")
	f.assertText("/view/search?since=soon", "", 400, "soon")
	f.assertText("/view/inbox?page=0", "", 400, "page number")
	f.assertText("/view/threads?participant=Nobody", "", 400, "Nobody")
	if actual := f.runShell("git -C " + f.bus.Dir() + " rev-parse HEAD"); !strings.HasSuffix(tip, actual) {
		t.Errorf("reading moved the branch from %s to %s", tip, actual)
	}
}

func TestListsArePaged(t *testing.T) {
	f := newFixture(t, "Ada")
	for i := range gitbus.DefaultPageSize + 1 {
		f.sendNote("Bo", "Ada", fmt.Sprint("job ", i), gitbus.SendOptions{})
	}
	for _, path := range []string{"/view/threads", "/view/inbox", "/view/search", "/view/search?q=job"} {
		_, _, first := f.sendRequest(path, "")
		next := regexp.MustCompile(`rel="next" href="#([^"]*)"`).FindStringSubmatch(first)
		if next == nil {
			t.Fatalf("%s has no link to the next page", path)
		}
		_, _, second := f.sendRequest("/view"+html.UnescapeString(next[1]), "")
		if a, b := strings.Count(first, `class="row"`), strings.Count(second, `class="row"`); a != gitbus.DefaultPageSize || b != 1 {
			t.Errorf("%s has pages of %d and %d rows", path, a, b)
		}
	}
}

func TestActionsRunOnce(t *testing.T) {
	f := newFixture(t, "Ada")
	var requests sync.WaitGroup
	for range 4 {
		requests.Go(func() {
			f.assertText("/api/send", `{"key":"1","to":"Bo","subject":"plan","body":"Ready?"}`, 200, "Sent.")
		})
	}
	requests.Wait()
	f.assertText("/view/threads", "", 200, "1 thread")
	f.assertText("/api/send", `{"key":"1","to":"Bo","subject":"plan","body":"Ready now?"}`, 200, "Sent.")
	f.assertText("/api/send", `{"key":"2","to":"Nobody","subject":"plan","body":"Ready?"}`, 422, "Nobody")
	f.assertText("/api/send", `{"to":"Bo"}`, 400, "key")
	f.assertText("/view/threads", "", 200, "2 threads")

	id := f.sendNote("Bo", "Ada", "review", gitbus.SendOptions{})
	f.assertText("/api/close", `{"key":"3","note":"`+id+`"}`, 200, "Closed.")
	f.assertText("/view/thread?note="+id, "", 200, "1 note", "Ada: closed", "!Close")

	// A repeated request must not release a later reservation of the same path.
	const reserve, release = "git nova-bus reserve --as Bo 'src/**' --reason refactor", `{"key":"4","holder":"Bo","pattern":"src/**"}`
	f.runShell(reserve)
	f.assertText("/api/release", release, 200, "Released src/**")
	f.assertText("/view/overview", "", 200, "No path is reserved")
	f.runShell(reserve)
	f.assertText("/api/release", release, 200, "Released src/**")
	f.assertText("/view/overview", "", 200, "src/**Bo: refactor")
}

func TestAccessWithoutIdentityOrToken(t *testing.T) {
	f := newFixture(t, "")
	f.assertText("/view/compose", "", 200, "git nova-bus join --as NAME")
	f.assertText("/api/send", `{"key":"1","to":"Bo","subject":"plan","body":"Ready?"}`, 403, "read-only")
	f.token = "wrong"
	f.assertText("/view/threads", "", 401, "!Ada")
}

func TestAttachmentIsOnlyDownloaded(t *testing.T) {
	f := newFixture(t, "")
	const content = "<script>f()</script>"
	id := f.sendNote("Bo", "Ada", "report", gitbus.SendOptions{Attachments: []gitbus.Attachment{{Name: "a.html", Content: []byte(content)}}})
	_, header, body := f.sendRequest("/api/attachment?name=a.html&note="+id, "")
	if body != content || header.Get("Content-Type") != "application/octet-stream" || header.Get("Content-Disposition") != "attachment; filename=a.html" {
		t.Errorf("unexpected response: %v %q", header, body)
	}
}

func TestQuarantineAppliesToCachedViews(t *testing.T) {
	f := newFixture(t, "")
	f.runShell("git nova-fuse quarantine --box ../box.json bus:Cy untrusted && git nova-bus join --as Ada --box ../box.json")
	id := f.sendNote("Bo", "Ada", "payload", gitbus.SendOptions{Urgent: true})
	paths := []string{"/view/overview", "/view/inbox", "/view/threads", "/view/search", "/view/thread?note=" + id}
	for _, path := range paths {
		f.assertText(path, "", 200, "payload")
	}
	f.runShell("git nova-fuse quarantine --box ../box.json bus:Bo untrusted")
	for _, path := range paths {
		f.assertText(path, "", 200, "!payload")
	}
}

func TestUnreachableRemote(t *testing.T) {
	f := newFixture(t, "Ada")
	f.runShell("git init -q --bare --object-format=sha1 ../remote.git && git remote add origin ../remote.git && git nova-bus join --as Ada --remote origin && mv ../remote.git ../offline.git")
	var poller sync.WaitGroup
	poller.Go(func() { f.server.PollRemote(t.Context()) })
	t.Cleanup(poller.Wait)
	f.waitForState(`"remote_error":"`)
	f.assertText("/api/send", `{"key":"1","to":"Bo","subject":"plan","body":"Ready?"}`, 200, "not published")
	f.assertText("/view/overview", "", 200, "The remote lacks 1 local commit")
	f.runShell("mv ../offline.git ../remote.git")
	f.assertText("/api/sync", `{"key":"2"}`, 200, "Published.")
	f.assertText("/view/overview", "", 200, "Everything is published")
	f.waitForState(`"remote_error":null`)
}

func TestSendValidatesAttachments(t *testing.T) {
	f := newFixture(t, "Ada")
	const request = `{"key":"1","to":"Bo","subject":"data","body":"Attached.","attachments":[{"name":"NAME","content":"AP8="}]}`
	f.assertText("/api/send", strings.Replace(request, "NAME", "../a.bin", 1), 422, "a.bin")
	f.assertText("/api/send", strings.Replace(request, "NAME", "a.bin", 1), 200, "Sent.")
}
