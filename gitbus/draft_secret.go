package gitbus

import (
	"errors"
	"fmt"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/secret"
	"gitnova/internal/textfile"
)

// rejectSecrets returns a *Failed if draft or options contain a credential. It must
// run before other validation, whose messages quote these values.
func rejectSecrets(draft *format.Draft, options SendOptions) error {
	var problems []Fault
	addProblem := func(field Field, location string, match secret.Match) {
		problems = append(problems, Fault{Code: CodeCredential, Field: field, Reason: fmt.Sprintf("%s contains a credential (%s)", location, match.Kind)})
	}
	scan := func(field Field, location, text string) {
		for match := range secret.FindAll(text) {
			addProblem(field, location, match)
			break
		}
	}
	for i, value := range draft.Fields() {
		if value != nil {
			scan("", format.HeaderKeys[i]+":", *value)
		}
	}
	scan("", "Re:", strings.Join(draft.Re, " ")+" "+options.ReplyTo)
	scan(FieldAs, "the value", options.As)
	scan(FieldSlug, "the value", options.Slug)
	scanLines := func(location, text string) {
		for match := range secret.FindAll(text) {
			addProblem("", fmt.Sprintf("line %d of %s", 1+strings.Count(text[:match.Start], "\n"), location), match)
			break
		}
	}
	scanLines("the body", draft.Body)
	for _, attachment := range options.Attachments {
		scan("", "the name of an attachment", attachment.Name)
		scanLines(fmt.Sprintf("attachment %.100q", secret.Redact(attachment.Name)), string(textfile.ToUTF8(attachment.Content)))
	}
	return newFailed(problems...)
}

// redactProblems removes credentials from the problems in err, and returns err.
func redactProblems(err error) error {
	if failed, ok := errors.AsType[*Failed](err); ok {
		for i, problem := range failed.Faults {
			failed.Faults[i].Place, failed.Faults[i].Reason = secret.Redact(problem.Place), secret.Redact(problem.Reason)
		}
	}
	return err
}
