package format

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a note's attachments. Installed hooks reject a larger file.
const (
	MaxAttachmentBytes      = MaxNoteBytes
	MaxTotalAttachmentBytes = 32 << 20
	MaxAttachmentCount      = 100
	maxAttachmentNameBytes  = 255
)

const (
	// attachmentDirectory starts with a dot, so installed hooks accept it in a lane.
	attachmentDirectory = ".attachments/"
	// AttachmentAttributesFile is relative to a lane.
	AttachmentAttributesFile = attachmentDirectory + AttributesFile
	// AttachmentAttributes is its content, which stops git from converting attachments in a working tree.
	AttachmentAttributes = "* -text -ident !working-tree-encoding\n"

	attachmentLinePrefix = "Attachment: "
)

// An Attachment is one line of the manifest, the last paragraph of a note's body.
// The manifest is part of the body so that the note's id covers the content.
type Attachment struct {
	Name   string
	Size   int
	SHA256 string
}

// NewAttachment returns the manifest entry for content.
func NewAttachment(name string, content []byte) Attachment {
	return Attachment{Name: name, Size: len(content), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
}

// GetPath returns the file that stores the content. It never contains Name. An empty
// attachment has no file.
func (a Attachment) GetPath(lane string) string { return lane + "/" + attachmentDirectory + a.SHA256 }

func (a Attachment) formatLine() string {
	return fmt.Sprintf("%s%s (%d bytes, sha256 %s)", attachmentLinePrefix, a.Name, a.Size, a.SHA256)
}

// IsAttachmentPath reports whether path is in the attachment directory of a lane.
func IsAttachmentPath(path string) bool {
	_, name, inLane := cutLane(path)
	return inLane && strings.HasPrefix(name, attachmentDirectory)
}

// IsAttachmentIntact reports whether content belongs at path, which is in an attachment directory.
func IsAttachmentIntact(path string, content []byte) bool {
	lane := LaneOf(path)
	return path == NewAttachment("", content).GetPath(lane) || path == lane+"/"+AttachmentAttributesFile && string(content) == AttachmentAttributes
}

// ValidateAttachments returns the problems of the names and sizes in manifest.
func ValidateAttachments(manifest []Attachment) (problems []string) {
	if len(manifest) > MaxAttachmentCount {
		return []string{DescribeOverLimit("attachments", MaxAttachmentCount)}
	}
	totalBytes := 0
	for i, attachment := range manifest {
		name := attachment.Name
		switch totalBytes += attachment.Size; {
		case !isFileName(name):
			problems = append(problems, fmt.Sprintf("invalid attachment name %.100q: expected a UTF-8 file name of at most %d bytes, without a directory, a drive or control characters", name, maxAttachmentNameBytes))
		case slices.ContainsFunc(manifest[:i], func(other Attachment) bool { return strings.EqualFold(other.Name, name) }):
			problems = append(problems, fmt.Sprintf("two attachments are named %q, ignoring case; rename one", name))
		case attachment.Size > MaxAttachmentBytes:
			problems = append(problems, fmt.Sprintf("attachment %q: %s", name, DescribeOverLimit("bytes", MaxAttachmentBytes)))
		}
	}
	if totalBytes > MaxTotalAttachmentBytes {
		problems = append(problems, DescribeOverLimit("bytes of attachments", MaxTotalAttachmentBytes))
	}
	return problems
}

// isFileName reports whether a program that saves a file as name stays in its directory.
func isFileName(name string) bool {
	hasDrive := len(name) > 1 && name[1] == ':'
	return strings.Trim(name, ". ") != "" && len(name) <= maxAttachmentNameBytes && utf8.ValidString(name) && !hasDrive &&
		!strings.ContainsAny(name, `/\`) && !HasLineBreak(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

// AddManifest appends manifest to the normalized body, and returns its problems.
func (d *Draft) AddManifest(manifest []Attachment) (problems []string) {
	if problems = ValidateAttachments(manifest); problems != nil || len(manifest) == 0 {
		return problems
	}
	if d.Body = AppendManifest(d.Body, manifest); len(d.Render(d.Body)) > MaxNoteBytes-reservedBytes {
		return []string{"with the list of attachments, " + DescribeOverLimit("bytes", MaxNoteBytes)}
	}
	return nil
}

// AppendManifest returns a normalized body followed by manifest.
func AppendManifest(body string, manifest []Attachment) string {
	if len(manifest) == 0 {
		return body
	}
	lines := []string{body, ""}
	for _, attachment := range manifest {
		lines = append(lines, attachment.formatLine())
	}
	return strings.Join(lines, "\n")
}

// CutManifest is the inverse of [AppendManifest]. It returns body unchanged if its
// last paragraph is not a valid manifest.
func CutManifest(body string) (text string, manifest []Attachment) {
	text, paragraph, _ := strings.CutLast(body, "\n\n")
	for line := range strings.SplitSeq(paragraph, "\n") {
		name, details, _ := strings.CutLast(strings.TrimPrefix(line, attachmentLinePrefix), " (")
		sizeText, digest, _ := strings.Cut(strings.TrimSuffix(details, ")"), " bytes, sha256 ")
		size, _ := strconv.Atoi(sizeText) // the comparison with line detects an invalid number
		attachment := Attachment{Name: name, Size: size, SHA256: digest}
		if size < 0 || len(digest) != 2*sha256.Size || !isHex(digest) || attachment.formatLine() != line {
			return body, nil
		}
		manifest = append(manifest, attachment)
	}
	if ValidateAttachments(manifest) != nil {
		return body, nil
	}
	return text, manifest
}
