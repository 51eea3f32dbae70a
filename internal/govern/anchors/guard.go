package anchors

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/receive"
	"gitnova/internal/govern/chain"
)

// A Violation is a reason to reject a push.
type Violation struct{ Ref, Reason string }

// Guard checks that a push only appends to the guarded branch: the branch is not
// deleted or rewritten, every file only gains lines at its end, and the new lines
// of an anchor file are anchor records.
func Guard(push *receive.Push) (violations []Violation, err error) {
	for _, update := range push.Others {
		if strings.HasPrefix(update.Ref, "refs/replace/") && !update.New.IsZero() {
			violations = append(violations, Violation{update.Ref, "a replace ref would change the history that git shows"})
		}
	}
	for _, update := range push.Guarded {
		reasons, err := checkUpdate(push.Repo, update)
		if err != nil {
			return nil, err
		}
		for _, reason := range reasons {
			violations = append(violations, Violation{update.Ref, reason})
		}
	}
	return violations, nil
}

func checkUpdate(repo *git.Repo, update receive.Update) (reasons []string, err error) {
	if update.New.IsZero() {
		return []string{"the branch cannot be deleted"}, nil
	}
	history, err := repo.FindDivergence(update.Old, update.New)
	if err != nil {
		return nil, err
	}
	if len(history.Left) > 0 {
		return []string{"the push would rewrite the branch's history"}, nil
	}
	changes, err := repo.DiffCommits(update.Old, update.New)
	for _, change := range changes {
		reason, err := checkChange(repo, change)
		if errors.Is(err, git.ErrTooLarge) {
			reason = fmt.Sprintf("the file is over the limit of %d bytes", maxAnchorBytes)
		} else if err != nil {
			return nil, err
		}
		if reason != "" {
			reasons = append(reasons, change.Path+": "+reason)
		}
	}
	return reasons, err
}

func checkChange(repo *git.Repo, change git.Change) (reason string, err error) {
	if !change.New.Mode.IsFile() {
		return "the file is deleted or is not a regular file", nil
	}
	var before []byte
	if change.Old.Mode.IsFile() {
		if before, err = repo.ReadBlobLimited(change.Old.ID, maxAnchorBytes); err != nil {
			return "", err
		}
	}
	after, err := repo.ReadBlobLimited(change.New.ID, maxAnchorBytes)
	if err != nil {
		return "", err
	}
	added, isAppend := bytes.CutPrefix(after, before)
	if len(before) > 0 && len(added) > 0 && before[len(before)-1] != '\n' && added[0] != '\n' {
		isAppend = false // the addition extends the unterminated last line
	}
	if !isAppend {
		return "published lines were changed or removed", nil
	}
	lines := splitRecords(after)
	if len(lines) == 0 || !isAnchorFile(change.Path, lines[0]) {
		return "", nil
	}
	// An invalid line could never be removed, and would fail every later verification.
	for i, line := range lines[len(splitRecords(before)):] {
		if _, problem := chain.ParseAnchor(line); problem != nil {
			reason = fmt.Sprintf("new line %d is not an anchor record: %v", i+1, problem)
			break
		}
	}
	return reason, nil
}

// isAnchorFile distinguishes an anchor from a file such as a README, by name or first line.
func isAnchorFile(path string, first []byte) bool {
	_, err := chain.ParseAnchor(first)
	return err == nil || strings.HasSuffix(path, ".jsonl")
}
