package chain

import (
	"bytes"
	"context"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// A Snapshot reads a log and its anchor as of one moment, while writers continue to append.
type Snapshot struct {
	// A reader is nil if its path was empty.
	Log, Anchor io.Reader
	// Size is the bytes in both, as far as it is known.
	Size  int64
	files []*os.File
}

// OpenSnapshot opens the files for reading. Either path may be empty.
func OpenSnapshot(ctx context.Context, logPath, anchorPath string) (*Snapshot, error) {
	if info, err := os.Stat(logPath); err == nil && info.Mode().IsRegular() {
		// The lock only prevents reading a partial append. Without it the worst result
		// is a false failure, so verification proceeds if a writer holds it too long.
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		lock := flock.New(getLockPath(logPath), flock.SetFlag(os.O_RDONLY))
		_, _ = lock.TryRLockContext(ctx, time.Millisecond)
		defer lock.Close()
	}
	s := &Snapshot{}
	var err error
	// Writers extend the anchor last, so measuring it first keeps it within the log.
	if s.Anchor, err = s.open(anchorPath); err == nil {
		s.Log, err = s.open(logPath)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) open(path string) (io.Reader, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, file)
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return file, err
	}
	s.Size += info.Size()
	return io.LimitReader(file, info.Size()), nil
}

// ReplaceAnchor makes the snapshot read anchor, such as a published copy. The
// snapshot must have been opened without an anchor path.
func (s *Snapshot) ReplaceAnchor(anchor []byte) {
	s.Anchor = bytes.NewReader(anchor)
	s.Size += int64(len(anchor))
}

// Close closes the files.
func (s *Snapshot) Close() {
	for _, file := range s.files {
		_ = file.Close()
	}
}

// getLockPath returns the log's own path, which infinity-core locks too. On
// Windows that lock would block this process's reads, so it uses a separate file.
func getLockPath(logPath string) string {
	if runtime.GOOS == "windows" {
		return logPath + ".lock"
	}
	return logPath
}

// Verify checks a log and, if it is not nil, an anchor. It returns an error only
// if it cannot read or parse the input; findings are in the report.
func Verify(ctx context.Context, log, anchor io.Reader, trust Trust) (*Report, error) {
	c := newChecker(trust)
	if err := c.check(ctx, log, anchor); err != nil {
		return nil, err
	}
	report := c.report // copied so that the checker's ids can be garbage collected
	return &report, nil
}
