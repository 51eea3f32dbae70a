package gitdir

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/safefile"
)

// ErrRefChanged means that a ref does not have the expected value.
var ErrRefChanged = errors.New("the ref was changed by another process")

// A RefUpdate is the next value of a ref, synced to disk but not yet committed.
type RefUpdate struct {
	writer *Writer
	// lock is nil in a reftable repository.
	lock         *LockFile
	hasOldID     bool
	name         string
	oldID, newID git.ID
}

// PrepareRef writes and syncs the next value of the ref name without locking the
// ref. The caller calls Release.
func (w *Writer) PrepareRef(name string, newID git.ID) (*RefUpdate, error) {
	if err := w.Repo.RequireSHA1(); err != nil {
		return nil, err
	} else if w.Repo.UsesReftable() {
		return &RefUpdate{writer: w, name: name, newID: newID}, nil
	}
	lock, err := w.prepareLock(w.Repo.RefFile(name))
	if err != nil {
		return nil, err
	}
	if err := lock.WriteContent([]byte(newID.String() + "\n")); err != nil {
		lock.Release()
		return nil, err
	}
	return &RefUpdate{writer: w, lock: lock, name: name, newID: newID}, nil
}

// Release unlocks the ref and discards the update, unless it was committed.
func (u *RefUpdate) Release() {
	if u.lock != nil {
		u.lock.Release()
	}
}

// LockAndCompare locks the ref, and returns ErrRefChanged unless its value is
// expectedID. Calling it before Commit makes the update a compare-and-swap.
func (u *RefUpdate) LockAndCompare(expectedID git.ID) error {
	if err := u.lockRef(); err != nil {
		return err
	}
	if u.oldID != expectedID {
		return ErrRefChanged
	}
	return nil
}

// lockRef acquires the ref's lock, unless it is already held, and reads oldID.
func (u *RefUpdate) lockRef() (err error) {
	if u.hasOldID {
		return nil
	}
	if u.lock != nil {
		if err := u.lock.acquire(); err != nil {
			return err
		}
	}
	u.oldID, err = u.writer.Repo.ReadRef(u.name)
	u.hasOldID = err == nil
	return err
}

// Commit sets the ref and appends reason to its reflog. It first flushes the staged
// objects and the journal, so that the ref depends on nothing that a crash could lose.
func (u *RefUpdate) Commit(reason string) error {
	repo := u.writer.Repo
	if err := cmp.Or(repo.Objects.Flush(), u.writer.WaitForJournal()); err != nil {
		return err
	}
	if err := u.lockRef(); err != nil || u.oldID == u.newID {
		return err
	}
	u.writer.hasUpdatedRef.Store(true)
	if u.lock == nil {
		return u.commitToReftable(reason)
	}
	loggedRefs := []string{u.name}
	if branch, _ := repo.CurrentBranch(); git.BranchRef(branch) == u.name {
		loggedRefs = append(loggedRefs, "HEAD")
	}
	for _, ref := range loggedRefs {
		if err := u.appendReflog(ref, reason); err != nil {
			return err
		}
	}
	return u.lock.Commit()
}

// CommitDurably is Commit followed by a sync of the ref's directory. Use it for a
// ref that may be the only reference to a commit.
func (u *RefUpdate) CommitDurably(reason string) error {
	if err := u.Commit(reason); err != nil {
		return err
	}
	return ignoreNotExist(safefile.SyncDir(filepath.Dir(u.writer.Repo.RefFile(u.name))))
}

func (u *RefUpdate) appendReflog(ref, reason string) error {
	repo := u.writer.Repo
	if !u.writer.AlwaysLogsRefs && !repo.Config.Bool("core.logAllRefUpdates", repo.WorkTree != "") {
		return nil
	}
	identity := git.Person{Name: cmp.Or(repo.Config.Get("user.name"), "git-nova"), Email: repo.Config.Get("user.email"), When: time.Now()}
	line := fmt.Sprintf("%s %s %s\t%s\n", u.oldID, u.newID, identity, strings.Join(strings.Fields(reason), " "))
	return u.writer.CreateWithParents(repo.ReflogFile(ref), func(path string) error {
		file, err := safefile.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		_, err = file.WriteString(line)
		_ = repo.ApplySharedPermissions(path) // fails if another group member owns the file, who has then already applied them
		return errors.Join(err, file.Close())
	})
}

// SetRef durably points the ref name at commit.
func (w *Writer) SetRef(name string, commit git.ID, reason string) error {
	update, err := w.PrepareRef(name, commit)
	if err != nil {
		return err
	}
	defer update.Release()
	return update.CommitDurably(reason)
}

// DeleteRef removes the ref name, packed or loose, and its reflog.
func (w *Writer) DeleteRef(name string) error {
	if w.Repo.UsesReftable() {
		return w.runUpdateRef("-d", "--no-deref", "--", name)
	}
	lock, err := w.LockFile(w.Repo.RefFile(name))
	if err != nil {
		return err
	}
	defer lock.Release()
	err = w.RewriteFile(filepath.Join(w.Repo.CommonDir, "packed-refs"), func(packedRefs string) (string, error) {
		var remaining strings.Builder
		for line := range strings.Lines(packedRefs) {
			if !strings.HasSuffix(line, " "+name+"\n") {
				remaining.WriteString(line)
			}
		}
		return remaining.String(), nil
	})
	if err != nil {
		return err
	}
	return errors.Join(ignoreNotExist(os.Remove(lock.targetPath)), ignoreNotExist(os.Remove(w.Repo.ReflogFile(name))))
}
