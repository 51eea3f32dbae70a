// Package policy decides who may change which files of a bus, and verifies commit
// signatures.
//
// An [AccessPolicy] is read from three root files: the roster names the owner of each
// lane, .novaconfig names the keepers, who may change any file, and allowed_signers
// lists their keys. The pre-receive hook applies the policy of the old tip to a push.
// Where no hook runs, [FindSignatureMarks] lets a reader detect forged notes: it trusts
// the first allowed_signers in history, and later changes only if a keeper signed them.
package policy
