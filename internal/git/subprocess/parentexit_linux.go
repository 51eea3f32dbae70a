package subprocess

import "syscall"

// KillOnParentExit terminates the child if this process is killed, after which no timeout applies.
func (p Process) KillOnParentExit() { p.SysProcAttr.Pdeathsig = syscall.SIGTERM }
