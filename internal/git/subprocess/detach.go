package subprocess

import "os/exec"

// StartDetached starts cmd so that it can outlive this process, unless a command that
// was started with the same lockPath is still running. The command inherits the locked
// file as its standard input, so the lock is released when it exits or is killed.
func StartDetached(cmd *exec.Cmd, lockPath string) error {
	lock, err := openInheritableLock(lockPath)
	if err != nil {
		return err
	}
	defer lock.Close()
	cmd.Stdin, cmd.SysProcAttr = lock, newDetachedAttributes()
	return cmd.Start()
}
