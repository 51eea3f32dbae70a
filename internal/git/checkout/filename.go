package checkout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

var errReservedName = errors.New("the name is reserved on this system")

// isNameError reports whether err means that the file system rejects a name for
// its length, encoding or characters, which no retry can change.
func isNameError(err error) bool {
	return errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EILSEQ) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errReservedName)
}

// isUnrepresentable reports whether the working tree cannot represent path.
func (c *Checkout) isUnrepresentable(path string) bool {
	_, err := os.Lstat(c.getDiskPath(path))
	return isNameError(err) || !filepath.IsLocal(path)
}

// skipUnrepresentable turns a name error from writing path into a notice, and
// returns any other error. The path stays in the index, as it does in git.
func (c *Checkout) skipUnrepresentable(path string, err error) error {
	if !isNameError(err) {
		return err
	}
	c.AddNotice(fmt.Sprintf("%q is not checked out because this file system cannot hold its name; rename or remove it on the remote", path))
	return nil
}
