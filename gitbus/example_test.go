package gitbus_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"gitnova/gitbus"
)

var origin = gitbus.Route{Remote: "origin", Branch: "main"}

// createCheckouts creates a bus for Ada and Bo on a new remote, and opens a clone for each.
func createCheckouts(ctx context.Context) (ada, bo *gitbus.Bus, remove func()) {
	dir, err := os.MkdirTemp("", "gitbus-")
	check(err)
	git := func(args ...string) {
		check(exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Run())
	}

	git("init", "--bare", "--initial-branch=main", "bus.git")
	git("clone", "bus.git", "ada")
	_, err = gitbus.Init(ctx, filepath.Join(dir, "ada"), gitbus.InitOptions{
		Senders: []gitbus.Participant{{Name: "Ada"}, {Name: "Bo"}}, Keeper: "keeper@example.com", Route: origin,
	})
	check(err)
	git("clone", "bus.git", "bo")

	ada, err = gitbus.Open(filepath.Join(dir, "ada"))
	check(err)
	bo, err = gitbus.Open(filepath.Join(dir, "bo"))
	check(err)
	return ada, bo, func() {
		ada.Close()
		bo.Close()
		_ = os.RemoveAll(dir)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Ada sends a note. Bo's cursor moves only after his callback has returned nil.
func Example() {
	ctx := context.Background()
	ada, bo, remove := createCheckouts(ctx)
	defer remove()

	draft := gitbus.Draft{To: "Bo", Subject: "tides", Body: "When is high water?"}
	sent, err := ada.Send(ctx, draft, gitbus.SendOptions{As: "Ada", Route: origin})
	check(err)
	fmt.Println("pushed:", sent.Pushed)

	options := gitbus.InboxOptions{As: "Bo", ReceiptMaxWords: 40, CarryHistory: true}
	_, err = bo.Advance(ctx, options, origin, func(inbox *gitbus.Inbox) error {
		for _, entry := range inbox.Section(gitbus.Notes) {
			body, err := inbox.Body(entry)
			if err != nil {
				return err
			}
			fmt.Printf("%s, on %s: %s", entry.From, entry.Subject, body)
		}
		return nil
	})
	check(err)
	// Output:
	// pushed: true
	// Ada, on tides: When is high water?
}

// For an invalid draft, Send returns a *Failed that lists each problem.
func ExampleBus_Send() {
	ctx := context.Background()
	ada, _, remove := createCheckouts(ctx)
	defer remove()

	draft := gitbus.ParseDraft([]byte("To: Nobody\nSubject: tides\n\nWhen is high water?\n"))
	_, err := ada.Send(ctx, draft, gitbus.SendOptions{As: "Ada", Route: origin})
	if failed, ok := errors.AsType[*gitbus.Failed](err); ok {
		fmt.Println("faults:", len(failed.Faults))
	}
	// Output: faults: 1
}

// After Join, requests need no participant, remote or branch. An error has a code
// and names the field that caused it.
func ExampleBus_Join() {
	ctx := context.Background()
	ada, _, remove := createCheckouts(ctx)
	defer remove()

	_, err := ada.Sync(ctx, gitbus.Route{Branch: "main"})
	if invalid, ok := errors.AsType[*gitbus.RequestError](err); ok {
		fmt.Println(invalid.Code, invalid.Field)
	}

	_, err = ada.Join(ctx, "Ada", 40, gitbus.Route{})
	check(err)
	sent, err := ada.Send(ctx, gitbus.Draft{To: "Bo", Subject: "tides", Body: "At noon."}, gitbus.SendOptions{})
	check(err)
	fmt.Println("pushed:", sent.Pushed)
	// Output:
	// missing_value remote
	// pushed: true
}

func ExampleBus_Check() {
	ctx := context.Background()
	ada, _, remove := createCheckouts(ctx)
	defer remove()

	report, err := ada.Check(ctx, gitbus.CheckOptions{Full: true})
	check(err)
	fmt.Println("participants:", report.Participants, "failures:", report.Failures())
	// Output: participants: 2 failures: 0
}
