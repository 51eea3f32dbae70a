//go:build !linux

package subprocess

// KillOnParentExit does nothing on this system: the child exits when its pipes close.
func (Process) KillOnParentExit() {}
