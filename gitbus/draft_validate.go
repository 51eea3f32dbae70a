package gitbus

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/secret"
)

func newDraftProblems(problems ...string) []Fault {
	var findings []Fault
	for _, problem := range problems {
		code := CodeInvalidDraft
		if format.IsUnknownNameProblem(problem) {
			code = CodeUnknownParticipant
		}
		findings = append(findings, Fault{Code: code, Reason: problem})
	}
	return findings
}

// completeDraft normalizes draft, fills in its sender from as, which may be empty,
// and validates its header against the bus. It returns every problem.
func completeDraft(view *store.View, draft *format.Draft, as string) ([]Fault, error) {
	findings := newDraftProblems(draft.Problems...)
	if draft.Headerless {
		return findings, nil // a finding for each missing header line would be redundant
	}
	findings = append(findings, normalizeDraft(draft)...)
	findings = append(findings, resolveSender(view.Roster, draft, as)...)
	findings = append(findings, validateAddresses(view.Roster, draft)...)
	if len(draft.Re) > format.MaxHeaderLines-len(format.HeaderKeys) || len(draft.Render("")) > format.MaxHeaderBytes/2 {
		return append(findings, newDraftProblems(format.DescribeOverLimit("header lines", format.MaxHeaderLines)+", or of 32 KiB of header")...), nil
	}
	if err := view.NormalizeTargets(draft.Re); err != nil {
		return nil, err
	}
	threadProblems, err := view.ValidateThread(&draft.Header)
	return append(findings, newDraftProblems(threadProblems...)...), err
}

func normalizeDraft(draft *format.Draft) []Fault {
	var problems []string
	draft.Re = slices.Clone(draft.Re) // the caller owns the original
	for _, value := range draft.Values() {
		if *value = strings.TrimSpace(*value); format.HasLineBreak(*value) {
			problems = append(problems, fmt.Sprintf("%.60q is more than one line, and would forge a header line", secret.Redact(*value)))
		}
	}
	if draft.ID != "" {
		problems = append(problems, "the draft has an Id: line; the tool assigns the id, and a note is sent once")
	}
	if draft.Date != "" {
		draft.AddNotice("replaced the draft's Date: %.60q with the current time in UTC", secret.Redact(draft.Date))
	}
	draft.Date, draft.Kind = "", strings.ToLower(draft.Kind)
	draft.NormalizeBody()
	return newDraftProblems(problems...)
}

func resolveSender(roster *format.Roster, draft *format.Draft, as string) []Fault {
	author := roster.ResolveAddress(draft.From).FindSingleParticipant()
	if as == "" {
		if draft.From == "" {
			return []Fault{{Code: CodeMissingSender, Reason: format.MissingFromProblem}}
		} else if author != nil && author.Lane == "" {
			return []Fault{{Code: CodeNoLane, Reason: (&format.NoLaneError{Name: author.Name}).Error()}}
		}
		return nil
	}
	sender, err := roster.FindSender(as)
	if invalid, ok := errors.AsType[*RequestError](convertError(err, "")); ok {
		return []Fault{{Code: invalid.Code, Field: invalid.Field, Reason: invalid.Reason}}
	}
	switch {
	case err != nil:
		return newDraftProblems(err.Error())
	case draft.From == "":
		draft.From = sender.Name
		if draft.Parsed {
			draft.AddNotice("wrote From: %s, which the draft did not have", sender.Name)
		}
	case author != nil && author != sender:
		return newDraftProblems(fmt.Sprintf("From: names %s, but you are sending as %s", author.Name, sender.Name))
	}
	return nil
}

// validateAddresses checks the header against the roster, and adds a notice for
// each recipient that could be read in two ways.
func validateAddresses(roster *format.Roster, draft *format.Draft) []Fault {
	problems := append(roster.FindUnaddressableUses(&draft.Header), roster.FindRetiredUses(&draft.Header)...)
	for _, problem := range roster.ValidateHeader(&draft.Header) {
		if problem != format.MissingFromProblem || draft.From != "" { // resolveSender reports a missing From
			problems = append(problems, problem)
		}
	}
	for _, token := range slices.Concat(roster.ResolveAddress(draft.To).Trimmed, roster.ResolveAddress(draft.Cc).Trimmed) {
		if omitted := roster.FindOmittedRecipient(token, &draft.Header); omitted != nil {
			problems = append(problems, fmt.Sprintf(`recipient %.100q parses as one name and a remark, which omits %s; separate recipients with ";", and put a remark in parentheses`, token, omitted.Name))
		} else {
			draft.AddNotice(`read %.100q as one name and a remark; to add a recipient, separate the names with ";"`, secret.Redact(token))
		}
	}
	for _, token := range roster.FindAmbiguousRemarks(draft.To + ";" + draft.Cc) {
		draft.AddNotice("read %.100q as %.100q and a remark, although the roster has a similar name with parentheses", secret.Redact(token), secret.Redact(roster.TrimAddressToken(token)))
	}
	return newDraftProblems(problems...)
}
