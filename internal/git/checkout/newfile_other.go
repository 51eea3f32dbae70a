//go:build !linux

package checkout

import (
	"os"

	"gitnova/internal/git/index"
)

// createNewFiles writes nothing, because only Linux has unnamed files.
func (*update) createNewFiles(_ *os.Root, entries []*index.Entry) []*index.Entry { return entries }
