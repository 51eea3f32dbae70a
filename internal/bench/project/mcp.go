package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/harness"
)

// compareMCPSend times one send_note, from the SDK's client to a running server on a
// local project bus, beside a send from a checkout to a remote on the same disk.
func (s *suite) compareMCPSend() (err error) {
	agents, projectErr := s.createProject("", 0, 2)
	_, clone, pairErr := s.createPair(100)
	if err := errors.Join(projectErr, pairErr); err != nil {
		return err
	}
	server, err := s.startMCPServer(agents[1])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.session.Close()) }()
	sendNote := func() error {
		return server.callTool(s.Context, "send_note", `{"to":["Line0"],"subject":"timing","body":"`+formatRandomBody()+`"}`)
	}
	work := "send_note over MCP on a local project bus, beside a send from a checkout"
	if clone.Program = s.PreviousBus; clone.Program != "" {
		work += " of the previous release"
	}
	return s.Compare(work, harness.Candidate{Run: sendNote, ServerIDs: []int{server.processID}}, harness.Candidate{Run: clone.Send})
}

// An mcpServer is a running git-nova-mcp and its client.
type mcpServer struct {
	session   *mcp.ClientSession
	processID int
}

func (s *suite) startMCPServer(agent bus.Checkout) (*mcpServer, error) {
	command := s.Command(agent.Dir, "git-nova-mcp")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(s.Context, &mcp.CommandTransport{Command: command}, nil)
	if err != nil {
		return nil, err
	}
	return &mcpServer{session: session, processID: command.Process.Pid}, nil
}

// callTool calls the tool name with arguments, which is a JSON object.
func (s *mcpServer) callTool(ctx context.Context, name, arguments string) error {
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err == nil && result.IsError {
		return fmt.Errorf("%s failed: %+v", name, result.Content[0])
	}
	return err
}
