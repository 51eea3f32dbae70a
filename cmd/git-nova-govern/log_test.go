package main

import (
	"encoding/json/jsontext"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func TestVectorsAreReproduced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	scripttest.MustWriteFile(t, filepath.Join(dir, "key"), "ed25519-private:"+strings.Repeat("01", 32)+"\n")
	type step struct {
		Entry     int            `json:"entry"`
		Proposal  string         `json:"proposal"`
		Policy    string         `json:"policy"`
		Approvals []string       `json:"approvals"`
		Decision  jsontext.Value `json:"decision"`
	}
	steps := map[int]step{}
	for line := range strings.Lines(scripttest.MustReadFile(t, governtest.VectorsDir, "decisions.jsonl")) {
		s := governtest.DecodeJSON[step](line)
		steps[s.Entry] = s
	}
	for i, line := range strings.Split(strings.TrimSpace(scripttest.MustReadFile(t, governtest.VectorsDir, "receipts.jsonl")), "\n") {
		common := fmt.Sprintf("%s --issued-at 2026-01-01T00:00:%02dZ", governtest.SignedLogFlags, i)
		s, isDecision := steps[i+1]
		args, expected, expectedCode := []string{}, `{"outcome":`+line+"}\n", 0
		if isDecision {
			common = "evaluate" + common
			args = append(args, "--proposal", filepath.Join(governtest.VectorsDir, s.Proposal), "--policy", filepath.Join(governtest.VectorsDir, s.Policy))
			for _, id := range s.Approvals {
				args = append(args, "--approval", id)
			}
			expected = fmt.Sprintf(`{"decision":%s,"receipt":%s}`+"\n", s.Decision, line)
			if !strings.Contains(line, `"verdict":"allow"`) {
				expectedCode = 1
			}
			governtest.AssertSchema(t, "decision.v1", string(s.Decision), true)
		} else {
			common = "record-outcome" + common
			outcome := governtest.DecodeJSON[map[string]string](line)
			for flag, field := range map[string]string{"decision-receipt": "decision_receipt_id", "status": "status", "request-sha256": "request_sha256", "response-sha256": "response_sha256"} {
				if outcome[field] != "" {
					args = append(args, "--"+flag, outcome[field])
				}
			}
		}
		if actual, code := governtest.Run(t, dir, common, args...); actual != expected || code != expectedCode {
			t.Fatalf("entry %d: exit %d\nactual   %s\nexpected %s", i+1, code, actual, expected)
		}
	}
	if scripttest.MustReadFile(t, dir, "log") != scripttest.MustReadFile(t, governtest.VectorsDir, "receipts.jsonl") || scripttest.MustReadFile(t, dir, "anchor") != scripttest.MustReadFile(t, governtest.VectorsDir, "anchor.jsonl") {
		t.Error("the log or the anchor differs from the vectors")
	}
	governtest.AssertLogSchemas(t, dir)
}

func TestVectorsVerifyAsExpected(t *testing.T) {
	t.Parallel()
	rows := strings.Split(strings.TrimSpace(scripttest.MustReadFile(t, governtest.VectorsDir, "EXPECTED.tsv")), "\n")[1:]
	if len(rows) != 17 {
		t.Fatalf("%d rows", len(rows))
	}
	replacer := strings.NewReplacer("anchor beyond end of log", "beyond the end of the log", "log line", "log: line")
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		output, code := governtest.Run(t, governtest.VectorsDir, "verify-log --log "+cells[0])
		if fmt.Sprint(code) != cells[1] {
			t.Errorf("%s: exit %d\n%s", cells[0], code, output)
		}
		for location := range strings.SplitSeq(strings.TrimPrefix(cells[2], "-"), "; ") {
			// The first mention of an entry or a line must be the expected one.
			first := strings.Index(output, strings.TrimRight(replacer.Replace(location), "0123456789"))
			if first < 0 || !strings.HasPrefix(output[first:], replacer.Replace(location)) {
				t.Errorf("%s: %q is not the first reported location in\n%s", cells[0], location, output)
			}
		}
	}
}

func TestSchemasAreStrict(t *testing.T) {
	t.Parallel()
	log := strings.Split(scripttest.MustReadFile(t, governtest.VectorsDir, "receipts.jsonl"), "\n")
	anchor, _, _ := strings.Cut(scripttest.MustReadFile(t, governtest.VectorsDir, "anchor.jsonl"), "\n")
	decision := governtest.MustRun(t, governtest.ExamplesDir, "replay --fixture fixture.json")
	for schema, document := range map[string]string{
		"proposal.v1": scripttest.MustReadFile(t, governtest.ExamplesDir, "read.json"), "policy.v1": scripttest.MustReadFile(t, governtest.ExamplesDir, "policy.json"),
		"decision.v1": decision, "receipt.v2": log[0], "outcome.v1": log[1], "anchor.v1": anchor,
	} {
		governtest.AssertSchema(t, schema, document, true)
		governtest.AssertSchema(t, schema, strings.Replace(document, "{", `{"extra":1,`, 1), false)
		governtest.AssertSchema(t, schema, strings.Replace(document, "infinity.", "other.", 1), false)
	}
}

func TestConcurrentAppendsFormOneChain(t *testing.T) {
	t.Parallel()
	dir := governtest.NewWorkspace(t)
	var group sync.WaitGroup
	outputs := make([]string, 16)
	for i := range outputs {
		group.Go(func() {
			outputs[i], _ = governtest.Run(t, dir, "evaluate --proposal read.json --policy policy.json"+governtest.SignedLogFlags)
		})
	}
	group.Wait()
	for _, output := range outputs {
		if !strings.Contains(scripttest.MustReadFile(t, dir, "log"), string(governtest.DecodeJSON[map[string]jsontext.Value](output)["receipt"])+"\n") {
			t.Errorf("not in the log: %s", output)
		}
	}
	if report := governtest.MustRun(t, dir, governtest.VerifyCommand); !strings.Contains(report, "16 verified") {
		t.Error(report)
	}
}
