package busmcp

import (
	"cmp"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/event"
)

// argumentNames maps a field to the argument or the action that sets it.
var argumentNames = map[gitbus.Field]string{
	gitbus.FieldAs:             "your name (call join_bus to set it)",
	gitbus.FieldTTL:            "ttl_seconds",
	gitbus.FieldWaitTimeout:    "wait_seconds",
	gitbus.FieldNote:           "id",
	gitbus.FieldMax:            "the page size",
	busevent.FieldOpen:         "open=true",
	busevent.FieldCarryHistory: "--carry-history to git nova-bus inbox --advance",
}

// remedies maps an error code to the tool call or the command that resolves it.
var remedies = map[gitbus.Code]string{
	gitbus.CodeUnknownParticipant: "get_status lists the participants",
	gitbus.CodeAmbiguousID:        "give more digits",
	gitbus.CodeMissingSender:      "call join_bus first",
	gitbus.CodeCredential:         "remove it: the history of the bus is permanent",
	gitbus.CodeInvalidSettings:    "run git nova-bus join with --receipt-max-words",
	gitbus.CodeInvalidCursor:      "run git nova-bus inbox --full --advance, which replaces it",
	gitbus.CodeInvalidIndex:       "run git nova-bus check --full --rebuild-index and commit the result",
	gitbus.CodeNoBus:              "ask the user to run git nova-kit init --profile team, or git nova-bus join --remote for a published bus",
	gitbus.CodeNotFetched:         "call join_bus, which fetches it",
	gitbus.CodeNotKeeper:          "ask the user which name on the roster is yours, or to have a keeper run git nova-bus roster add",
	gitbus.CodeNoRemoteBranch:     "ask the user to run git nova-bus sync, which explains the choices",
	gitbus.CodeNameInUse:          "choose another name",
	gitbus.CodeAlreadyJoined:      "keep that name, or ask the user to run git nova-bus join --force",
	gitbus.CodeReserved:           "leave those paths unchanged, or ask the holder with send_note",
	gitbus.CodeUnconfirmed:        "the remote may or may not have the change; repeat the call",
	gitbus.CodeNoUpstream:         "run git nova-bus join with --remote and --branch",
	gitbus.CodeUnpushed:           "once the remote accepts pushes, the same call delivers it",
	gitbus.CodeHistoryRewritten:   "ask the user to run git nova-bus sync, which explains the choices",
}

// An argumentHinter is the busevent.Hinter of the MCP server.
type argumentHinter struct{}

func (argumentHinter) FormatField(field gitbus.Field) string {
	return cmp.Or(argumentNames[field], string(field))
}

func (argumentHinter) FormatRemedy(code gitbus.Code) string { return remedies[code] }

func (argumentHinter) FormatRejectedRemedy(rejected gitbus.SetAside) string {
	return event.FormatShellCommand("git", "nova-bus", "sync", "--retry", rejected.Name) + " retries it, and --drop deletes it"
}

func formatCutoffCommand(reader string) string {
	return event.FormatShellCommand("git", "nova-bus", "inbox", "--as", reader, "--full", "--legacy-now", "--advance")
}
