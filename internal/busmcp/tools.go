package busmcp

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitnova/gitbus"
)

const joinToolName = "join_bus"

func (s *server) addTools(sdkServer *mcp.Server) {
	// A bus is a closed set of participants, and its history keeps everything that a tool changes.
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	additive := &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	idempotent := &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)}

	s.addTool(sdkServer, &mcp.Tool{Name: joinToolName, Annotations: idempotent,
		Description: "Set your name on the bus. Needed once per worktree."}, "JOIN", s.joinBus)
	s.addTool(sdkServer, &mcp.Tool{Name: "send_note", Annotations: additive,
		Description: "Send a note, or answer one with reply_to. After an error, repeat the call: it never sends two."}, "SEND", sendNote)
	s.addTool(sdkServer, &mcp.Tool{Name: "read_inbox", Annotations: additive,
		Description: "List your new notes with their bodies, and mark them as seen."}, "INBOX", s.readInbox)
	s.addTool(sdkServer, &mcp.Tool{Name: "show_thread", Annotations: readOnly,
		Description: "Show a note in full with its thread, oldest first."}, "SHOW", showThread)
	s.addTool(sdkServer, &mcp.Tool{Name: "close_notes", Annotations: idempotent,
		Description: "Remove notes from your open list without a reply."}, "CLOSE", closeNotes)
	s.addTool(sdkServer, &mcp.Tool{Name: "search_notes", Annotations: readOnly,
		Description: "Search all notes, best match first."}, "SEARCH", searchNotes)
	s.addTool(sdkServer, &mcp.Tool{Name: "get_status", Annotations: readOnly,
		Description: "Show your name (as=), the participants with their open note counts, and all reservations."}, "STATUS", getStatus)
	s.addTool(sdkServer, &mcp.Tool{Name: "reserve_paths", Annotations: idempotent,
		Description: "Reserve files before editing them, or renew a reservation. Grants all patterns or none; a conflict names the holder."}, "RESERVE", reservePaths)
	s.addTool(sdkServer, &mcp.Tool{Name: "release_paths", Annotations: idempotent,
		Description: "End your reservations."}, "RELEASE", releasePaths)
}

// convertSeconds saturates, so that gitbus rejects a huge count instead of an overflowed one.
func convertSeconds(count uint) time.Duration {
	return time.Duration(min(count, math.MaxInt32)) * time.Second
}

func convertOffset(offset uint) int { return int(min(offset, math.MaxInt32)) }

type joinArguments struct {
	Name string `json:"name" jsonschema:"a short name that no other worktree uses"`
}

func (s *server) joinBus(ctx context.Context, call *toolCall, arguments joinArguments) error {
	return call.EmitJoin(gitbus.Join(ctx, s.options.BusDirectory, gitbus.JoinOptions{As: arguments.Name}))
}

type sendArguments struct {
	To      []string `json:"to,omitempty" jsonschema:"participant or group names; required without reply_to"`
	Subject string   `json:"subject,omitempty" jsonschema:"one line; required without reply_to"`
	Body    string   `json:"body"`
	ReplyTo string   `json:"reply_to,omitempty" jsonschema:"id of the note to answer, which closes it"`
	Urgent  bool     `json:"urgent,omitempty" jsonschema:"list it first"`
	FYI     bool     `json:"fyi,omitempty" jsonschema:"it needs no answer"`
}

func sendNote(ctx context.Context, call *toolCall, arguments sendArguments) error {
	draft := gitbus.Draft{Header: gitbus.Header{To: strings.Join(arguments.To, "; "), Subject: arguments.Subject}, Body: arguments.Body}
	sent, err := call.bus.Send(ctx, draft, gitbus.SendOptions{
		ReplyTo: arguments.ReplyTo, Urgent: arguments.Urgent, FYI: arguments.FYI,
		// A cancelled send is not reported, so repeating it resumes the same note.
		Announce: func(sent gitbus.Sent) error { return errors.Join(ctx.Err(), call.AnnounceSent(sent)) },
	})
	return call.EmitSendError("(note)", sent, err)
}

