package check

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"gitnova/gitcheck"
	"gitnova/internal/bench/harness"
)

// A workload is one row of the table of verbs.
type workload struct {
	name string
	harness.Candidate
}

// timeVerbs times the other verbs, the package and the kit, on the corpus, on
// ten copies of it and on a deep tree.
func timeVerbs(b *harness.Bench, files map[string][]byte) error {
	const depth = 500
	deep := map[string][]byte{}
	for level := range depth {
		deep[strings.Repeat("d/", level)+"page.md"] = fmt.Appendf(nil, "# Level %d\n\n[up](../page.md) [down](d/page.md)\n", level)
	}
	trees := []struct {
		name   string
		files  map[string][]byte
		copies int
	}{{"the corpus", files, 1}, {"ten copies", files, 10}, {fmt.Sprint(depth, " directories deep"), deep, 1}}
	if b.Quick {
		trees = trees[:1]
	}
	header := []string{"with no cache"}
	var rows [][]string
	for i, tree := range trees {
		dir := filepath.Join(b.Dir, fmt.Sprint("verbs-", i))
		if err := errors.Join(writeCopies(dir, tree.files, tree.copies), writeManifestAndLedger(dir), writeFloors(dir, tree.copies), commitAll(b, dir)); err != nil {
			return err
		}
		var candidates []harness.Candidate
		for _, w := range append(listCheckWorkloads(b, dir), listKitWorkloads(b, dir)...) {
			if candidates = append(candidates, w.Candidate); i == 0 {
				rows = append(rows, []string{w.name})
			}
		}
		times, err := b.MeasureMedians(candidates...)
		if err != nil {
			return err
		}
		header = append(header, tree.name)
		for row, each := range times {
			rows[row] = append(rows[row], harness.FormatMilliseconds(each))
		}
	}
	b.PrintTableHeader(header...)
	for _, row := range rows {
		b.PrintRow(row...)
	}
	return nil
}

func listCheckWorkloads(b *harness.Bench, dir string) (workloads []workload) {
	for _, line := range []string{"quickstart", "nocode", "kernel --file MANIFEST --max-bytes 1", "attest --home . --manifest MANIFEST", "corpus --ledger LEDGER.md --root . --min-anchors 1"} {
		args := strings.Fields(line)
		workloads = append(workloads, workload{args[0], b.NewProcessCandidate(dir, tool, args...)})
	}
	workloads = append(workloads,
		workload{"floors", newPassingCandidate(b, dir, tool, "floors", "--core", "SEED-CORE.md", "--source", "SEED.md")},
		workload{"gitcheck.Gate", harness.Candidate{Run: func() error {
			_, err := gitcheck.Gate(b.Context, gitcheck.GateOptions{Dir: dir, Source: gitcheck.Revision("HEAD")})
			return err
		}}})
	for i := range workloads {
		workloads[i].Prepare = dropCache(dir)
	}
	return workloads
}

// listKitWorkloads is ordered so that each round restores the repository's initial state.
func listKitWorkloads(b *harness.Bench, dir string) (workloads []workload) {
	for _, verb := range []string{"init", "doctor", "uninstall"} {
		workloads = append(workloads, workload{"nova-kit " + verb, newPassingCandidate(b, dir, "git-nova-kit", verb)})
	}
	return workloads
}

// newPassingCandidate requires exit code 0, because a failing run would skip part of the work.
func newPassingCandidate(b *harness.Bench, dir, program string, args ...string) harness.Candidate {
	return harness.Candidate{Run: func() error { return harness.Run(b.Command(dir, program, args...)) }}
}
