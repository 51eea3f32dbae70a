package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"gitnova/internal/govern/keys"
	"gitnova/internal/safefile"
)

// ErrAnchorMissing means that a log has entries and its anchor has no records.
// Creating the anchor automatically would hide a rollback.
var ErrAnchorMissing = errors.New("the anchor is missing or empty, but the log has entries")

// ErrApprovalExhausted means that the log already has one allow for each use of an approval.
var ErrApprovalExhausted = errors.New("the approval has no uses left")

// A VerificationError means that the log or its anchor failed verification.
type VerificationError struct{ Reason string }

func (e *VerificationError) Error() string { return "the log fails verification: " + e.Reason }

// Config locates a log and configures its writer.
type Config struct {
	Path string
	// AnchorPath and Key are optional.
	AnchorPath string
	Key        *keys.Private
	// LongRunning is set for a service. It verifies all of its own signatures at
	// startup, rejects any later change other than an append, uses a lock timeout
	// shorter than its clients' timeouts, and writes one anchor record for each batch.
	LongRunning bool
}

// A Log appends to a receipt log. It verifies the whole log on first use, and again
// after another process modifies it. It is safe for concurrent use.
type Log struct {
	config Config

	queueMu sync.Mutex
	queue   []*pendingEntry

	// writerLock is held by the goroutine that writes the queue. It guards the fields
	// below. It is a channel so that AppendApproved can select on it.
	writerLock  chan struct{}
	log, anchor *file
	// checked is nil until the files pass a check.
	checked                 *checker
	logPrefix, anchorPrefix *prefixDigest
}

type pendingEntry struct {
	entry *Entry
	// uses is 0 unless the entry is an allow that needed an approval.
	uses int
	err  error
	done chan struct{}
}

// NewLog returns a Log. It does not access any file.
func NewLog(config Config) *Log {
	l := &Log{config: config, writerLock: make(chan struct{}, 1)}
	if config.LongRunning {
		l.logPrefix, l.anchorPrefix = newPrefixDigest(), newPrefixDigest()
	}
	return l
}

// Close waits for an append in progress and closes the files.
func (l *Log) Close() {
	l.writerLock <- struct{}{}
	defer func() { <-l.writerLock }()
	l.closeFiles()
}

func (l *Log) closeFiles() {
	l.log.close()
	l.anchor.close()
	l.log, l.anchor, l.checked = nil, nil, nil
}

// Check verifies that the log accepts appends, and creates it if it does not exist.
func (l *Log) Check() error { return l.withLocks(l.refresh) }

// CountApprovedAllows counts the allows for proposalHash that used an approval.
func (l *Log) CountApprovedAllows(proposalHash string) (count int, err error) {
	err = l.withLocks(func() error {
		if err := l.refresh(); err != nil {
			return err
		}
		count = l.checked.approved[proposalHash]
		return nil
	})
	return count, err
}

// Append links, signs and writes entry, and returns once it and its anchor are
// synced. Entries that arrive during a write are batched into the next write.
func (l *Log) Append(entry *Entry) error { return l.AppendApproved(entry, 0) }

// AppendApproved is Append for an allow whose approval has a limit of uses. It
// enforces the limit under the log's file lock, which all writers share.
func (l *Log) AppendApproved(entry *Entry, uses int) error {
	p := &pendingEntry{entry: entry, uses: uses, done: make(chan struct{})}
	l.queueMu.Lock()
	l.queue = append(l.queue, p)
	l.queueMu.Unlock()
	select {
	case <-p.done:
	case l.writerLock <- struct{}{}:
		l.writeQueue()
		<-l.writerLock
	}
	return p.err
}

func (l *Log) writeQueue() {
	l.queueMu.Lock()
	batch := l.queue
	l.queue = nil
	l.queueMu.Unlock()
	if len(batch) == 0 {
		return
	}
	err := l.withFileLock(func() error { return l.write(batch) })
	for _, p := range batch {
		if p.err == nil {
			p.err = err
		}
		close(p.done)
	}
}

func (l *Log) withLocks(work func() error) error {
	l.writerLock <- struct{}{}
	defer func() { <-l.writerLock }()
	return l.withFileLock(work)
}

