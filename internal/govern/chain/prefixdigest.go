package chain

import (
	"bytes"
	"crypto/sha256"
	"hash"
	"io"
)

// A prefixDigest hashes all bytes of a file that a service has read or written. It
// detects what the chain cannot: a rollback of both files, or an edit of bytes that
// no id covers, such as a removed signature. A nil prefixDigest does nothing.
type prefixDigest struct {
	size int64
	sum  hash.Hash
}

func newPrefixDigest() *prefixDigest { return &prefixDigest{sum: sha256.New()} }

func (s *prefixDigest) add(data []byte) {
	if s != nil {
		s.size += int64(len(data))
		s.sum.Write(data)
	}
}

// checkAndTrack returns an error if f does not start with the hashed prefix.
// Otherwise it hashes the rest of f, and all later appends through f.
func (s *prefixDigest) checkAndTrack(f *file) error {
	if s == nil || f == nil {
		return nil
	}
	content, sum := f.newReader(), sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(content, s.size)); err != nil {
		return err
	}
	if !bytes.Equal(sum.Sum(nil), s.sum.Sum(nil)) {
		return &VerificationError{f.path + " was edited or truncated since this process read it"}
	}
	rest, err := io.Copy(sum, content)
	if err == nil {
		s.size, s.sum, f.prefix = s.size+rest, sum, s
	}
	return err
}
