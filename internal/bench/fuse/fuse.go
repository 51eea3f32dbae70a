// Package fuse times nova-fuse beside the cost of starting any process.
package fuse

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/bench/harness"
)

// Suite times a check and a write on boxes of three sizes.
func Suite(b *harness.Bench) error {
	b.PrintTableHeader("quarantines in the box", "`cat` of the box", "`check`", "`check` through git", "`quarantine`")
	for _, size := range []int{1, 100, 10_000} {
		entries := make([]string, size)
		for i := range entries {
			entries[i] = fmt.Sprintf(`"surface-%d": {"at": "2026-01-01T00:00:00Z", "reason": "a post asked for a token"}`, i)
		}
		box := `{"lockdown": null, "quarantine": {` + strings.Join(entries, ",\n") + "}}\n"
		if err := os.WriteFile(filepath.Join(b.Dir, "box.json"), []byte(box), 0o600); err != nil {
			return err
		}
		times, err := b.MeasureMedians(
			b.NewProcessCandidate(b.Dir, "cat", "box.json"),
			b.NewProcessCandidate(b.Dir, "git-nova-fuse", "check", "--box", "box.json", "another"),
			b.NewProcessCandidate(b.Dir, "git", "nova-fuse", "check", "--box", "box.json", "another"),
			harness.Candidate{Run: func() error {
				return harness.Run(b.Command(b.Dir, "git-nova-fuse", "quarantine", "--box", "box.json", "surface-0", "again"))
			}},
		)
		if err != nil {
			return err
		}
		row := []string{fmt.Sprint(size)}
		for _, time := range times {
			row = append(row, harness.FormatMilliseconds(time))
		}
		b.PrintRow(row...)
	}
	return nil
}
