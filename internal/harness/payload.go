package harness

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/jsonutil"
	"gitnova/internal/textfile"
)

// maxPayloadBytes is above real use, although a payload includes a tool's whole input and output.
const maxPayloadBytes = 64 << 20

// A payload is the input of one hook call.
type payload struct {
	fields jsonutil.Object
	event  Event
	// isIgnored is true for an unsupported event, or a call from another harness.
	isIgnored            bool
	sessionID, directory string
}

// parseObject accepts unpaired surrogates, which JavaScript emits for truncated text.
func parseObject(text []byte) (jsonutil.Object, error) {
	return jsonutil.ParseObject(text, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func getString(object jsonutil.Object, name string) string {
	return string(jsonutil.Unquote(object.Get(name)))
}

func (h *Harness) readPayload(input io.Reader) (payload, error) {
	text, err := io.ReadAll(io.LimitReader(input, maxPayloadBytes+1))
	if err != nil {
		return payload{}, fmt.Errorf("read the hook's input: %w", err)
	} else if len(text) > maxPayloadBytes {
		return payload{}, fmt.Errorf("the hook's input exceeds %d bytes", maxPayloadBytes)
	}
	fields, err := parseObject(textfile.TrimBOM(text))
	if err != nil {
		return payload{}, fmt.Errorf("invalid hook input: %w", err)
	}
	eventName, conversationID := getString(fields, "hook_event_name"), getString(fields, "conversation_id")
	p := payload{
		fields: fields, event: Event(slices.Index(h.EventNames[:], eventName)),
		sessionID: cmp.Or(conversationID, getString(fields, "session_id")), directory: getString(fields, "cwd"),
	}
	if roots := jsontext.NewDecoder(strings.NewReader(string(fields.Get("workspace_roots")))); p.directory == "" && roots.PeekKind() == '[' {
		_, _ = roots.ReadToken() // PeekKind has validated it
		first, _ := roots.ReadValue()
		p.directory = string(jsonutil.Unquote(first))
	}
	// Cursor also runs the hooks in Claude Code's settings file.
	p.isIgnored = eventName == "" || p.event < 0 || conversationID != "" && h.Name != Cursor
	return p, nil
}

// isStopBlockable reports whether the turn ended normally, and was not itself continued by a hook.
func (p payload) isStopBlockable() bool {
	return string(p.fields.Get("stop_hook_active")) != "true" && cmp.Or(string(p.fields.Get("loop_count")), "0") == "0" &&
		cmp.Or(getString(p.fields, "status"), "completed") == "completed"
}

// listEditedPaths returns the files that the tool call changes, as absolute paths or relative to p.directory.
func (p payload) listEditedPaths() []string {
	input, _ := parseObject(p.fields.Get("tool_input")) // any other kind of input names no file
	if path := cmp.Or(getString(input, "file_path"), getString(input, "notebook_path"), getString(input, "path")); path != "" {
		return []string{path}
	}
	return listPatchedPaths(getString(input, "command"))
}

// listPatchedPaths returns the files in a Codex patch, which may be inside a shell command.
func listPatchedPaths(command string) (paths []string) {
	prefix, patch, _ := strings.Cut(command, "*** Begin Patch")
	// Codex also intercepts the form: cd DIRECTORY && apply_patch <<EOF
	directory := ""
	if rest, hasDirectory := strings.CutPrefix(strings.TrimSpace(prefix), "cd "); hasDirectory {
		rest, _, _ = strings.Cut(rest, "&&")
		directory = strings.Trim(rest, ` '"`)
	}
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, isHeader := strings.CutPrefix(strings.TrimSpace(line), header); isHeader && filepath.IsAbs(path) {
				paths = append(paths, path)
			} else if isHeader {
				paths = append(paths, filepath.Join(directory, path))
			}
		}
	}
	return paths
}
