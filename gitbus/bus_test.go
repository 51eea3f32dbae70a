package gitbus_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

// openNewBus creates a remote with the senders Ada and Bo and the reader Dana, and
// opens a clone that no participant has joined.
func openNewBus(t *testing.T) *gitbus.Bus {
	t.Helper()
	dir := t.TempDir()
	scripttest.MustShell(t, dir, "git init -q --bare bus.git; git clone -q bus.git ada 2>&1; git -C ada nova-bus init Ada Bo --reader Dana")
	bus, err := gitbus.Open(filepath.Join(dir, "ada"))
	scripttest.RequireNoError(t, err)
	t.Cleanup(bus.Close)
	return bus
}

func openJoinedBus(t *testing.T) *gitbus.Bus {
	t.Helper()
	bus := openNewBus(t)
	_, err := bus.Join(t.Context(), "Ada", 40, gitbus.Route{})
	scripttest.RequireNoError(t, err)
	return bus
}

func sendToBo(t *testing.T, bus *gitbus.Bus, subject string) (gitbus.Sent, error) {
	return bus.Send(t.Context(), gitbus.Draft{To: "Bo", Subject: subject, Body: "Text."}, gitbus.SendOptions{})
}

func readBosInbox(t *testing.T, bus *gitbus.Bus) (*gitbus.Inbox, error) {
	return bus.Inbox(t.Context(), gitbus.InboxOptions{As: "Bo"})
}

// describeError returns the type, code and field of the first coded error in err.
func describeError(err error) string {
	if invalid, ok := errors.AsType[*gitbus.RequestError](err); ok {
		return fmt.Sprintf("request/%s/%s", invalid.Code, invalid.Field)
	} else if refused, ok := errors.AsType[*gitbus.Refused](err); ok {
		return fmt.Sprintf("refused/%s/%s", refused.Code, refused.Field)
	} else if failed, ok := errors.AsType[*gitbus.Failed](err); ok {
		return fmt.Sprintf("failed/%s/%s", failed.Faults[0].Code, failed.Faults[0].Field)
	}
	return fmt.Sprintf("uncoded: %v", err)
}

func TestOneBusServesManyGoroutines(t *testing.T) {
	t.Parallel()
	const goroutineCount = 8
	bus := openJoinedBus(t)
	var group sync.WaitGroup
	for i := range goroutineCount {
		group.Go(func() {
			sent, sendErr := sendToBo(t, bus, fmt.Sprint("note ", i))
			inbox, readErr := readBosInbox(t, bus)
			if err := errors.Join(sendErr, readErr); err != nil {
				t.Error(err)
			} else if !slices.ContainsFunc(inbox.Entries, func(entry gitbus.Entry) bool { return entry.ID == sent.ID }) {
				t.Errorf("the inbox does not list %s after its send", sent.ID)
			}
		})
	}
	group.Wait()
	actual := scripttest.MustShell(t, bus.Dir(), "git status --porcelain; git -C ../bus.git show main:from-ada/INDEX")
	if lineCount := len(strings.Split(strings.TrimSpace(actual), "\n")); lineCount != goroutineCount {
		t.Errorf("expected a clean checkout and %d published notes, got:\n%s", goroutineCount, actual)
	}
}

func TestReadTakesNoLock(t *testing.T) {
	t.Parallel()
	bus := openJoinedBus(t)
	entryCount := 0
	// Announce runs while Send holds the write lock.
	_, err := bus.Send(t.Context(), gitbus.Draft{To: "Bo", Subject: "first", Body: "Text."}, gitbus.SendOptions{Announce: func(gitbus.Sent) error {
		inbox, err := readBosInbox(t, bus)
		if err == nil {
			entryCount = len(inbox.Entries)
		}
		return err
	}})
	if err != nil || entryCount != 1 {
		t.Errorf("read %d entries during a send, expected 1: %v", entryCount, err)
	}
}

func TestBusRereadsConfig(t *testing.T) {
	t.Parallel()
	bus := openJoinedBus(t)
	_, err := sendToBo(t, bus, "unsigned")
	scripttest.RequireNoError(t, err)
	scripttest.MustShell(t, bus.Dir(), "git config commit.gpgsign true; git config gpg.program false")
	if sent, err := sendToBo(t, bus, "signed"); err == nil || sent.Pushed {
		t.Errorf("Send ignored commit.gpgsign: pushed=%t, error %v", sent.Pushed, err)
	}
	scripttest.MustShell(t, bus.Dir(), "git config commit.gpgsign false")
	_, err = sendToBo(t, bus, "signed")
	scripttest.RequireNoError(t, err)
}

