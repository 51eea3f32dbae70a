package gitbus_test

import (
	"errors"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

func TestConfirmListingKeepsEntriesOfARevokedListing(t *testing.T) {
	directory := t.TempDir()
	scripttest.MustShell(t, directory, "git init -q")
	scripttest.Must(gitbus.Init(t.Context(), directory, gitbus.InitOptions{
		Project: true, Keeper: "keeper@example.com", Senders: []gitbus.Participant{{Name: "Ada"}, {Name: "Bo"}},
	}))
	bus, errPending := scripttest.Must(gitbus.Open(directory)), errors.New("pending")
	options := gitbus.InboxOptions{As: "Bo", NewOnly: true, FinishOutput: func(gitbus.Advanced, error) error { return errPending }}
	sendAndList := func(subject string) (listed *gitbus.Inbox) {
		scripttest.Must(bus.Send(t.Context(), gitbus.Draft{To: "Bo", Subject: subject, Body: "Text."}, gitbus.SendOptions{As: "Ada"}))
		_, err := bus.Advance(t.Context(), options, gitbus.Route{}, func(inbox *gitbus.Inbox) error {
			listed = inbox
			return nil
		})
		if !errors.Is(err, errPending) {
			t.Fatalf("Advance returned %v, expected the error of FinishOutput", err)
		}
		return listed
	}
	first := sendAndList("first")
	scripttest.RequireNoError(t, bus.ConfirmListing(first))
	second := sendAndList("second")
	scripttest.RequireNoError(t, errors.Join(bus.RevokeListing(first), bus.ConfirmListing(second)))
	if entries := scripttest.Must(bus.Inbox(t.Context(), options)).Entries; len(entries) != 1 || entries[0].Subject != "first" {
		t.Errorf("the new entries are %+v, expected only the note \"first\"", entries)
	}
}
