// Package store reads the files of one snapshot of a bus, which may be a commit, the
// git index or a directory.
//
// A [View] pairs a snapshot with its roster, and lists lanes, parses notes and
// resolves ids. A [TreeReader] opens the views of many commits, including those whose
// roster is missing or invalid. The package never writes to the bus.
//
// An error from this package means that something could not be read. Invalid content
// is returned as data, such as [ParsedNote].Unreadable, so that one bad file does not
// hide the others.
package store
