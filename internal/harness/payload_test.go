package harness

import (
	"slices"
	"strings"
	"testing"
)

func FuzzReadPayload(f *testing.F) {
	const prefix = `{"hook_event_name":"PreToolUse","tool_input":`
	seeds := []string{
		prefix + `{"file_path":"a b.go"}}`,
		"\ufeff" + prefix + `{"content":"\ud83d","notebook_path":"a b.go"}}` + "\r\n",
		prefix + `{"command":"*** Begin Patch\r\n*** Add File: a b.go\r\n+*** Add File: text\r\n*** End Patch"}}`,
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Add(`{"hook_event_name":"Stop","workspace_roots":[],"tool_input":7}`)
	f.Fuzz(func(t *testing.T, input string) {
		p, err := All[0].readPayload(strings.NewReader(input))
		paths := p.listEditedPaths()
		if slices.Contains(seeds, input) && (err != nil || p.event != BeforeEdit || !slices.Equal(paths, []string{"a b.go"})) {
			t.Errorf("got event %d, paths %q and error %v; expected an edit of a b.go", p.event, paths, err)
		}
	})
}
