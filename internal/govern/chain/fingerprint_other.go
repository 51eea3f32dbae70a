//go:build !unix

package chain

import "os"

// ReadFingerprint returns the file's size and modification time.
func ReadFingerprint(path string) (Fingerprint, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Fingerprint{}, err
	}
	return Fingerprint{size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}
