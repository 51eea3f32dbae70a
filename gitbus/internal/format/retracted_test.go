package format

import (
	"slices"
	"testing"
	"time"
)

func FuzzRetractionRoundTrip(f *testing.F) {
	f.Add("bo-2b360ca48419", "2026-10-06T1400Z-slow-restore-2b360ca48419")
	f.Add("", "a\tname\nwith separators")
	f.Fuzz(func(t *testing.T, id, name string) {
		note := &Note{Path: "from-bo/" + name + ".md", ID: id}
		text := []byte("\ufeff" + RenderRetraction(note, time.Unix(1, 0)) + "\r\n")
		if paths := ParseRetractedPaths("from-bo", text); !slices.Equal(paths, []string{Escape(note.Path)}) {
			t.Errorf("ParseRetractedPaths(%q) = %q", text, paths)
		}
		if paths := ParseRetractedPaths("from-ada", text); paths != nil {
			t.Errorf("the lane from-ada retracts %q", paths)
		}
	})
}
