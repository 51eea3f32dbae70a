package checkout

import (
	"fmt"
	"os"
	"path/filepath"
)

// A BranchError means that the state of HEAD or of the branch prevents an update.
type BranchError struct {
	message string
	cause   error
}

func (e *BranchError) Error() string { return e.message }
func (e *BranchError) Unwrap() error { return e.cause }

// RequireBranch returns a *BranchError unless branch is checked out and no merge,
// rebase, cherry-pick or revert is in progress.
func (c *Checkout) RequireBranch(branch string) error {
	isInProgress, err := c.Repo.HasRootRef("CHERRY_PICK_HEAD", "REVERT_HEAD")
	if err != nil {
		return err
	}
	for _, marker := range []string{"MERGE_HEAD", "rebase-merge", "rebase-apply"} {
		if _, err := os.Lstat(filepath.Join(c.Repo.GitDir, marker)); err == nil {
			isInProgress = true
		}
	}
	if isInProgress {
		return &BranchError{message: "a merge, rebase, cherry-pick or revert is in progress; git status shows how to finish or abort it"}
	}
	switch current, err := c.Repo.CurrentBranch(); {
	case err != nil || current == branch:
		return err
	case current == "":
		return &BranchError{message: "HEAD is detached; run git switch " + branch}
	default:
		return &BranchError{message: fmt.Sprintf("this checkout is on %s, not %s; run git switch %[2]s", current, branch)}
	}
}
