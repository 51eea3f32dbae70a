package witness

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// annotatedJournals maps a test name to records. Each line ends with its expected verdicts.
var annotatedJournals = map[string]string{
	"empty": ``,
	"shapes": `
		[1] MALFORMED
		{"kind":"journal","version":"0.2"} MALFORMED
		{"kind":"dispatch","id":"a"}{} MALFORMED
		{"kind":"dispatch","id":" "} MALFORMED
		{"kind":"dispatch","id":7} MALFORMED
		{"id":"x"} MALFORMED
		{"kind":"mutation","id":"x","target":{"path":"p","hash":"h"}} MALFORMED
		{"kind":"append","id":"x","corrections_since_last_append":"\ud800","target":3}
		{"kind":"dispatch","id":"\u0078"} DUPLICATE-ID
		{"kind":"dispatch","kind":"append","id":"y","corrections_since_last_append":"\u00a0\n"} OMITTED-CORRECTIONS`,
	"version is a string": `
		{"kind":"journal","version":0.2,"origin":"hooks"} UNSUPPORTED-VERSION
		junk`,
	"terminals": `
		{"kind":"journal","version":"0.2","origin":"me"} MALFORMED
		{"kind":"report","id":"r1","dispatch":"d1","outcome":"found","findings":[ ]} COLLAPSED-STATE
		{"kind":"report","id":"r2","dispatch":"d1","outcome":"empty"} DUPLICATE-TERMINAL
		{"kind":"dispatch","id":"d1"}
		{"kind":"dispatch","id":"d2"}
		{"kind":"dispatch","id":"d3"}
		{"kind":"dispatch","id":"d4"} NO-TERMINAL
		{"kind":"report","id":"r3","dispatch":"d2","outcome":"done"} COLLAPSED-STATE
		{"kind":"report","id":"r4","dispatch":"d3","outcome":"no-report","statement":""} SILENT-EMPTY
		{"kind":"report","id":"r5","dispatch":"r4","outcome":"done"} DANGLING-REFERENCE
		{"kind":"report","id":"r6"} MALFORMED
		{"kind":"report","id":"r7","dispatch":7,"outcome":"empty","statement":"s"} MALFORMED
		{"kind":"report","id":"r8","dispatch":" ","outcome":"empty","statement":"s"} MALFORMED
		{"kind":"stage","id":"s","phase":"p"} MALFORMED`,
	"verifications": `
		{"kind":"journal","version":"0.2","origin":"hooks"}
		{"kind":"reliance","id":"x0","relies_on":"v"} DANGLING-REFERENCE
		{"kind":"verification","id":"v","target":{"path":"p","hash":"1"}}
		{"kind":"verification","id":"w","target":{"path":"p"}} MALFORMED
		{"kind":"reliance","id":"x1","relies_on":"w"} DANGLING-REFERENCE
		{"kind":"mutation","id":"m1","target":{"path":"./p","hash":"2"}}
		{"kind":"reliance","id":"x2","relies_on":"v"}
		{"kind":"append","id":"a","corrections_since_last_append":"None.","target":{"path":"p","hash":"2"}}
		{"kind":"reliance","id":"x3","relies_on":"v"} STALE-VERIFICATION
		{"kind":"mutation","id":"m2","target":{"path":"p","hash":"1"}}
		{"kind":"reliance","id":"x4","relies_on":"v"}
		{"kind":"reliance","id":"x5"} MALFORMED
		{"kind":"reliance","id":"x6","relies_on":["v"]} MALFORMED
		{"kind":"reliance","id":"x7","relies_on":""} MALFORMED
		{"kind":"mutation","id":"m3"} MALFORMED`,
	"ledger shapes": `
		{"kind":"journal","version":"0.3","origin":"hooks"}
		{"kind":"stage","id":"s1","phase":"p","iteration":2.0,"pr":12,"change":"c"}
		{"kind":"stage","id":"s2","phase":"p","iteration":1.5,"pr":[]} MALFORMED
		{"kind":"stage","id":"s3","phase":"p","pr":null} MALFORMED
		{"kind":"stage","id":"s4","phase":"p","iteration":"1"} MALFORMED
		{"kind":"check","id":"c1","command":"c","outcome":"pass","text":"t","counts":{"a":0}}
		{"kind":"check","id":"c2","command":"c","outcome":"pass","text":"t","counts":[]} MALFORMED
		{"kind":"check","id":"c3","command":"c","outcome":"ok","text":"t"} MALFORMED
		{"kind":"decision","id":"e1","choice":"c","rationale":"r","resolves":"x"}
		{"kind":"decision","id":"e2","choice":"c","rationale":"r","resolves":null} MALFORMED
		{"kind":"finding","id":"f1","severity":"blocker","author":"a","text":"t","convergence":["b",""]} MALFORMED
		{"kind":"finding","id":"f2","severity":"blocker","author":"a","text":"t","stage":"c1","dispatch":"d2"} DANGLING-REFERENCE DANGLING-REFERENCE SUPPRESSED-FINDING
		{"kind":"dispatch","id":"d1"} SILENT-REVIEWER
		{"kind":"report","id":"r1","dispatch":"d1","outcome":"found","findings":["x"]}
		{"kind":"finding","id":"f3","severity":"minor","author":"a","text":"t","dispatch":"d1"} MALFORMED
		{"kind":"dispatch","id":"d2"}
		{"kind":"report","id":"r2","dispatch":"d2","outcome":"found","findings":["x"]}`,
	"merges": `
		{"kind":"journal","version":"0.3","origin":"hooks"}
		{"kind":"finding","id":"a","severity":"blocker","author":"a","text":"t"}
		{"kind":"finding","id":"b","severity":"blocker","author":"a","text":"t"}
		{"kind":"finding","id":"x","severity":"blocker","author":"a","text":"t"} SUPPRESSED-FINDING
		{"kind":"finding","id":"y","severity":"blocker","author":"a","text":"t"} SUPPRESSED-FINDING
		{"kind":"resolution","id":"1","finding":"a","outcome":"duplicate","merges_into":"b","text":"t"}
		{"kind":"resolution","id":"2","finding":"b","outcome":"folded-in","merges_into":"c","text":"t"}
		{"kind":"resolution","id":"3","finding":"c","outcome":"fixed","text":"t"} DANGLING-REFERENCE
		{"kind":"finding","id":"c","severity":"concern","author":"a","text":"t"}
		{"kind":"resolution","id":"4","finding":"c","outcome":"deferred","text":"t"}
		{"kind":"resolution","id":"5","finding":"x","outcome":"duplicate","merges_into":"c","text":"t"}
		{"kind":"resolution","id":"6","finding":"x","outcome":"duplicate","merges_into":"y","text":"t"}
		{"kind":"resolution","id":"7","finding":"y","outcome":"duplicate","merges_into":"x","text":"t"}
		{"kind":"resolution","id":"8","finding":"y","outcome":"duplicate","merges_into":"y","text":"t"} MALFORMED
		{"kind":"resolution","id":"9","finding":"y","outcome":"duplicate","merges_into":"1","text":"t"} DANGLING-REFERENCE
		{"kind":"resolution","id":"10","finding":"y","outcome":"fixed"} MALFORMED`,
}

