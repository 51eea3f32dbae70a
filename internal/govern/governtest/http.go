package governtest

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

// SendRequest sends a GET, or a POST if body is not empty. headers alternates names and values.
func SendRequest(t *testing.T, url, body string, headers ...string) (status int, reply string, header http.Header) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request := scripttest.Must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(scripttest.Must(io.ReadAll(response.Body))), response.Header
}

// AssertResponse sends a request, checks the status and a substring of the
// response body, and returns that body.
func AssertResponse(t *testing.T, status int, text, url, body string, headers ...string) string {
	t.Helper()
	actual, reply, _ := SendRequest(t, url, body, headers...)
	if actual != status || !strings.Contains(reply, text) {
		t.Errorf("%s %.80s %q: response %d %.300s, expected %d with %q", url, body, headers, actual, reply, status, text)
	}
	return reply
}

// AssertChat sends prompt to the proxy at baseURL, and checks the response like AssertResponse.
func AssertChat(t *testing.T, status int, text, baseURL, prompt string) {
	t.Helper()
	AssertResponse(t, status, text, baseURL+"/chat/completions", fmt.Sprintf(`{"messages":[{"role":"user","content":%q}]}`, prompt))
}
