package gitbus

import "gitnova/gitbus/internal/policy"

// Marks are the reasons to distrust a note. The zero value means that there is none.
type Marks struct {
	// Signature is one of the Signature constants, or empty if the sender or a keeper
	// signed the commit that last wrote the note, or the bus never had allowed_signers.
	Signature string
	// Edited is true if an earlier commit has a different body under the note's id.
	Edited bool
	// WrongLane is true if the note's From is not the owner of its lane.
	WrongLane bool
	// Retracted is true if the sender has withdrawn the note.
	Retracted bool
	// Withheld is true if the reader's fuse box quarantines the sender. The note then
	// has an id, a sender and a time, but no path, subject, header or body.
	Withheld bool
}

// The values of Marks.Signature.
const (
	SignatureMissing = policy.SignatureMissing // the commit is not signed
	SignatureWrong   = policy.SignatureWrong   // the signature is invalid, or is another participant's
	SignatureUnknown = policy.SignatureUnknown // this clone does not have the commit
)
