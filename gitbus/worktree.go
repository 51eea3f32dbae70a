package gitbus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/safefile"
)

// joinLockTimeout limits the wait for other joins, which hold the lock for one file write.
const joinLockTimeout = 30 * time.Second

// getWorktreeSettingsFile returns the file, in git config syntax, in which Join records
// the participant of worktree. Git deletes it together with the worktree.
func getWorktreeSettingsFile(worktree *git.Location) string {
	return filepath.Join(worktree.GitDir, "nova-bus.config")
}

// checkNameAvailable returns a *Refused if op.worktree has joined with a name other than
// name, or another worktree has joined with name. Two worktrees with one name would
// consume each other's new notes.
func (op *operation) checkNameAvailable(roster *format.Roster, name string) error {
	for _, worktree := range op.worktree.ListWorktrees() {
		settings, err := config.ReadFile(getWorktreeSettingsFile(worktree))
		if err != nil {
			return err
		}
		if !op.isProjectBus() && !worktree.IsLinked() {
			settings = op.repo.Config
		}
		joined, isOwn := settings.Get(settingPrefix+"name"), worktree.GitDir == op.worktree.GitDir
		participant := roster.FindParticipant(joined)
		switch isSame := participant == roster.FindParticipant(name); {
		case participant == nil:
		case isOwn && !isSame:
			return &Refused{Code: CodeAlreadyJoined, Reason: fmt.Sprintf("this worktree has joined as %q", joined)}
		case !isOwn && isSame && roster.FindParticipant(op.getSetting("name")) != participant:
			return &Refused{Code: CodeNameInUse, Reason: fmt.Sprintf("the worktree %s has joined as %q", worktree.GetRoot(), joined)}
		}
	}
	return nil
}

// recordParticipant writes the settings of op.worktree. Unless force is set, it
// repeats checkNameAvailable under a lock, so only one of two concurrent joins gets a name.
func (op *operation) recordParticipant(ctx context.Context, roster *format.Roster, settings Settings, force bool) error {
	unlock, err := safefile.Lock(ctx, filepath.Join(op.repo.GitDir, "nova-join.lock"), 0o666, joinLockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	if !force {
		if err := op.checkNameAvailable(roster, settings.Name); err != nil {
			return err
		}
	}
	if participant := roster.FindParticipant(settings.Name); op.isProjectBus() {
		if err := op.recordJoinedLane(participant.Lane); err != nil {
			return err
		}
	}
	text, err := config.SetAll("", "nova", "bus", settings.listParticipantPairs())
	if err != nil {
		return err
	}
	file := getWorktreeSettingsFile(op.worktree)
	if err := safefile.Replace(file, []byte(text), 0o666); err != nil {
		return explainReadOnly(op.worktree.GitDir, err)
	}
	op.worktreeSettings, err = config.ReadFile(file)
	return err
}

// clearJoinedNames removes the recorded name of every worktree of a project, and keeps their other settings.
func (op *operation) clearJoinedNames() error {
	for _, worktree := range op.worktree.ListWorktrees() {
		file := getWorktreeSettingsFile(worktree)
		oldText, readErr := os.ReadFile(file)
		if errors.Is(readErr, fs.ErrNotExist) {
			continue
		}
		text, err := config.SetAll(string(oldText), "nova", "bus", [][2]string{{"name", ""}})
		if err := cmp.Or(readErr, err); err != nil {
			return err
		} else if err := safefile.Replace(file, []byte(text), 0o666); err != nil {
			return err
		}
	}
	op.worktreeSettings = append(op.worktreeSettings, config.Setting{Key: settingPrefix + "name"})
	return os.RemoveAll(op.getJoinedLanesFile())
}

// listParticipantPairs returns the config keys and values that belong to one worktree.
func (s Settings) listParticipantPairs() [][2]string {
	pairs := [][2]string{{"name", s.Name}}
	if s.ReceiptMaxWords > 0 {
		pairs = append(pairs, [2]string{"receiptMaxWords", strconv.Itoa(s.ReceiptMaxWords)})
	}
	if s.Box != "" {
		pairs = append(pairs, [2]string{"box", s.Box})
	}
	return pairs
}
