package bus

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gitnova/internal/bench/harness"
)

// A Baseline makes only the git calls that nova-tools' nova-bus makes for a verb.
// It parses no note and has no startup cost, so it is a lower bound on that
// tool's run time.
type Baseline struct{ Checkout }

// A script is a sequence of git calls that stops at the first error.
type script struct {
	Checkout
	lane string
	err  error
}

func (b Baseline) start() *script {
	s := &script{Checkout: b.Checkout, lane: fmt.Sprint("from-line", b.Line)}
	s.git("rev-parse", "--show-toplevel")
	s.git("rev-parse", "--absolute-git-dir")
	return s
}

func (s *script) git(args ...string) string {
	var out strings.Builder
	if s.err == nil {
		cmd := s.Bench.Command(s.Dir, "git", args...)
		cmd.Stdout = &out
		s.err = harness.Run(cmd)
	}
	return strings.TrimSpace(out.String())
}

func (s *script) runAsAuthor(args ...string) {
	s.git(append([]string{"-c", "user.name=" + s.name(), "-c", fmt.Sprintf("user.email=line%d@example.com", s.Line)}, args...)...)
}

func (s *script) write(path string, mode int, text string) {
	path = filepath.Join(s.Dir, path)
	_ = os.Mkdir(filepath.Dir(path), 0o777) // opening the file reports a failure
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	s.err = errors.Join(s.err, err)
}

func (s *script) preflight() {
	s.git("symbolic-ref", "--quiet", "--short", "HEAD")
	s.git("status", "--porcelain", "-z", "--untracked-files=all")
	s.git("fetch", "-q", "origin", "main")
	s.git("rev-parse", "--verify", "--quiet", "origin/main^{commit}")
	s.git("rev-list", "--count", "origin/main..HEAD")
}

func (s *script) publish(verb string, paths ...string) error {
	s.git(append([]string{"add", "--"}, paths...)...)
	s.runAsAuthor(append([]string{"commit", "-q", "-m", verb, "-m", "Nova-Bus: " + verb, "--"}, paths...)...)
	for attempt := 1; s.err == nil; attempt++ {
		s.git("rev-parse", "HEAD")
		if s.git("push", "-q", "origin", "HEAD:refs/heads/main"); s.err == nil || attempt == 25 {
			break
		}
		s.err = nil
		time.Sleep(time.Duration(min(attempt*50+rand.IntN(200), 1000)) * time.Millisecond)
		s.git("fetch", "-q", "origin", "main")
		s.runAsAuthor("rebase", "-q", "FETCH_HEAD")
	}
	return s.err
}

func (s *script) listChangesSinceCursor() {
	text, err := os.ReadFile(filepath.Join(s.Dir, s.lane, "CURSOR"))
	cursor, _, _ := strings.Cut(string(text), " ")
	s.err = errors.Join(s.err, err)
	s.git("rev-parse", "--verify", "--quiet", cursor+"^{commit}")
	s.git("merge-base", "--is-ancestor", cursor, "HEAD")
	s.git("diff", "--name-only", "-z", "--diff-filter=AM", "--no-renames", cursor+"..HEAD", "--", ":(glob)from-*/**")
}

// Send commits a note and its INDEX line, and pushes.
func (b Baseline) Send() error {
	s := b.start()
	s.preflight()
	digits := fmt.Sprintf("%012x", rand.Uint64()>>16)
	id, note := fmt.Sprintf("line%d-%s", b.Line, digits), s.lane+"/2027-01-01T0000Z-timing-"+digits+".md"
	s.write(note, os.O_EXCL, fmt.Sprintf("From: %s\nTo: Line0\nDate: Fri Jan  1 00:00:00 UTC 2027\nId: %s\nSubject: timing\n\nOne note.\n", b.name(), id))
	s.write(s.lane+"/INDEX", os.O_APPEND, id+"\t"+note+"\t2027-01-01T00:00:00Z\tLine0\t-\n")
	return s.publish("send", note, s.lane+"/INDEX")
}

// Receipt commits a line of RECEIPTS, and pushes.
func (b Baseline) Receipt(id string) error {
	s := b.start()
	s.preflight()
	s.write(s.lane+"/RECEIPTS", os.O_APPEND, "2027-01-01T00:00:00Z "+id+"\n")
	return s.publish("receipt", s.lane+"/RECEIPTS")
}

// Inbox lists the paths that changed after the cursor.
func (b Baseline) Inbox() error {
	s := b.start()
	s.listChangesSinceCursor()
	return s.err
}

// Advance is Inbox, and then commits a new CURSOR and pushes.
func (b Baseline) Advance() error {
	s := b.start()
	s.listChangesSinceCursor()
	head := s.git("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	s.preflight()
	s.write(s.lane+"/CURSOR", os.O_TRUNC, head+" 2027-01-01T00:00:00Z open=0\n")
	return s.publish("cursor", s.lane+"/CURSOR")
}
