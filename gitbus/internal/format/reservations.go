package format

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"gitnova/gitbus/internal/pathglob"
)

const (
	// ReservationsFile lists the grants of a lane's owner, and the grants of other
	// participants that the owner has revoked.
	ReservationsFile = ".reservations"
	// MaxReservationsBytes is the size limit of that file.
	MaxReservationsBytes = 8 << 20
	// TaskPrefix starts a pattern that is a name, and not a path.
	TaskPrefix = "task:"
)

// The values of the Nova-Bus trailer for a change to [ReservationsFile].
const (
	ReserveTrailer = "reserve"
	ReleaseTrailer = "release"
)

// A GrantMode is the first field of a line of [ReservationsFile].
type GrantMode string

// The modes. A revocation is in the lane of the participant who forced the release,
// because installed hooks do not let anyone else write to the holder's lane.
const (
	ModeExclusive GrantMode = "exclusive"
	ModeShared    GrantMode = "shared"
	ModeRevoked   GrantMode = "revoked"
)

// A Grant is one line of [ReservationsFile].
type Grant struct {
	Mode    GrantMode
	Expires time.Time
	// ID identifies the request that created the grant. A revocation repeats the Expires,
	// ID and Pattern of the grant that it ends, so it does not apply to a later one.
	ID      string
	Pattern pathglob.Pattern
	Reason  string
}

// The letters of a grant's flags field.
const (
	flagFile        = "f"
	flagFoldCase    = "i"
	flagFoldUnicode = "u"
)

// Render returns the line of g.
func (g *Grant) Render() string {
	flags := ""
	if g.Pattern.IsFile {
		flags += flagFile
	}
	if g.Pattern.Folding&pathglob.FoldCase != 0 {
		flags += flagFoldCase
	}
	if g.Pattern.Folding&pathglob.FoldUnicode != 0 {
		flags += flagFoldUnicode
	}
	return JoinFields(string(g.Mode), RenderTimestamp(g.Expires), g.ID, flags, g.Pattern.Text, g.Reason)
}

// ParseGrant parses a line of [ReservationsFile]. It does not validate the pattern.
func ParseGrant(line string) (grant Grant, err error) {
	var fields [6]string
	if !SplitFields(line, fields[:]) {
		return grant, errors.New("invalid reservation: expected the tab-separated fields mode, expiry, id, flags, pattern and reason")
	}
	// SplitFields reads the file name "-" as an empty field.
	grant = Grant{Mode: GrantMode(fields[0]), ID: fields[2], Pattern: pathglob.Pattern{Text: cmp.Or(fields[4], "-")}, Reason: fields[5]}
	if grant.Mode != ModeExclusive && grant.Mode != ModeShared && grant.Mode != ModeRevoked {
		return grant, fmt.Errorf("invalid reservation mode %.40q: expected exclusive, shared or revoked", fields[0])
	} else if grant.Expires, err = time.Parse(time.RFC3339, fields[1]); err != nil {
		return grant, fmt.Errorf("invalid reservation expiry %.40q: expected a timestamp such as %s", fields[1], timestampLayout)
	}
	grant.Pattern.IsFile = strings.Contains(fields[3], flagFile)
	if strings.Contains(fields[3], flagFoldCase) {
		grant.Pattern.Folding |= pathglob.FoldCase
	}
	if strings.Contains(fields[3], flagFoldUnicode) {
		grant.Pattern.Folding |= pathglob.FoldUnicode
	}
	return grant, nil
}

// ValidatePattern returns an error unless text is a task name or a glob that a grant can store.
func ValidatePattern(text string) error {
	name, isTask := strings.CutPrefix(text, TaskPrefix)
	switch {
	case len(text) > pathglob.MaxBytes:
		return errors.New(DescribeOverLimit("bytes", pathglob.MaxBytes))
	case !utf8.ValidString(text) || Escape(text) != text:
		return errors.New("it contains a control character or invalid UTF-8")
	case isTask && strings.TrimSpace(name) == "":
		return errors.New("the task name is empty")
	case isTask:
		return nil
	}
	return pathglob.Validate(text)
}

func parseGrantRecord(line string) (target string, err error) {
	grant, err := ParseGrant(line)
	if err != nil {
		return "", err
	} else if err := ValidatePattern(grant.Pattern.Text); err != nil {
		return "", fmt.Errorf("invalid reservation pattern %.100q: %w", grant.Pattern.Text, err)
	}
	return "", nil
}
