// Package format parses, renders and validates the formats that a bus stores:
// notes and drafts, the roster, the state files of a lane, and commit trailers.
//
// It works on bytes and paths only. It reads no repository and imports no git
// code, so a rule that needs another file of the bus belongs in package store or
// validate.
//
// A bus has a roster, participants.json, and one directory for each sender, called
// a lane. The table in lanefile.go defines the files that a lane may contain. To
// add a kind of file, add a row there and write its codec in a new file.
//
// Validation functions return problems: strings that describe invalid user data.
// An error means that parsing could not continue.
package format
