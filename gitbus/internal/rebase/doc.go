// Package rebase reapplies unpublished bus commits on a new remote tip. Its [Rules]
// implement the Rules interface of package publish.
//
// Participants write only to their own lanes, so two sides change the same file only
// when one lane has two checkouts. Such a file is merged by its [format.MergeStrategy];
// a file without one is a [ConflictError]. A rebase also repairs what the new base
// invalidates: a colliding note id, a cursor that names a rewritten commit, and the
// recipients in INDEX after a roster change.
package rebase
