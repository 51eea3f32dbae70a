package main

import (
	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/selftalk"
)

const (
	ruleDocBanner = "this file contains rules: move the sentences below to another file, and NEVER weaken a rule to clear a finding"
	closingNote   = "only known SHAPES are detected: tone, irony and unmarked quotations are not recognized, " +
		"so a finding may be harmless, and a pass means only that no known shape occurs"
)

type report struct {
	out  *event.Writer
	list *event.Listing
}

func newReport(out *event.Writer, limit int) *report {
	return &report{out: out, list: event.NewListing(out, "SELFTALK", "--max", limit)}
}

func (r *report) emitSkipped(path string) {
	r.list.Emit("skip", event.New("SELFTALK SKIP").Arg("file", path).Paren("reason", "--skip"))
}

// emitFile emits the STANDING and DATED claims of file, then its installations,
// which follow a banner in a rule document.
func (r *report) emitFile(file selftalk.FileResult) {
	path := file.Path
	var installations []selftalk.Claim
	for _, claim := range file.Claims {
		// The text format of STANDING and DATED has no line number.
		newEvent := func(token string) *event.Event {
			return event.New(token).Arg("file", path).Int("line", claim.Line).JSONOnly()
		}
		switch claim.Shape {
		case selftalk.Dated:
			r.list.Emit("dated", newEvent("SELFTALK DATED").Message("text", claim.Text).Truncated())
		case selftalk.Standing:
			r.list.Emit("standing", newEvent("SELFTALK FAIL").Message("class", "STANDING").Message("text", claim.Text).Truncated())
		default:
			installations = append(installations, claim)
		}
	}
	if file.IsRuleDocument && len(installations) > 0 {
		r.list.Emit("ruledoc", event.New("SELFTALK RULEDOC").Arg("file", path).Message("note", ruleDocBanner))
	}
	for _, claim := range installations {
		r.list.Emit("installation", event.New("SELFTALK FAIL").Location(path, claim.Line).
			Message("class", "INSTALLATION").Arg("shape", string(claim.Shape)).Message("text", claim.Text).Truncated())
	}
}

func (r *report) emitSummary(counts selftalk.Counts) error {
	r.list.Close()
	newSummary := func(token string) *event.Event {
		return event.New(token).Stdout().Int("files", counts.Files).Int("claims", counts.Standing+counts.Dated).
			Int("standing", counts.Standing).Int("installations", counts.Installations).Int("dated", counts.Dated)
	}
	defer r.out.Emit(event.New("SELFTALK NOTE").Arg("note", closingNote))
	if !counts.HasFindings() {
		r.out.Emit(newSummary("SELFTALK OK"))
		return nil
	}
	r.out.Emit(newSummary("SELFTALK FAIL").Int("shown", r.list.CountShown("standing", "installation")))
	return cli.ErrCheckFailed
}
