package harness

import (
	"bufio"
	"context"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gitnova/internal/safefile"
)

const (
	sessionLockTimeout = 5 * time.Second
	sessionRetention   = 30 * 24 * time.Hour
)

// The files of a session.
const (
	// announcedFile and promptedFile are note logs: the unread notes that were added
	// to the context, and those that started or continued a turn.
	announcedFile = "announced"
	promptedFile  = "prompted"
	// turnCountFile counts the turns that notes caused since the last prompt or edit.
	turnCountFile = "turns"
	warningFile   = "warning"
	fetchFile     = "fetch"
	wakerLockFile = "waker.lock"
	stateLockFile = "state.lock"
)

// A session is the directory that records what one harness session was told. It is in
// the user's cache, because a missing bus must be recorded too. Losing it only repeats a message.
type session struct{ directory string }

func locateSession(harnessName, sessionID string) (session, error) {
	cacheDirectory, err := os.UserCacheDir()
	hash := fnv.New128a()
	_, _ = hash.Write([]byte(sessionID))
	return session{filepath.Join(cacheDirectory, "git-nova", "sessions", fmt.Sprintf("%s-%x", harnessName, hash.Sum(nil)))}, err
}

func (s session) getPath(name string) string { return filepath.Join(s.directory, name) }

// readFile returns "" for a missing or unreadable file.
func (s session) readFile(name string) string {
	content, _ := os.ReadFile(s.getPath(name))
	return string(content)
}

func (s session) writeFile(name, content string) error {
	if err := os.MkdirAll(s.directory, 0o700); err != nil {
		return err
	}
	return safefile.Replace(s.getPath(name), []byte(content), 0o600)
}

// removeFile ignores errors, of which the usual one is a missing file.
func (s session) removeFile(name string) { _ = os.Remove(s.getPath(name)) }

func (s session) acquireLock(ctx context.Context, name string, timeout time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(s.directory, 0o700); err != nil {
		return nil, err
	}
	return safefile.Lock(ctx, s.getPath(name), 0o600, timeout)
}

// isLogCurrent reports whether the note log name was written at version. A log is the version
// and then the notes' paths, each ending in NUL, so the cost does not depend on its length.
func (s session) isLogCurrent(name, version string) bool {
	file, err := os.Open(s.getPath(name))
	if err != nil {
		return false
	}
	defer file.Close()
	stored, _ := bufio.NewReader(file).ReadString(0)
	return stored == version+"\x00"
}

func (s session) readLog(name string) map[string]bool {
	content := s.readFile(name)
	hasPath := make(map[string]bool, strings.Count(content, "\x00"))
	for path := range strings.SplitSeq(content, "\x00") {
		hasPath[path] = true
	}
	return hasPath
}

func (s session) writeLog(name, version string, paths []string) error {
	return s.writeFile(name, version+"\x00"+strings.Join(paths, "\x00")+"\x00")
}

func (s session) readTurnCount() int {
	count, _ := strconv.Atoi(s.readFile(turnCountFile))
	return count
}

// removeExpiredSessions is best effort: a leftover directory only uses disk space.
func (s session) removeExpiredSessions() {
	parent := filepath.Dir(s.directory)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > sessionRetention {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}
