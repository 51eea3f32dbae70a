package format

import "strings"

const (
	// trailerKey starts the line of a commit message that names the bus operation.
	trailerKey = "Nova-Bus:"
	// nonceKey starts a line that distinguishes two sends of the same text in the
	// same second, whose notes and commits would otherwise be identical.
	nonceKey = "Nova-Bus-Nonce:"
)

// The values of the Nova-Bus trailer. SendTrailer is followed by the note's id.
const (
	SendTrailer    = "send "
	ReceiptTrailer = "receipt"
	CursorTrailer  = "cursor"
	InitTrailer    = "commit"
)

// RenderCommitMessage returns the message of a bus commit. An empty nonce is omitted.
func RenderCommitMessage(subject, trailer, nonce string) string {
	message := Escape(subject) + "\n\n" + trailerKey + " " + trailer + "\n"
	if nonce != "" {
		message += nonceKey + " " + nonce + "\n"
	}
	return message
}

// ParseTrailer returns the value of the Nova-Bus trailer of a commit message.
func ParseTrailer(message string) (trailer string, found bool) {
	return findTrailerValue(message, trailerKey)
}

// ParseNonce returns the nonce of a commit message, or "". nova-tools writes none.
func ParseNonce(message string) string {
	nonce, _ := findTrailerValue(message, nonceKey)
	return nonce
}

// ParseSentID returns the note id in the message of a send, or "" for any other commit.
func ParseSentID(message string) string {
	trailer, _ := ParseTrailer(message)
	if id, isSend := strings.CutPrefix(trailer, SendTrailer); isSend {
		return id
	}
	return ""
}

// ReplaceSentID returns the message of a send with oldID replaced by newID.
func ReplaceSentID(message, oldID, newID string) string {
	const prefix = trailerKey + " " + SendTrailer
	return strings.Replace(message, prefix+oldID, prefix+newID, 1)
}

func findTrailerValue(message, key string) (value string, found bool) {
	for line := range strings.Lines(message) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), key); found {
			return strings.TrimSpace(value), true
		}
	}
	return "", false
}
