// Package validate holds the rules of a well-formed bus. Every kind of check and the
// pre-receive hook use it, so they cannot disagree.
//
// The rules have three levels, and each includes the one before:
//
//   - A snapshot ([Validator.ValidateAll], [Validator.ValidatePaths]): the layout, and
//     the format of notes, state files and policy files.
//   - A transition between two snapshots ([Validator.ValidateStaged]): the names, modes
//     and sizes of written files, and that notes, ids and receipts are not removed.
//     Problems that the transition does not touch are not reported.
//   - A range of commits ([Validator.ValidateHistory], [PreReceive]): the permission and
//     the authenticity of each commit's author.
//
// A violation is a [format.Finding]. An error means that validation could not finish.
package validate