func TestBusUsesSettingsAfterJoin(t *testing.T) {
	t.Parallel()
	bus := openJoinedBus(t)
	first, err := sendToBo(t, bus, "first")
	scripttest.RequireNoError(t, err)
	_, err = bus.Join(t.Context(), "bo", 0, gitbus.Route{})
	scripttest.RequireNoError(t, err)
	expected := gitbus.Settings{Name: "Bo", ReceiptMaxWords: 40, Remote: "origin", Branch: "main"}
	if actual, err := bus.Settings(); err != nil || actual != expected {
		t.Errorf("Settings() = %+v, %v, expected %+v", actual, err, expected)
	}
	receipted, err := bus.Receipt(t.Context(), "", []string{first.ID}, gitbus.Route{})
	if err != nil || receipted.Lane != "from-bo" || !receipted.Pushed {
		t.Errorf("Receipt() = %+v, %v, expected a pushed receipt in from-bo", receipted, err)
	}
}

func TestBusSurvivesGarbageCollection(t *testing.T) {
	t.Parallel()
	bus := openJoinedBus(t)
	for round := range 3 {
		_, err := sendToBo(t, bus, fmt.Sprint("note ", round))
		scripttest.RequireNoError(t, err)
		before, err := readBosInbox(t, bus)
		scripttest.RequireNoError(t, err)
		scripttest.MustShell(t, bus.Dir(), "git gc -q --prune=now")
		if body, err := before.Body(before.Entries[0]); err != nil || strings.TrimSpace(body) != "Text." {
			t.Errorf("Body() of an earlier result = %q, %v", body, err)
		}
		after, err := readBosInbox(t, bus)
		if scripttest.RequireNoError(t, err); len(after.Entries) != round+1 {
			t.Errorf("the inbox has %d entries, expected %d", len(after.Entries), round+1)
		}
	}
	if runtime.GOOS == "linux" && strings.Contains(string(scripttest.Must(os.ReadFile("/proc/self/maps"))), bus.Dir()) {
		t.Error("a pack is still mapped between operations")
	}
}

func TestErrorsHaveCodeAndField(t *testing.T) {
	t.Parallel()
	bus, ctx := openNewBus(t), t.Context()
	send := func(draft gitbus.Draft, options gitbus.SendOptions) error {
		options.Route = origin
		return getError(bus.Send(ctx, draft, options))
	}
	draft := gitbus.Draft{To: "Bo", Subject: "subject", Body: "Text."}
	for _, test := range []struct {
		expected string
		err      error
	}{
		{"request/invalid_value/receipt_max_words", getError(bus.Join(ctx, "Ada", -1, origin))},
		{"request/unknown_participant/as", getError(bus.Join(ctx, "Nobody", 40, origin))},
		{"request/no_lane/", getError(bus.Join(ctx, "Dana", 40, origin))},
		{"request/missing_value/as", getError(bus.Receipt(ctx, "", []string{"x"}, origin))},
		{"request/missing_value/note", getError(bus.Receipt(ctx, "Ada", nil, origin))},
		{"failed/unknown_note/", getError(bus.Receipt(ctx, "Ada", []string{"x"}, origin))},
		{"request/missing_value/branch", getError(bus.Sync(ctx, gitbus.Route{Remote: "origin"}))},
		{"request/invalid_value/remote", getError(bus.Sync(ctx, gitbus.Route{Remote: "-x", Branch: "main"}))},
		{"request/invalid_value/attempts", getError(bus.Sync(ctx, gitbus.Route{Remote: "origin", Branch: "main", Attempts: -1}))},
		{"request/invalid_value/connection_timeout", getError(bus.Sync(ctx, gitbus.Route{Remote: "origin", Branch: "main", Timeout: -1}))},
		{"failed/wrong_branch/", getError(bus.Sync(ctx, gitbus.Route{Remote: "origin", Branch: "other"}))},
		{"request/unknown_commit/", getError(bus.Drop(ctx, "unknown"))},
		{"failed/missing_sender/", send(draft, gitbus.SendOptions{})},
		{"failed/unknown_participant/as", send(draft, gitbus.SendOptions{As: "Nobody"})},
		{"failed/unknown_participant/", send(gitbus.Draft{To: "Nobody", Subject: "subject", Body: "Text."}, gitbus.SendOptions{As: "Ada"})},
		{"failed/invalid_value/slug", send(draft, gitbus.SendOptions{As: "Ada", Slug: "Not A Slug"})},
		{"failed/invalid_draft/", send(gitbus.Draft{Header: draft.Header}, gitbus.SendOptions{As: "Ada"})},
		{"failed/invalid_draft/", getError(gitbus.ReadDraft(strings.NewReader(strings.Repeat("x", gitbus.MaxNoteBytes+1)), nil))},
		{"refused/already_exists/", getError(gitbus.Init(ctx, bus.Dir(), gitbus.InitOptions{Senders: []gitbus.Participant{{Name: "Cy"}}}))},
	} {
		if actual := describeError(test.err); actual != test.expected {
			t.Errorf("got %s (%v), expected %s", actual, test.err, test.expected)
		} else if strings.Contains(test.err.Error(), "--") {
			t.Errorf("the message %q names a flag", test.err)
		}
	}
}

func getError[Result any](_ Result, err error) error { return err }
