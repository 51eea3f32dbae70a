// Package witness times git nova-witness: record against the start of an empty
// Go program, and validate against the size of the journal.
package witness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/bench/harness"
)

const tool = "git-nova-witness"

// Suite prints both tables.
func Suite(b *harness.Bench) error {
	if err := timeRecord(*b); err != nil {
		return err
	}
	return timeValidate(b)
}

var reply = strings.Repeat("The helper is in src/retry.go, and two callers pass it a deadline. ", 8)

// generateJournal repeats a dispatch, its report and two edits. It also returns the links file.
func generateJournal(records int) (text, links []byte) {
	const at = `"at":"2026-01-02T03:04:05.678Z"}` + "\n"
	text = []byte(`{"kind":"journal","version":"0.2","origin":"hooks","session":"run"}` + "\n")
	links = []byte("{")
	for i := range records - 1 {
		switch {
		case i%4 == 0 && i < records-2:
			text = fmt.Appendf(text, `{"kind":"dispatch","id":"d:toolu_%024d","task":"Find the retry helper","agent":"Explore",%s`, i, at)
			links = fmt.Appendf(links, "\n  \"a%016d\": \"d:toolu_%024[1]d\",", i)
		case i%4 == 1:
			text = fmt.Appendf(text, `{"kind":"report","id":"r:a%016d","dispatch":"d:toolu_%024[1]d","outcome":"found","findings":[%q],%s`, i-1, reply, at)
		default:
			text = fmt.Appendf(text, `{"kind":"mutation","id":"m:toolu_%024d","target":{"path":"src/file%d.go","hash":"%016[1]x"},"tool":"Edit",%[3]s`, i, i%500, at)
		}
	}
	return text, append(bytes.TrimSuffix(links, []byte(",")), "\n}\n"...)
}

// An event is the measured payload and the payloads that must precede it.
type event struct {
	name, payload string
	before        []string
}

func listEvents() []event {
	const call = `"tool_name":"Agent","tool_use_id":"toolu_new","tool_input":{"description":"Find the cache","prompt":"Search src."}`
	start := `"SessionStart"`
	dispatch := `"PreToolUse",` + call
	launch := `"PostToolUse",` + call + `,"tool_response":{"isAsync":true,"agentId":"anew"}`
	return []event{
		{"dispatch", dispatch, []string{start}},
		{"launch link", launch, []string{dispatch}},
		{"report", fmt.Sprintf(`"SubagentStop","agent_id":"anew","last_assistant_message":%q`, reply), []string{dispatch, launch}},
		{"edit", `"PostToolUse","tool_name":"Edit","tool_use_id":"toolu_edit","tool_input":{"file_path":"edited.txt"}`, []string{dispatch}},
		{"session end", `"SessionEnd","reason":"other"`, []string{dispatch}},
	}
}

func timeRecord(b harness.Bench) error {
	b.Runs *= 5 // one start is short and noisy
	if err := errors.Join(
		os.WriteFile(filepath.Join(b.Dir, "empty.go"), []byte("package main\n\nfunc main() {}\n"), 0o600),
		os.WriteFile(filepath.Join(b.Dir, "edited.txt"), []byte(strings.Repeat(reply, 20)), 0o600),
		harness.Run(b.Command(b.Dir, "go", "build", "-o", "empty", "empty.go")),
	); err != nil {
		return err
	}
	send := func(program, payload string) error {
		cmd := b.Command(b.Dir, program, "record", "--root", ".")
		cmd.Stdin = strings.NewReader(`{"session_id":"run","hook_event_name":` + payload + "}")
		return harness.Run(cmd)
	}
	runs := filepath.Join(b.Dir, ".nullius", "runs")
	b.PrintTableHeader("record", "journal", "ours", "empty Go program", "cost")
	for _, records := range []int{10, 10_000} {
		text, links := generateJournal(records)
		for _, e := range listEvents() {
			prepare := func() error {
				err := errors.Join(os.RemoveAll(runs), os.MkdirAll(runs, 0o700),
					os.WriteFile(filepath.Join(runs, "run.jsonl"), text, 0o600),
					os.WriteFile(filepath.Join(runs, "run.links.json"), links, 0o600))
				for _, payload := range e.before {
					err = errors.Join(err, send(tool, payload))
				}
				return err
			}
			times, err := b.MeasureMedians(
				harness.Candidate{Prepare: prepare, Run: func() error { return send(tool, e.payload) }},
				harness.Candidate{Run: func() error { return send(filepath.Join(b.Dir, "empty"), e.payload) }})
			if err != nil {
				return err
			}
			b.PrintRow(e.name, fmt.Sprintf("%d records", records), harness.FormatMilliseconds(times[0]), harness.FormatMilliseconds(times[1]),
				fmt.Sprintf("%.2fx", float64(times[0])/float64(times[1])))
		}
	}
	return nil
}

func timeValidate(b *harness.Bench) error {
	sizes := []int{10_000, 100_000, 1_000_000}
	if b.Quick {
		sizes = sizes[:2]
	}
	b.PrintTableHeader("validate", "time", "a record", "peak memory")
	for _, records := range sizes {
		text, _ := generateJournal(records)
		if err := os.WriteFile(filepath.Join(b.Dir, "run.jsonl"), text, 0o600); err != nil {
			return err
		}
		times, err := b.MeasureMedians(harness.Candidate{Run: func() error { return harness.Run(b.Command(b.Dir, tool, "validate", "run.jsonl")) }})
		if err != nil {
			return err
		}
		peak, err := b.MeasurePeakMegabytes(b.Dir, tool, "validate", "run.jsonl")
		if err != nil {
			return err
		}
		b.PrintRow(fmt.Sprintf("%d records, %d MB", records, len(text)/1e6), harness.FormatMilliseconds(times[0]),
			fmt.Sprintf("%.2f µs", times[0].Seconds()*1e6/float64(records)), fmt.Sprintf("%.0f MB", peak))
	}
	return nil
}
