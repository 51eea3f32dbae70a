package main

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitnova/internal/scripttest"
)

const (
	legacyProtocol  = "2025-06-18"
	currentProtocol = "2026-07-28"
)

type arguments = map[string]any

// createProject returns the worktrees of Ada and Bo, who share a local project bus.
func createProject(t *testing.T) (adaDirectory, boDirectory string) {
	t.Helper()
	root := t.TempDir()
	scripttest.MustShell(t, root, `git init -q ada; cd ada; git config gc.autoDetach false; git commit -q --allow-empty -m Start; git worktree add -q ../bo
		git nova-bus init --project Ada Bo; git nova-bus join --as Ada; git -C ../bo nova-bus join --as Bo`)
	return filepath.Join(root, "ada"), filepath.Join(root, "bo")
}

// A client is the SDK's client of one server process.
type client struct {
	*mcp.ClientSession
	t        *testing.T
	process  *exec.Cmd
	progress chan *mcp.ProgressNotificationParams
}

func startClient(t *testing.T, directory, protocolVersion string) *client {
	t.Helper()
	c := &client{t: t, process: exec.Command("git-nova-mcp"), progress: make(chan *mcp.ProgressNotificationParams, 100)}
	c.process.Dir = directory
	sdkClient := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) { c.progress <- request.Params },
	})
	var err error
	c.ClientSession, err = sdkClient.Connect(t.Context(), &mcp.CommandTransport{Command: c.process}, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	scripttest.RequireNoError(t, err)
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Errorf("the server did not exit 0 at the end of its input: %v", err)
		}
	})
	return c
}

// callTool may run on any goroutine. It checks the size of every result.
func (c *client) callTool(name string, input arguments) (text string, isError bool) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: input})
	if err != nil {
		c.t.Errorf("%s: %v", name, err)
		return "", true
	}
	if size := len(scripttest.Must(json.Marshal(result))); size >= 10_000 || result.StructuredContent != nil {
		c.t.Errorf("%s: expected a text result under 10000 bytes, got %d bytes", name, size)
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func (c *client) assertResult(name string, input arguments, expectsError bool, pattern string) string {
	c.t.Helper()
	text, isError := c.callTool(name, input)
	if isError != expectsError || !regexp.MustCompile(pattern).MatchString(text) {
		c.t.Errorf("%s: expected isError=%t and %q, got isError=%t:\n%s", name, expectsError, pattern, isError, text)
	}
	return text
}

func (c *client) assertSuccess(name string, input arguments, pattern string) string {
	c.t.Helper()
	return c.assertResult(name, input, false, pattern)
}

func (c *client) assertError(name string, input arguments, pattern string) {
	c.t.Helper()
	c.assertResult(name, input, true, pattern)
}

func (c *client) sendNote(recipient, subject, body string) (id string) {
	c.t.Helper()
	return strings.Join(findIDs(c.assertSuccess("send_note", arguments{"to": []string{recipient}, "subject": subject, "body": body}, "SEND OK")), "")
}

var (
	idPattern     = regexp.MustCompile(`(?m)^(?:SEND OK|INBOX NOTE|SEARCH HIT) id=([\w-]+)`)
	offsetPattern = regexp.MustCompile(`(?m)^MORE offset=(\d+)`)
)

func findIDs(text string) (ids []string) {
	for _, match := range idPattern.FindAllStringSubmatch(text, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

// readPages follows the MORE lines of a tool, and returns the concatenated pages.
func (c *client) readPages(name string, input arguments) string {
	c.t.Helper()
	var pages strings.Builder
	for {
		text := c.assertSuccess(name, input, "")
		pages.WriteString(text)
		match := offsetPattern.FindStringSubmatch(text)
		if match == nil {
			return pages.String()
		}
		input["offset"] = scripttest.Must(strconv.Atoi(match[1]))
	}
}
