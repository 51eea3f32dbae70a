package kit

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gitnova/internal/jsonutil"
	"gitnova/internal/textfile"
)

// A jsonEditor edits a user-owned JSON object, and keeps every byte outside the
// edited values. New values get the file's indentation and line endings. After
// the first error, which planWrite reports, edits have no effect.
type jsonEditor struct {
	jsonIndex
	file worktreeFile
	err  error
}

// maxSettingsItemCount bounds the keys and values of a file, which is indexed again after each edit.
const maxSettingsItemCount = 50_000

// editJSON starts editing the file. A missing or blank file is an empty object.
func (f worktreeFile) editJSON() *jsonEditor {
	e := &jsonEditor{file: f, err: f.err}
	if strings.TrimSpace(textfile.TrimBOMString(f.raw)) == "" {
		e.replaceText("{}\n")
	} else if _, err := jsonutil.ParseObject(textfile.TrimBOM([]byte(f.raw))); err != nil {
		e.err = cmp.Or(f.err, fmt.Errorf("invalid JSON, so the file was not changed: %w", err))
	} else if err := jsonutil.CheckComplexity(textfile.TrimBOM([]byte(f.raw)), maxSettingsItemCount); err != nil {
		e.err = fmt.Errorf("the file was not changed: %w", err)
	} else {
		e.replaceText(f.raw)
	}
	return e
}

func (e *jsonEditor) replaceText(raw string) {
	if e.err == nil {
		e.jsonIndex, e.err = indexJSON(raw)
	}
}

// listChildren returns the pointers of the members or elements of the container at pointer.
func (x jsonIndex) listChildren(pointer jsontext.Pointer) []jsontext.Pointer {
	return slices.Clone(x.children[pointer])
}

// setValue sets the object member at pointer to the JSON text value, and creates missing parent objects.
func (e *jsonEditor) setValue(pointer jsontext.Pointer, value string) {
	old, exists := e.spans[pointer]
	switch {
	case e.err != nil || exists && isEqualJSON(e.getValue(pointer), value):
	case exists:
		e.replaceText(e.raw[:old.start] + e.formatValue(pointer, value) + e.raw[old.end:])
	default:
		e.insertChild(pointer, "{}", string(jsonutil.Quote(pointer.LastToken()))+": ", value)
	}
}

// appendElement appends the JSON text value to the array at pointer, which it creates if necessary.
func (e *jsonEditor) appendElement(pointer jsontext.Pointer, value string) {
	e.insertChild(pointer+"/-", "[]", "", value)
}

func (e *jsonEditor) insertChild(child jsontext.Pointer, emptyContainer, label, value string) {
	parent := child.Parent()
	if e.getValue(parent) == "" {
		e.setValue(parent, emptyContainer)
	}
	if e.err == nil && e.getValue(parent)[0] != emptyContainer[0] {
		e.err = fmt.Errorf("invalid value at %s, so the file was not changed: expected %c...%c", parent, emptyContainer[0], emptyContainer[1])
	}
	if e.err != nil {
		return
	}
	container, text := e.spans[parent], e.getLineBreak(child)+label+e.formatValue(child, value)
	if siblings := e.listChildren(parent); len(siblings) > 0 {
		end := e.spans[siblings[len(siblings)-1]].end
		e.replaceText(e.raw[:end] + "," + text + e.raw[end:])
	} else {
		e.replaceText(e.raw[:container.start+1] + text + e.getLineBreak(parent) + e.raw[container.end-1:])
	}
}

// removeValue removes the value at pointer, and each container below the root that this leaves empty.
func (e *jsonEditor) removeValue(pointer jsontext.Pointer) {
	siblings := e.listChildren(pointer.Parent())
	container, removed := e.spans[pointer.Parent()], e.spans[pointer]
	switch i := slices.Index(siblings, pointer); {
	case i < 0:
	case len(siblings) == 1 && pointer.Parent() != "":
		e.removeValue(pointer.Parent())
	case len(siblings) == 1:
		e.replaceText(e.raw[:container.start+1] + e.raw[container.end-1:])
	case i > 0:
		e.replaceText(e.raw[:e.spans[siblings[i-1]].end] + e.raw[removed.end:])
	default:
		_, rest, _ := strings.Cut(e.raw[removed.end:], ",")
		e.replaceText(e.raw[:container.start+1] + rest)
	}
}

// planWrite plans saving the edits. It removes a file that they leave empty.
func (e *jsonEditor) planWrite(reason string) Step {
	switch {
	case e.err != nil:
		return newBlockedStep(e.file.name, e.err)
	case e.raw == e.file.raw || !e.file.exists && e.getValue("") == "{}":
		return e.file.newStep(ActionUnchanged, reason)
	case e.getValue("") == "{}":
		return e.file.planRemove(reason)
	}
	return e.file.planWrite(e.raw, reason)
}

var indentationPattern = regexp.MustCompile(`\n([ \t]+)"`)

func (e *jsonEditor) getIndentUnit() string {
	if match := indentationPattern.FindStringSubmatch(e.raw); match != nil {
		return match[1]
	}
	return "  "
}

// getLineBreak returns a line ending and the indentation of the value at pointer.
func (e *jsonEditor) getLineBreak(pointer jsontext.Pointer) string {
	return e.file.getLineEnding() + strings.Repeat(e.getIndentUnit(), strings.Count(string(pointer), "/"))
}

func (e *jsonEditor) formatValue(pointer jsontext.Pointer, text string) string {
	value := jsontext.Value(text)
	_ = value.Indent(jsontext.WithIndent(e.getIndentUnit())) // replaceText reports invalid JSON
	return strings.ReplaceAll(string(value), "\n", e.getLineBreak(pointer))
}

func isEqualJSON(a, b string) bool {
	first, second := jsontext.Value(a), jsontext.Value(b)
	return first.Canonicalize() == nil && second.Canonicalize() == nil && string(first) == string(second)
}