// withFileLock calls work under the inter-process lock. After an error it
// discards the cached state, so that the next call verifies the files again.
func (l *Log) withFileLock(work func() error) error {
	lockTimeout := 10 * time.Minute
	if l.config.LongRunning {
		lockTimeout = 20 * time.Second
	}
	if l.checked == nil {
		if err := os.MkdirAll(filepath.Dir(l.config.Path), 0o755); err != nil {
			return err
		}
	}
	unlock, err := safefile.Lock(context.Background(), getLockPath(l.config.Path), 0o644, lockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	if err = work(); err != nil {
		l.closeFiles()
	}
	return err
}

func (l *Log) write(batch []*pendingEntry) error {
	if err := l.refresh(); err != nil {
		return err
	}
	var anchors []byte
	entries := make([]byte, 0, len(batch)*typicalEntryBytes)
	for _, p := range batch {
		if p.entry.IsOutcome() {
			p.err = l.checked.closeAllow(p.entry)
		} else if p.uses > 0 && l.checked.approved[p.entry.ProposalHash] >= p.uses {
			p.err = ErrApprovalExhausted
		}
		if p.err != nil {
			continue
		}
		p.entry.Link(l.checked.head, l.config.Key)
		id, _ := parseID(p.entry.ID)
		l.checked.add(p.entry, id)
		entries = append(p.entry.appendJSON(entries), '\n')
		if l.anchor != nil && !l.config.LongRunning {
			anchors = l.appendAnchor(anchors)
		}
	}
	// One record covers the whole batch, which saves a busy service half of its signatures.
	if l.anchor != nil && l.config.LongRunning && len(entries) > 0 {
		anchors = l.appendAnchor(nil)
	}
	// Sync the log first, so that a crash cannot leave an anchor beyond its end.
	if err := l.log.append(entries); err != nil {
		return err
	}
	return l.anchor.append(anchors)
}

func (l *Log) appendAnchor(b []byte) []byte {
	return append(newAnchor(l.checked.count, l.checked.head, l.config.Key).appendJSON(b), '\n')
}

// refresh reloads the files if another writer has modified them.
func (l *Log) refresh() error {
	if l.checked != nil && l.log.isUnmodified() && (l.anchor == nil || l.anchor.isUnmodified()) {
		return nil
	}
	return l.load(false)
}

// load opens and verifies the files. allowNewAnchor permits creating the anchor of a non-empty log.
func (l *Log) load(allowNewAnchor bool) (err error) {
	l.closeFiles()
	if l.log, err = openFile(l.config.Path, os.O_CREATE, l.config.LongRunning); err != nil {
		return err
	}
	var anchor io.Reader
	if l.config.AnchorPath != "" {
		if l.anchor, err = openFile(l.config.AnchorPath, 0, l.config.LongRunning); err == nil {
			anchor = l.anchor.newReader()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	c := newChecker(l.selectTrust())
	c.approved = map[string]int{}
	if err := c.check(context.Background(), l.log.newReader(), anchor); err != nil {
		return err
	}
	if err := l.checkAppendable(c, allowNewAnchor); err != nil {
		return err
	}
	if l.config.AnchorPath != "" && l.anchor == nil {
		if err := os.MkdirAll(filepath.Dir(l.config.AnchorPath), 0o755); err != nil {
			return err
		}
		if l.anchor, err = openFile(l.config.AnchorPath, os.O_CREATE, l.config.LongRunning); err != nil {
			return err
		}
	}
	if err := cmp.Or(l.logPrefix.checkAndTrack(l.log), l.anchorPrefix.checkAndTrack(l.anchor)); err != nil {
		return err
	}
	l.checked = c
	return nil
}

// selectTrust verifies every signature only on a service's first load, because
// signatures cost many times more than the rest of the verification.
func (l *Log) selectTrust() Trust {
	if l.config.Key == nil {
		return Trust{}
	}
	return Trust{ownKey: &l.config.Key.Public, newestOnly: !l.config.LongRunning || l.logPrefix.size > 0}
}

// checkAppendable returns the reason, if any, why the verified files accept no append.
func (l *Log) checkAppendable(c *checker, allowNewAnchor bool) error {
	// A crash in the very first append leaves one entry beside an empty anchor.
	unanchored := l.config.AnchorPath != "" && c.report.AnchorRecords == 0 && (c.count > 1 || c.count == 1 && l.anchor == nil)
	switch {
	case l.anchor != nil && l.anchor.isSame(l.log):
		return errors.New("the log and the anchor are the same file")
	case c.report.tornAnchor && c.report.Problems == 1:
		return fmt.Errorf("anchor: %w", ErrTornWrite)
	case !c.report.OK():
		return &VerificationError{c.report.FormatSummary()}
	case unanchored && !allowNewAnchor:
		return ErrAnchorMissing
	case l.config.Key == nil && (c.logSigned || c.anchorSigned):
		return errors.New("the log is signed, so new entries require a signing key")
	}
	return nil
}

// BeginAnchor creates the anchor of a log that has none, with one record that
// covers all entries, and returns the entry count.
func (l *Log) BeginAnchor() (count int, err error) {
	err = l.withLocks(func() error {
		if err := l.load(true); err != nil {
			return err
		}
		if l.checked.report.AnchorRecords > 0 {
			return fmt.Errorf("%s already has records", l.config.AnchorPath)
		}
		if count = l.checked.count; count == 0 {
			return nil
		}
		return l.anchor.append(l.appendAnchor(nil))
	})
	return count, err
}
