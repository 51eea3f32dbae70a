//go:build !linux && !darwin

package index

import "io/fs"

// setSystemFields leaves them zero, which makes git compare the content once.
func (*Stat) setSystemFields(fs.FileInfo) {}
