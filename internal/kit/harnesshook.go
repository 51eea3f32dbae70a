package kit

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"gitnova/internal/jsonutil"
)

// A harnessHook is a command handler in a settings file with Claude Code's layout.
type harnessHook struct {
	event, matcher, command string
	// signature is the part of command that identifies the handler after a user has edited the rest.
	signature string
	// options are further members of the handler.
	options jsonutil.Object
}

// findHandlers returns the pointers of the handlers of hook, in document order.
func (x jsonIndex) findHandlers(hook harnessHook) (handlers []jsontext.Pointer) {
	event := jsontext.Pointer("/hooks").AppendToken(hook.event)
	for _, pointer := range x.pointers {
		if event.Contains(pointer) && commandPointerPattern.MatchString(string(pointer)) && strings.Contains(x.getString(pointer), hook.signature) {
			handlers = append(handlers, pointer.Parent())
		}
	}
	return handlers
}

// addHook adds a matcher group for hook, unless the file has a handler for it.
func (e *jsonEditor) addHook(hook harnessHook) {
	if len(e.findHandlers(hook)) > 0 {
		return
	}
	group := jsonutil.NewBuilder(nil)
	if hook.matcher != "" {
		group = group.String("matcher", hook.matcher)
	}
	handler := jsonutil.NewBuilder(nil).String("type", "command").String("command", hook.command)
	for _, option := range hook.options {
		handler = handler.Raw(string(option.Name), option.Value)
	}
	e.appendElement(jsontext.Pointer("/hooks").AppendToken(hook.event), string(group.Raw("hooks", []byte("["+string(handler.End())+"]")).End()))
}

// removeHook removes each handler of hook, and its matcher group if that has no other handler.
func (e *jsonEditor) removeHook(hook harnessHook) {
	for _, handler := range slices.Backward(e.findHandlers(hook)) {
		if len(e.listChildren(handler.Parent())) == 1 {
			handler = handler.Parent().Parent()
		}
		e.removeValue(handler)
	}
}
