package gitbus_test

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

// createProject returns the worktrees of a new project with a local bus of senders.
func createProject(t *testing.T, worktreeCount int, senders ...gitbus.Participant) (worktrees []string) {
	t.Helper()
	root := t.TempDir()
	runGit := func(args ...string) {
		if output, code := scripttest.Exec(t, root, "git", args...); code != 0 {
			t.Fatalf("git %v: %s", args, output)
		}
	}
	runGit("init", "-q")
	runGit("commit", "-q", "--allow-empty", "-m", "Start")
	for i := range worktreeCount {
		worktrees = append(worktrees, filepath.Join(root, fmt.Sprint("worktree", i)))
		runGit("worktree", "add", "-q", worktrees[i])
	}
	if _, err := gitbus.Init(t.Context(), root, gitbus.InitOptions{Project: true, Senders: senders}); err != nil {
		t.Fatal(err)
	}
	return worktrees
}

func TestConcurrentJoinsGrantEachNameOnce(t *testing.T) {
	t.Parallel()
	worktrees := createProject(t, 6, gitbus.Participant{Name: "Ada"})
	errs := make([]error, len(worktrees))
	var group sync.WaitGroup
	for i, worktree := range worktrees {
		group.Go(func() {
			_, errs[i] = gitbus.Join(t.Context(), worktree, gitbus.JoinOptions{As: fmt.Sprint("Agent", i/2)})
		})
	}
	group.Wait()
	for i := 0; i < len(errs); i += 2 {
		if (errs[i] == nil) == (errs[i+1] == nil) {
			t.Errorf("the joins as Agent%d returned %v and %v, expected one error", i/2, errs[i], errs[i+1])
		}
	}
	bus, err := gitbus.Discover(worktrees[0])
	if err != nil {
		t.Fatal(err)
	}
	if roster, err := bus.Roster(t.Context()); err != nil || len(roster.Participants) != 4 {
		t.Errorf("Roster returned %+v, %v; expected 4 participants", roster, err)
	}
}

func TestOtherParticipantsNotesMoveTheCursorRarely(t *testing.T) {
	t.Parallel()
	bus, err := gitbus.Open(createProject(t, 1, gitbus.Participant{Name: "Ada"}, gitbus.Participant{Name: "Bo"})[0])
	if err != nil {
		t.Fatal(err)
	}
	commitCount, maxParsed := 0, 0
	for i := range 40 {
		draft := fmt.Appendf(nil, "From: Ada\nTo: Ada\nSubject: note %d\n\ntext\n", i)
		if _, err := bus.Send(t.Context(), gitbus.ParseDraft(draft), gitbus.SendOptions{}); err != nil {
			t.Fatal(err)
		}
		advanced, err := bus.Advance(t.Context(), gitbus.InboxOptions{As: "Bo"}, gitbus.Route{}, func(inbox *gitbus.Inbox) error {
			maxParsed = max(maxParsed, inbox.Parsed)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		} else if advanced.Commit != "" {
			commitCount++
		}
	}
	if commitCount != 2 || maxParsed != 33 {
		t.Errorf("%d cursor commits and at most %d parsed notes, expected 2 and 33", commitCount, maxParsed)
	}
}
