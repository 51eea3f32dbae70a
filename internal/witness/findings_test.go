package witness

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFindingListIsStablySorted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list FindingList
		var expected []Finding
		for _, line := range rapid.SliceOf(rapid.IntRange(1, 300)).Draw(t, "lines") {
			finding := Finding{Line: line, ID: rapid.StringMatching("[a-c]").Draw(t, "id")}
			list.add(finding)
			expected = append(expected, finding)
		}
		slices.SortStableFunc(expected, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
		if actual := slices.Collect(list.All()); !slices.Equal(actual, expected) || list.Len() != len(expected) {
			t.Errorf("actual %v with length %d, expected %v", actual, list.Len(), expected)
		}
	})
}

func TestFindingsRetainMemoryProportionalToJournalSize(t *testing.T) {
	measureHeap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	journal := strings.Repeat("{}\n[]\n", 100_000)
	initialSize := measureHeap()
	result, err := Validate(strings.NewReader(journal))
	retainedSize := measureHeap() - initialSize
	if err != nil || result.Findings.Len() != 200_000 || retainedSize > 2*len(journal) {
		t.Errorf("%d findings retain %d bytes for a journal of %d bytes; error: %v", result.Findings.Len(), retainedSize, len(journal), err)
	}
	runtime.KeepAlive(result)
}

func TestLongLinesKeepTheirLineNumbers(t *testing.T) {
	padding := strings.Repeat("x", 1<<20)
	result, err := Validate(strings.NewReader(`{"kind":"dispatch","id":"a","task":"` + padding + "\"}\r\n\n{}\n" + padding))
	var lines []int
	for finding := range result.Findings.All() {
		lines = append(lines, finding.Line)
	}
	if err != nil || result.Dispatches != 1 || !slices.Equal(lines, []int{1, 3, 4}) {
		t.Errorf("actual %d dispatches and findings on lines %v; error: %v", result.Dispatches, lines, err)
	}
}
