package index

import "syscall"

func changeTime(system *syscall.Stat_t) (seconds, nanoseconds int64) { return system.Ctim.Unix() }
