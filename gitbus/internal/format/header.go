package format

import "fmt"

// The values of the Kind header.
const (
	KindNote    = "note"
	KindReceipt = "receipt"
)

// NewThread is the Re value of a note that answers no other.
const NewThread = "new"

// A Header holds the header values of a note, as its author wrote them.
type Header struct {
	From, To, Cc, Date, ID string
	// Re holds the id or path of each note that this one answers.
	Re            []string
	Kind, Subject string
}

// HeaderKeys lists the header keys in the order in which they are written.
var HeaderKeys = []string{"From", "To", "Cc", "Date", "Id", "Re", "Kind", "Subject"}

// Fields returns pointers to the values in the order of [HeaderKeys]. The element
// for Re, which can repeat, is nil.
func (h *Header) Fields() [8]*string {
	return [...]*string{&h.From, &h.To, &h.Cc, &h.Date, &h.ID, nil, &h.Kind, &h.Subject}
}

// Values returns pointers to the values that a draft's author supplies.
func (h *Header) Values() []*string {
	values := []*string{&h.From, &h.To, &h.Cc, &h.Kind, &h.Subject}
	for i := range h.Re {
		values = append(values, &h.Re[i])
	}
	return values
}

// Render returns the text of a note or draft with this header. It omits empty values.
func (h *Header) Render(body string) []byte {
	var text []byte
	for i, field := range h.Fields() {
		values := h.Re
		if field != nil {
			values = []string{*field}
		}
		for _, value := range values {
			if value != "" {
				text = fmt.Appendf(text, "%s: %s\n", HeaderKeys[i], value)
			}
		}
	}
	return fmt.Appendf(text, "\n%s\n", body)
}

// IsValidKind reports whether kind is a valid Kind value. The header is optional.
func IsValidKind(kind string) bool { return kind == "" || kind == KindNote || kind == KindReceipt }

// ValidateHeader returns the problems of header. It checks neither the Id nor the
// targets of Re, which need the other notes.
func (r *Roster) ValidateHeader(header *Header) []string {
	problems := r.validateAddresses(header)
	if header.Subject == "" {
		problems = append(problems, "there is no Subject: line")
	}
	if !IsValidKind(header.Kind) {
		problems = append(problems, fmt.Sprintf("Kind: is %.60q, and must be note or receipt", header.Kind))
	}
	return problems
}