func splitVerdicts(annotated string) (journal string, verdicts []string) {
	for i, line := range strings.Split(annotated, "\n") {
		end := strings.LastIndexAny(line, "}]") + 1
		if end == 0 {
			end = len(line)
		}
		journal += line[:end] + "\n"
		for verdict := range strings.FieldsSeq(line[end:]) {
			verdicts = append(verdicts, fmt.Sprintf("%s@%d", verdict, i+1))
		}
	}
	return journal, verdicts
}

func TestVerdicts(t *testing.T) {
	for name, annotated := range annotatedJournals {
		journal, expected := splitVerdicts(annotated)
		for _, saved := range []string{journal, "\ufeff" + strings.ReplaceAll(journal, "\n", "\r\n")} {
			result, err := Validate(strings.NewReader(saved))
			var actual []string
			for f := range result.Findings.All() {
				actual = append(actual, fmt.Sprintf("%s@%d", f.Verdict, f.Line))
			}
			if err != nil || !slices.Equal(actual, expected) {
				t.Errorf("%s: %v\nactual   %v\nexpected %v", name, err, actual, expected)
			}
		}
	}
}

func FuzzReadRun(f *testing.F) {
	for _, annotated := range annotatedJournals {
		journal, _ := splitVerdicts(annotated)
		f.Add([]byte(journal))
	}
	f.Fuzz(func(t *testing.T, journal []byte) {
		run, err := ReadRun(bytes.NewReader(journal))
		if err != nil || len(run.Tasks) != run.Dispatches || run.Found+run.Empty+run.NoReport > run.Dispatches {
			t.Errorf("%v: %+v", err, run)
		}
	})
}
