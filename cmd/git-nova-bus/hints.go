package main

import (
	"cmp"
	"strconv"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/cli"
)

// remedies maps an error code to the flag or the command that resolves it.
var remedies = map[gitbus.Code]string{
	gitbus.CodeUnknownParticipant: "the names verb lists every spelling",
	gitbus.CodeAmbiguousID:        "give more digits",
	gitbus.CodeUnknownCommit:      "sync lists them",
	gitbus.CodeMissingSender:      "write one, or name the sender with --as",
	gitbus.CodeCredential:         "remove it, or pass --allow-secret to publish it in the permanent history of the bus",
	gitbus.CodeNoRepository:       "without one, a bus can only be read with --full",
	gitbus.CodeInvalidSettings:    "run join again, with --receipt-max-words",
	gitbus.CodeInvalidCursor:      "read once with inbox --full --advance, which replaces it",
	gitbus.CodeInvalidIndex:       "run check --full --rebuild-index and commit the result",
	gitbus.CodeEarlierCutoff:      "to do that, add --full",
	gitbus.CodeMissingScope:       "one of --full, --as and --since is required",
	gitbus.CodeSparse:             "check it with --rev HEAD or --staged, or run git sparse-checkout disable",
	gitbus.CodeNoBus:              "create one with init --project, or fetch a published one with join --remote",
	gitbus.CodeNotFetched:         "git nova-bus join --as NAME fetches it",
	gitbus.CodeNotKeeper:          "ask a keeper to run git nova-bus roster add NAME, or git nova-bus roster keeper EMAIL with your email",
	gitbus.CodeCodeRepository:     "use init --project for a bus beside the code, or --in-tree to commit one into this branch",
	gitbus.CodeNameInUse:          "choose another name, or add --force",
	gitbus.CodeAlreadyJoined:      "to replace it, add --force",
	gitbus.CodeReserved:           "leave those paths unchanged, ask the holder to release them, or use reserve --wait",
	gitbus.CodeNotHolder:          "to end their reservations and notify them, add --force",
	gitbus.CodeUnconfirmed:        "the remote may or may not have the change; run the same command again",
	gitbus.CodeNoUpstream:         "give --remote and --branch",
	gitbus.CodeUnpushed:           "once the remote accepts pushes, the same command, or sync, delivers it",
	gitbus.CodeNoRemoteBranch:     "if it was deleted by mistake, as by git push --mirror, run git nova-bus sync --republish; otherwise join again with the bus's branch",
	gitbus.CodeHistoryRewritten: "to drop the removed commits here too and keep unpushed notes, run git nova-bus sync --accept-rewrite; " +
		"only if they were removed by mistake, run git nova-bus sync --republish",
}

// A flagHinter is the busevent.Hinter of the command line.
type flagHinter struct{ call *cli.Call }

func (flagHinter) FormatField(field gitbus.Field) string {
	if field == gitbus.FieldConnectionTimeout {
		return "--git-timeout"
	}
	return "--" + strings.ReplaceAll(string(field), "_", "-")
}

func (flagHinter) FormatRemedy(code gitbus.Code) string { return remedies[code] }

func (h flagHinter) FormatRejectedRemedy(rejected gitbus.SetAside) string {
	remedy := h.call.FormatCommand("sync", "--retry", rejected.Name) + " retries it, and --drop deletes it"
	if rejected.NoteID != "" {
		remedy += "; " + h.call.FormatCommand("sync", "--draft", rejected.Name) + " prints its draft"
	}
	return remedy
}

// newCutoffHinter formats a command that also runs outside the checkout, so it names
// every value. An unknown value is an upper-case placeholder.
func (c *commonFlags) newCutoffHinter(call *cli.Call, bus *gitbus.Bus) busevent.CutoffHinter {
	return func(reader string) string {
		settings, _ := bus.Settings() // an invalid setting becomes a placeholder
		route := bus.Upstream(gitbus.Route{Remote: cmp.Or(c.route.Remote, settings.Remote), Branch: cmp.Or(c.route.Branch, settings.Branch)})
		args := []string{"inbox", "--bus", bus.Dir(), "--as", reader}
		if count := cmp.Or(c.receiptMaxWords, settings.ReceiptMaxWords); count > 0 {
			args = append(args, "--receipt-max-words", strconv.Itoa(count))
		}
		if args = append(args, "--full", "--legacy-now", "--advance"); !settings.IsLocal {
			args = append(args, "--remote", cmp.Or(route.Remote, "REMOTE"), "--branch", cmp.Or(route.Branch, "BRANCH"))
		}
		return call.FormatCommand(args...)
	}
}
