package gitbus

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/textfile"
)

// The size limits of one attachment, and of all attachments of a note.
const (
	MaxAttachmentBytes      = format.MaxAttachmentBytes
	MaxTotalAttachmentBytes = format.MaxTotalAttachmentBytes
)

// CodeUnknownAttachment means that a note has no attachment with the requested name.
const CodeUnknownAttachment Code = "unknown_attachment"

// An Attachment is a file to send with a note. Its content is stored byte for byte.
type Attachment struct {
	// Name is a file name without a directory. It must be unique in the note, ignoring case.
	Name    string
	Content []byte
}

// An AttachmentInfo describes an attachment of a stored note.
type AttachmentInfo struct {
	Name string
	Size int
	// SHA256 is the hash of the content, in hexadecimal.
	SHA256 string
}

// ReadAttachments reads the files at paths, and names each after the last element of
// its path. It returns a *Failed as soon as they exceed a size limit.
func ReadAttachments(paths ...string) ([]Attachment, error) {
	var attachments []Attachment
	totalBytes := 0
	for _, path := range paths {
		content, err := readAttachmentFile(path)
		if format.IsErrorType[*textfile.TooLargeError](err) {
			return nil, newFailed(Fault{Place: path, Code: CodeInvalidDraft, Reason: format.DescribeOverLimit("bytes for an attachment", MaxAttachmentBytes)})
		} else if err != nil {
			return nil, err
		}
		attachments = append(attachments, Attachment{Name: filepath.Base(path), Content: content})
		if totalBytes += len(content); totalBytes > format.MaxTotalAttachmentBytes {
			return nil, newFailed(newDraftProblems(format.ValidateAttachments(buildManifest(attachments))...)...)
		}
	}
	return attachments, nil
}

func readAttachmentFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return textfile.ReadRaw(file, path, MaxAttachmentBytes)
}

func buildManifest(attachments []Attachment) []format.Attachment {
	manifest := make([]format.Attachment, len(attachments))
	for i, attachment := range attachments {
		manifest[i] = format.NewAttachment(attachment.Name, attachment.Content)
	}
	return manifest
}

// addAttachmentFiles adds to files the stored form of the attachments of a note in lane.
func (s *sendOperation) addAttachmentFiles(files map[string][]byte, lane string) {
	for i, attachment := range s.options.Attachments {
		if len(attachment.Content) > 0 {
			files[s.manifest[i].GetPath(lane)] = attachment.Content
			files[lane+"/"+format.AttachmentAttributesFile] = []byte(format.AttachmentAttributes)
		}
	}
}

// splitAttachments returns the body of note without its manifest. A manifest that
// names a file which the lane lacks is only text, as in a quoted note.
func splitAttachments(view *store.View, note *format.Note) (body string, attachments []AttachmentInfo, err error) {
	body, manifest := format.CutManifest(note.Body)
	for _, attachment := range manifest {
		if entry, err := view.Lookup(attachment.GetPath(format.LaneOf(note.Path))); err != nil || attachment.Size > 0 && !entry.Mode.IsFile() {
			return note.Body, nil, err
		}
		attachments = append(attachments, AttachmentInfo(attachment))
	}
	return body, attachments, nil
}

// readAttachment returns the content of the attachment of note with name, ignoring case.
func readAttachment(view *store.View, note *Note, name string) ([]byte, error) {
	info, err := findByName(note.Attachments, func(info AttachmentInfo) string { return info.Name }, name, note.Target())
	if err != nil {
		return nil, err
	}
	return readAttachmentContent(view, format.LaneOf(note.Path), info)
}

// findByName returns the attachment with name, ignoring case. Its error names the note as location.
func findByName[Item Attachment | AttachmentInfo](attachments []Item, getName func(Item) string, name, location string) (found Item, err error) {
	var quotedNames []string
	for _, attachment := range attachments {
		if strings.EqualFold(getName(attachment), name) {
			return attachment, nil
		}
		quotedNames = append(quotedNames, fmt.Sprintf("%q", getName(attachment)))
	}
	reason := fmt.Sprintf("it has no attachment named %.100q", name)
	if quotedNames != nil {
		reason += "; it has " + strings.Join(quotedNames, ", ")
	}
	return found, newFailed(Fault{Place: location, Code: CodeUnknownAttachment, Reason: reason})
}

// readAttachmentContent returns the stored content of an attachment in lane, after verifying it against info.
func readAttachmentContent(view *store.View, lane string, info AttachmentInfo) (content []byte, err error) {
	expected := format.Attachment(info)
	path := expected.GetPath(lane)
	if info.Size > 0 {
		if content, err = view.Files.ReadFile(path, MaxAttachmentBytes); err != nil {
			return nil, err
		}
	}
	if format.NewAttachment(info.Name, content) != expected {
		return nil, newFailed(Fault{Place: path, Code: CodeInvalidBus, Reason: fmt.Sprintf("attachment %q does not have the size and SHA-256 that its note records; restore the file from git's history", info.Name)})
	}
	return content, nil
}
