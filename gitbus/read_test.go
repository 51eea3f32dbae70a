package gitbus_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

// openReaderAndSender returns the joined checkouts of Ada and Bo on a new bus.
func openReaderAndSender(t *testing.T) (ada, bo *gitbus.Bus) {
	t.Helper()
	dir := t.TempDir()
	scripttest.MustShell(t, dir, `git init -q --bare bus.git; git clone -q bus.git bo; git -C bo nova-bus init Ada Bo; git clone -q bus.git ada
git -C ada nova-bus join --as Ada --receipt-max-words 40; git -C bo nova-bus join --as Bo --receipt-max-words 40`)
	return scripttest.Must(gitbus.Open(filepath.Join(dir, "ada"))), scripttest.Must(gitbus.Open(filepath.Join(dir, "bo")))
}

func sendQuestion(t *testing.T, from *gitbus.Bus, to, subject string, route gitbus.Route) {
	t.Helper()
	_, err := from.Send(t.Context(), gitbus.Draft{To: to, Subject: subject, Body: "Why " + subject + "?"}, gitbus.SendOptions{Route: route})
	scripttest.RequireNoError(t, err)
}

func assertFirstBody(t *testing.T, inbox *gitbus.Inbox, expected string) {
	t.Helper()
	if actual, err := inbox.Body(inbox.Section(gitbus.Notes)[0]); actual != expected || err != nil {
		t.Errorf("Body = %q, %v, expected %q", actual, err, expected)
	}
}

func TestBodyIsReadableDuringAndAfterAdvance(t *testing.T) {
	t.Parallel()
	for _, showErr := range []error{nil, errors.New("delivery failed")} {
		ada, bo := openReaderAndSender(t)
		// The unpushed commit makes the advance read a rebased commit that is not yet on disk.
		sendQuestion(t, ada, "Bo", "unpushed", gitbus.Route{NoPush: true})
		sendQuestion(t, bo, "Ada", "first", gitbus.Route{})
		var shown *gitbus.Inbox
		_, err := ada.Advance(t.Context(), gitbus.InboxOptions{CarryHistory: true}, gitbus.Route{}, func(inbox *gitbus.Inbox) error {
			shown = inbox
			assertFirstBody(t, inbox, "Why first?")
			return showErr
		})
		if !errors.Is(err, showErr) {
			t.Fatalf("Advance = %v, expected %v", err, showErr)
		}
		scripttest.MustShell(t, ada.Dir(), "git rm -q --ignore-unmatch from-bo/*.md; git commit -q --allow-empty -m delete; git gc -q")
		ada.Close()
		assertFirstBody(t, shown, "Why first?")
	}
}

func TestFailedDeliveryKeepsEntriesNew(t *testing.T) {
	t.Parallel()
	ada, bo := openReaderAndSender(t)
	sendQuestion(t, bo, "Ada", "first", gitbus.Route{})
	scripttest.MustShell(t, ada.Dir(), "git pull -q")
	errDelivery := errors.New("delivery failed")
	for _, step := range []struct {
		showErr, finishErr error
		expectedNewCount   int
	}{{errDelivery, nil, 1}, {nil, errDelivery, 1}, {nil, nil, 0}} {
		options := gitbus.InboxOptions{CarryHistory: true, FinishOutput: func(gitbus.Advanced, error) error { return step.finishErr }}
		_, err := ada.Advance(t.Context(), options, gitbus.Route{}, func(*gitbus.Inbox) error {
			// The advance holds the write lock, which reads do not wait for.
			if _, err := ada.Inbox(t.Context(), gitbus.InboxOptions{}); err != nil {
				t.Errorf("Inbox during an advance: %v", err)
			}
			return step.showErr
		})
		inbox := scripttest.Must(ada.Inbox(t.Context(), gitbus.InboxOptions{NewOnly: true}))
		if errors.Is(err, errDelivery) != (step.expectedNewCount > 0) || len(inbox.Entries) != step.expectedNewCount || inbox.CountOpen() != 1 {
			t.Errorf("%+v: error %v, entries %+v, %d open", step, err, inbox.Entries, inbox.CountOpen())
		}
	}
}

func TestEditMarksDoNotDependOnCacheOrHistoryLength(t *testing.T) {
	t.Parallel()
	ada, _ := openReaderAndSender(t)
	// No id is a hash, so only history shows which notes were edited.
	for i := range 20 {
		note := fmt.Sprintf("From: Bo\nTo: Ada\nId: bo-%012d\nSubject: %[1]d\n\nWhy?\n", i)
		scripttest.MustWriteFile(t, filepath.Join(ada.Dir(), "from-bo", fmt.Sprint(i, ".md")), note)
	}
	assertEdited := func(expected string) {
		t.Helper()
		actual := ""
		for _, entry := range scripttest.Must(ada.Inbox(t.Context(), gitbus.InboxOptions{})).Entries {
			if entry.Edited {
				actual += entry.Subject
			}
		}
		if actual != expected {
			t.Errorf("edited notes = %q, expected %q", actual, expected)
		}
	}
	scripttest.MustShell(t, ada.Dir(), `git add .; git commit -qm add; echo text >>from-bo/3.md; git commit -qam edit
for n in $(seq 20); do git commit -q --allow-empty -m empty; done`)
	assertEdited("3")
	assertEdited("3")
	scripttest.MustShell(t, ada.Dir(), "echo text >>from-bo/5.md; git commit -qam edit")
	assertEdited("53")
	scripttest.RequireNoError(t, os.Truncate(filepath.Join(ada.Dir(), ".git", "nova", "cache", "edited-notes"), 80))
	assertEdited("53")
	if shown, err := ada.Show(t.Context(), "from-bo/3.md", gitbus.ShowOptions{}); err != nil || !shown.Notes[0].Edited {
		t.Errorf("Show = %+v, %v, expected an edited note", shown, err)
	}
}
