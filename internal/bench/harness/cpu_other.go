//go:build !linux

package harness

import (
	"errors"
	"time"
)

func readCPUTime([]int) (time.Duration, error) { return 0, errors.New("-cpu requires Linux") }
