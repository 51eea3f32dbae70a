package format

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

// idDigitCount is the number of hex digits that follow the lane's slug in a note id.
const idDigitCount = 12

// AssignIdentity returns the note for a valid header and a normalized body, with
// its Date, ID and Path set. An empty slug is derived from the subject. The id is a
// hash of the content, so that senders need no shared counter.
func (r *Roster) AssignIdentity(header Header, body, slug string, at time.Time) Note {
	sender := r.ResolveAddress(header.From).FindSingleParticipant()
	header.Date = at.Format(dateHeaderLayout)
	to, cc := r.ResolveAddress(header.To).Names(), r.ResolveAddress(header.Cc).Names()
	sum := sha256.Sum256(fmt.Appendf(nil, "nova-bus id v1\nfrom: %s\ndate: %s\nto: %s\ncc: %s\nre: %s\nsubject: %s\nkind: %s\nbody:\n%s",
		sender.Name, header.Date, strings.Join(to, "; "), strings.Join(cc, "; "), strings.Join(header.Re, "; "), header.Subject, header.Kind, body))
	digest := sum[:idDigitCount/2]
	header.ID = fmt.Sprintf("%s-%x", sender.Slug(), digest)
	path := fmt.Sprintf("%s/%s-%s-%x.md", sender.Lane, at.Format(fileNameLayout), cmp.Or(slug, MakeSlug(header.Subject), "note"), digest)
	return Note{Path: path, Header: header, At: at, Body: body}
}

// LaneOfID returns the lane that id belongs to, or "" if id is malformed.
func LaneOfID(id string) string {
	dashIndex := len(id) - idDigitCount - 1
	if dashIndex < 1 || id[dashIndex] != '-' || !isHex(id[dashIndex+1:]) || !isSlug(id[:dashIndex]) {
		return ""
	}
	return LanePrefix + id[:dashIndex]
}

// MakeSlug joins the runs of ASCII letters and digits in text with dashes, in lower
// case, and truncates the result to [MaxSlugBytes] at a dash if it can.
func MakeSlug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	if len(slug) > MaxSlugBytes {
		slug, _, _ = strings.CutLast(slug[:MaxSlugBytes], "-")
	}
	return slug
}

// ParseSlugFromPath returns the slug in a path made by [Roster.AssignIdentity].
func ParseSlugFromPath(path string) string {
	_, slugAndDigest, _ := strings.Cut(path, "Z-")
	if slug, _, found := strings.CutLast(slugAndDigest, "-"); found {
		return MakeSlug(slug)
	}
	return ""
}