type showArguments struct {
	ID     string `json:"id" jsonschema:"a note's id, or a unique prefix of its hex part"`
	Single bool   `json:"single,omitempty" jsonschema:"omit the rest of the thread"`
	Offset uint   `json:"offset,omitempty" jsonschema:"from a MORE line"`
}

func showThread(ctx context.Context, call *toolCall, arguments showArguments) error {
	result, err := call.bus.Show(ctx, arguments.ID, gitbus.ShowOptions{Thread: !arguments.Single})
	if err == nil {
		call.output.isUntrusted, call.output.offset = true, new(convertOffset(arguments.Offset))
	}
	return call.EmitShow(result, err)
}

type closeArguments struct {
	IDs []string `json:"ids"`
}

func closeNotes(ctx context.Context, call *toolCall, arguments closeArguments) error {
	return call.EmitClose(call.bus.CloseNotes(ctx, gitbus.CloseOptions{Notes: arguments.IDs}))
}

type searchArguments struct {
	Query  string `json:"query" jsonschema:"words; a quoted phrase is required, and -word is excluded"`
	Offset uint   `json:"offset,omitempty" jsonschema:"from a MORE line"`
}

func searchNotes(ctx context.Context, call *toolCall, arguments searchArguments) error {
	offset := convertOffset(arguments.Offset)
	result, err := call.bus.Search(ctx, arguments.Query, gitbus.SearchOptions{Offset: offset})
	for {
		if err := call.EmitSearch(result, err); err != nil {
			return err
		} else if len(result.Hits) <= 1 || call.output.fitsIn(maxPageBytes) {
			break
		}
		call.output.lines, result.Hits, result.HasMore = nil, result.Hits[:len(result.Hits)-1], true
	}
	if call.output.isUntrusted = len(result.Hits) > 0; result.HasMore {
		call.output.footer = formatNextPage(offset + len(result.Hits))
	}
	return nil
}

type statusArguments struct {
	Offset uint `json:"offset,omitempty" jsonschema:"from a MORE line"`
}

func getStatus(ctx context.Context, call *toolCall, arguments statusArguments) error {
	if err := call.EmitStatus(call.bus.GetStatus(ctx, "")); err != nil {
		return err
	}
	reservations, err := call.bus.Reservations(ctx, gitbus.ReservationQuery{})
	if err != nil {
		return err
	}
	call.output.isUntrusted, call.output.offset = len(reservations) > 0, new(convertOffset(arguments.Offset))
	return call.EmitReservations(reservations, nil)
}

type reserveArguments struct {
	Patterns   []string `json:"patterns" jsonschema:"paths or globs (*, ?, **) in the project, or task:NAME; a directory covers its contents"`
	TTLSeconds uint     `json:"ttl_seconds,omitempty" jsonschema:"default 3600"`
	Shared     bool     `json:"shared,omitempty" jsonschema:"allow other shared reservations"`
	Reason     string   `json:"reason,omitempty"`
}

func reservePaths(ctx context.Context, call *toolCall, arguments reserveArguments) error {
	reserved, err := call.bus.Reserve(ctx, gitbus.ReserveOptions{
		Patterns: arguments.Patterns, TTL: convertSeconds(arguments.TTLSeconds), IsShared: arguments.Shared, Reason: arguments.Reason,
	})
	if len(reserved.Conflicts) > 0 {
		call.output.isUntrusted, call.output.footer = true, "Nothing was reserved: "+remedies[gitbus.CodeReserved]+".\n"
	}
	return call.EmitReserve(reserved, err)
}

type releaseArguments struct {
	Patterns []string `json:"patterns,omitempty" jsonschema:"as given to reserve_paths; omit to release all"`
}

func releasePaths(ctx context.Context, call *toolCall, arguments releaseArguments) error {
	return call.EmitRelease(call.bus.Release(ctx, gitbus.ReleaseOptions{Patterns: arguments.Patterns, All: arguments.Patterns == nil}))
}
