package checkout

import (
	"errors"

	"gitnova/internal/git"
)

// stagedRecord is the journal record of the changes that WithStaged has yet to revert.
const stagedRecord = "staged"

// WithStaged writes the changes from parent, the tip of branch, to commit into the
// index and the working tree, calls inspect, and reverts them. The branch does not
// move, so a process that is killed meanwhile leaves no commit to publish.
func (c *Checkout) WithStaged(branch string, parent, commit git.ID, inspect func() error) error {
	u, err := c.startCleanUpdate(transition{branch, parent, commit})
	if err != nil {
		return err
	}
	if err = c.Repo.Objects.Flush(); err == nil {
		err = u.writeRecord(stagedRecord)
	}
	if err == nil {
		err = u.updateFiles()
	}
	if u.unlockIndex(); err == nil {
		err = inspect()
	}
	return errors.Join(err, c.revertStaged(true))
}

// revertStaged undoes the changes of WithStaged. Paths that were modified since are
// kept, unless discardEdits is set.
func (c *Checkout) revertStaged(discardEdits bool) error {
	return c.recoverRecord(stagedRecord, func(t transition) error {
		u, err := c.startUpdate(transition{t.branch, t.newID, t.oldID})
		if err != nil {
			return err
		}
		defer u.unlockIndex()
		if discardEdits {
			clear(u.dirtyPaths)
		}
		return u.updateFiles()
	})
}
