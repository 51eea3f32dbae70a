// Package bus times git nova-bus beside the git calls that nova-tools makes.
package bus

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"gitnova/internal/bench/harness"
)

// A Shape is the size of a synthetic bus. Its participants are Line0, Line1 and
// so on, in the lanes from-line0, from-line1.
type Shape struct {
	Notes, Lanes int
	// Commits is the number of commits that add notes. Zero means at most 1,000.
	Commits int
	// HasCustomIDs gives the notes ids that are not hashes of their content.
	HasCustomIDs bool
	// HasSigners adds an allowed_signers file without keys, so that readers look for the signature of each note.
	HasSigners bool
	// Route, if set, returns note i's sender and recipient, and whether it replies
	// to the last note that the sender received.
	Route func(i int) (from, to int, answers bool)
}

var words = strings.Fields(`backup build cache deploy disk flake index lease log merge patch quota restore
review shard timeout the a of and to is on for with after before failed passed again slow because please today`)

// Generate writes a bus as a new, packed, bare repository.
func Generate(b *harness.Bench, dir string, shape Shape) error {
	if err := harness.Run(b.Command("", "git", "init", "-q", "--bare", "-b", "main", dir)); err != nil {
		return err
	}
	stream, sink := io.Pipe()
	go func() {
		out := bufio.NewWriter(sink)
		shape.write(out)
		sink.CloseWithError(out.Flush())
	}()
	load := b.Command(dir, "git", "-c", "core.compression=1", "fast-import", "--quiet")
	load.Stdin = stream
	return errors.Join(harness.Run(load), stream.Close(), harness.Run(b.Command(dir, "git", "repack", "-adfq", "--window=4", "--depth=50")))
}

func (s Shape) write(out io.Writer) {
	random := harness.NewRandom(1, uint64(s.Notes))
	at := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	commit := func(lane int) {
		fmt.Fprintf(out, "commit refs/heads/main\ncommitter Line%d <line%[1]d@example.com> %d +0000\ndata 5\nnotes\n", lane, at.Unix())
	}
	file := func(path, text string) { fmt.Fprintf(out, "M 100644 inline %s\ndata %d\n%s\n", path, len(text), text) }
	phrase := func(n, vocabulary int) string {
		picked := make([]string, n)
		for i := range picked {
			picked[i] = words[random.IntN(vocabulary)]
		}
		return strings.Join(picked, " ")
	}

	commit(0)
	roster := make([]string, s.Lanes)
	for i := range roster {
		roster[i] = fmt.Sprintf(`{"name": "Line%d", "lane": "from-line%[1]d", "git_name": "Line%[1]d", "git_email": "line%[1]d@example.com"}`, i)
	}
	file("participants.json", `{"participants": [`+"\n"+strings.Join(roster, ",\n")+"\n]}\n")
	file(".gitattributes", "from-*/INDEX merge=union\nfrom-*/RECEIPTS merge=union\n")

	if s.HasSigners {
		file("allowed_signers", "# no keys\n")
	}

	if s.Commits == 0 {
		s.Commits = 1000
	}
	perCommit := max(s.Notes/s.Commits, 1)
	indexes := make([]strings.Builder, s.Lanes)
	type received struct {
		id   string
		from int
	}
	last := make([]received, s.Lanes)
	for first := 0; first < s.Notes; first += perCommit {
		author, touched := random.IntN(s.Lanes), map[int]bool{}
		commit(author)
		for i := first; i < min(first+perCommit, s.Notes); i++ {
			from, to, answers := author, (author+1+random.IntN(s.Lanes-1))%s.Lanes, random.IntN(5) < 3
			if s.Route != nil {
				from, to, answers = s.Route(i)
			}
			re, reLine := "-", ""
			if answers && last[from].id != "" {
				re, to, last[from] = last[from].id, last[from].from, received{}
				reLine = "Re: " + re + "\n"
			}
			at = at.Add(time.Duration(30+random.IntN(270)) * time.Second)
			date, subject := at.Format("Mon Jan  2 15:04:05 UTC 2006"), phrase(4, 16)
			paragraphs := make([]string, 1+random.IntN(5))
			for index := range paragraphs {
				paragraphs[index] = phrase(60, len(words)) + "."
			}
			body := strings.Join(paragraphs, "\n\n")
			// The id is the hash that SPEC.md defines, as in a note that send writes.
			sum := sha256.Sum256(fmt.Appendf(nil, "nova-bus id v1\nfrom: Line%d\ndate: %s\nto: Line%d\ncc: \nre: %s\nsubject: %s\nkind: \nbody:\n%s",
				from, date, to, strings.TrimPrefix(re, "-"), subject, body))
			if s.HasCustomIDs {
				sum = sha256.Sum256(sum[:])
			}
			id := fmt.Sprintf("line%d-%x", from, sum[:6])
			path := fmt.Sprintf("from-line%d/%s-%s-%x.md", from, at.Format("2006-01-02T1504Z"), strings.ReplaceAll(subject, " ", "-"), sum[:6])
			file(path, fmt.Sprintf("From: Line%d\nTo: Line%d\nDate: %s\nId: %s\n%sSubject: %s\n\n%s\n", from, to, date, id, reLine, subject, body))
			fmt.Fprintf(&indexes[from], "%s\t%s\t%s\tLine%d\t%s\n", id, path, at.Format(time.RFC3339), to, re)
			last[to], touched[from] = received{id, from}, true
		}
		for lane := range touched {
			file(fmt.Sprintf("from-line%d/INDEX", lane), indexes[lane].String())
		}
	}
}

// A Checkout is one participant's clone.
type Checkout struct {
	Bench *harness.Bench
	Dir   string
	// Line is the participant's number.
	Line int
	// Program replaces git-nova-bus, unless it is empty.
	Program string
}

// Clone clones remote into the bench's directory, and runs join as participant line.
func Clone(b *harness.Bench, remote, name string, line int) (Checkout, error) {
	c := Checkout{Bench: b, Dir: filepath.Join(b.Dir, name), Line: line}
	if err := harness.Run(b.Command("", "git", "clone", "-q", remote, c.Dir)); err != nil {
		return c, err
	}
	return c, c.Run("join", "--as", c.name(), "--receipt-max-words", "40")
}

func (c Checkout) name() string { return fmt.Sprint("Line", c.Line) }

// Run runs git-nova-bus in the checkout.
func (c Checkout) Run(args ...string) error {
	return harness.Run(c.Bench.Command(c.Dir, cmp.Or(c.Program, "git-nova-bus"), args...))
}

// Send sends a new note to Line0.
func (c Checkout) Send() error {
	return c.Run("send", "--to", "Line0", "--subject", "timing", "-m", fmt.Sprint("Note ", rand.Uint64(), "."))
}
