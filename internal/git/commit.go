package git

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"gitnova/internal/git/config"
	"gitnova/internal/git/odb"
	"gitnova/internal/git/sign"
)

// A Person is an author or a committer, with a timestamp.
type Person struct {
	Name, Email string
	When        time.Time
}

// String returns the form that commits and reflogs store. Like git, it removes
// the characters that would terminate the name, the email or the line.
func (p Person) String() string {
	return fmt.Sprintf("%s %d %s", p.formatIdentity(), max(p.When.Unix(), 0), p.When.Format(zoneLayout))
}

func (p Person) formatIdentity() string {
	return strings.TrimSpace(delimiterRemover.Replace(p.Name)) + " <" + delimiterRemover.Replace(p.Email) + ">"
}

var delimiterRemover = strings.NewReplacer("<", "", ">", "", "\n", "", "\r", "", "\x00", "")

// A Commit is a decoded commit.
type Commit struct {
	ID, Tree ID
	// Parents is empty at the boundary of a shallow clone.
	Parents           []ID
	Author, Committer Person
	Message           string
}

// Subject returns the first line of the message.
func (c *Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Parent returns the first parent, or the zero ID.
func (c *Commit) Parent() ID {
	if len(c.Parents) == 0 {
		return ID{}
	}
	return c.Parents[0]
}

func (r *Repo) readObject(id ID, expected odb.Type) ([]byte, error) {
	return r.readObjectLimited(id, expected, math.MaxInt64)
}

func (r *Repo) readObjectLimited(id ID, expected odb.Type, maxBytes int64) ([]byte, error) {
	read := func() (odb.Object, error) { return r.Objects.ReadLimited(id, maxBytes) }
	var found odb.Object
	var err error
	if expected == odb.Commit { // a partial clone has every commit that its refs reach
		found, err = read()
	} else {
		found, err = readOrFetch(r, id, read)
	}
	if err == nil && found.Type != expected {
		return nil, newTypeError(id, found.Type, expected)
	}
	return found.Data, err
}

func newTypeError(id ID, actual, expected odb.Type) error {
	return fmt.Errorf("object %s is a %s, not a %s", id, actual, expected)
}

// ReadBlob returns a blob's content, which callers must not modify.
func (r *Repo) ReadBlob(id ID) ([]byte, error) { return r.readObject(id, odb.Blob) }

// ErrTooLarge means that a blob exceeds the limit passed to ReadBlobLimited.
var ErrTooLarge = odb.ErrTooLarge

// ReadBlobLimited is ReadBlob for content of at most limit bytes. It does not
// inflate a larger blob.
func (r *Repo) ReadBlobLimited(id ID, limit int64) ([]byte, error) {
	return r.readObjectLimited(id, odb.Blob, limit)
}

// HashBlob returns the ID of a blob with the given content.
func HashBlob(content []byte) ID { return odb.Hash(odb.Blob, content) }

// ReadCommit reads a commit.
func (r *Repo) ReadCommit(id ID) (*Commit, error) {
	data, err := r.readObject(id, odb.Commit)
	if err != nil {
		return nil, err
	}
	commit, err := decodeCommit(string(data), r.ParseID)
	if err != nil {
		return nil, fmt.Errorf("read commit %s: %w", id, err)
	}
	boundary, err := r.ShallowBoundary()
	if commit.ID = id; boundary[id] {
		commit.Parents = nil
	}
	return commit, err
}

// ReadTreeID returns a commit's tree ID. The zero commit has the zero tree ID,
// which this package treats as an empty tree.
func (r *Repo) ReadTreeID(commit ID) (ID, error) {
	if commit.IsZero() {
		return ID{}, nil
	}
	c, err := r.ReadCommit(commit)
	if err != nil {
		return ID{}, err
	}
	return c.Tree, nil
}

// StageCommit encodes c in memory and sets c.ID. It signs c if commit.gpgsign is set.
func (r *Repo) StageCommit(ctx context.Context, c *Commit) error {
	return r.StageCommitWithConfig(ctx, c, r.Config)
}

// StageCommitWithConfig is StageCommit with the signing settings of signingConfig.
func (r *Repo) StageCommitWithConfig(ctx context.Context, c *Commit, signingConfig config.Config) error {
	if c.Tree.IsZero() {
		c.Tree = r.Objects.Stage(odb.Tree, nil)
	}
	data := encodeCommit(c, "")
	signature, err := sign.Signer{Config: signingConfig, Dir: r.GetBaseDirectory()}.SignCommit(ctx, data, c.Committer.formatIdentity())
	if err != nil {
		return err
	} else if signature != "" {
		data = encodeCommit(c, signature)
	}
	c.ID = r.Objects.Stage(odb.Commit, data)
	return nil
}

// signatureHeader is the commit header for OpenPGP, X.509 and SSH signatures.
const signatureHeader = "gpgsig "

// ReadSignature returns a commit's signature, or "", and the signed payload. It
// splits the stored bytes, because re-encoding the commit could change them.
func (r *Repo) ReadSignature(commit ID) (signature string, payload []byte, err error) {
	data, err := r.readObject(commit, odb.Commit)
	var armored []byte
	inHeader, inSignature, inOther := true, false, false
	for line := range bytes.Lines(data) {
		inHeader = inHeader && line[0] != '\n'
		if !inHeader || line[0] != ' ' {
			inSignature = inHeader && bytes.HasPrefix(line, []byte(signatureHeader))
			inOther = inHeader && bytes.HasPrefix(line, []byte("gpgsig")) // includes gpgsig-sha256
		}
		if inSignature {
			_, text, _ := bytes.Cut(line, []byte(" "))
			armored = append(armored, text...)
		} else if !inOther {
			payload = append(payload, line...)
		}
	}
	return string(armored), payload, err
}

// HasOneAuthor returns false if a commit has two author lines, or two emails in
// one line. For such a commit, git and ReadCommit would report different authors.
func (r *Repo) HasOneAuthor(commit ID) (bool, error) {
	data, err := r.readObject(commit, odb.Commit)
	header, _, _ := bytes.Cut(data, []byte("\n\n"))
	_, rest, _ := bytes.Cut(header, []byte("\nauthor "))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return !bytes.Contains(rest, []byte("\nauthor ")) && bytes.Count(line, []byte("<")) == 1 && bytes.Count(line, []byte(">")) == 1, err
}
