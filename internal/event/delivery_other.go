//go:build !linux

package event

import (
	"os"
	"time"
)

// confirmDelivery has no check beyond the result of each write on this platform.
func confirmDelivery(*os.File, time.Time) error { return nil }
