package kit

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/harness"
	"gitnova/internal/jsonutil"
)

const (
	serverProgram                  = "git-nova-mcp"
	serverPointer jsontext.Pointer = "/mcpServers/nova"
	serverJSON                     = `{"command":"` + serverProgram + `"}`
	// serverTOML lists variables because Codex passes almost none to a server.
	serverTOML = `[mcp_servers.nova]
command = "` + serverProgram + `"
env_vars = ["NOVA_BUS", "NOVA_BUS_AS", "SSH_AUTH_SOCK", "GIT_SSH_COMMAND", "XDG_CONFIG_HOME"]`
	// busHookPrefix names the binary directly, because starting git would double a hook's cost.
	// Codex asks for a new review whenever a hook's command changes.
	busHookPrefix = "git-nova-bus hook --harness "

	serverReason = "the MCP server nova"
	hooksReason  = "hooks that announce notes and check reservations"
)

// A harnessLayout locates the project settings of a harness.
type harnessLayout struct {
	serverFile, hooksFile string
	// asyncKey is the handler's member that runs a waker in the background.
	asyncKey string
	// approval is what only the user may grant.
	approval string
}

var harnessLayouts = map[string]harnessLayout{
	harness.Claude: {".mcp.json", ".claude/settings.json", "asyncRewake", "at its next start, trust this directory and approve the MCP server nova and its tools"},
	harness.Codex:  {".codex/config.toml", ".codex/hooks.json", "async", "trust this project, review its hooks with /hooks (codex exec silently skips unreviewed ones), and approve the nova tools"},
	harness.Gemini: {".gemini/settings.json", ".gemini/settings.json", "", "trust this directory, and approve its hooks and the nova tools"},
	harness.Cursor: {".cursor/mcp.json", ".cursor/hooks.json", "", "trust this workspace, and enable the MCP server nova"},
}

// listBusHooks returns the handlers that connect h to the bus.
func listBusHooks(h *harness.Harness) (busHooks []harnessHook) {
	command := busHookPrefix + h.Name
	for event, name := range h.EventNames {
		hook := harnessHook{event: name, command: command, signature: command}
		if harness.Event(event) == harness.BeforeEdit {
			hook.matcher = h.EditMatcher
		}
		if name != "" {
			busHooks = append(busHooks, hook)
		}
	}
	wakeCommand := "git-nova-bus hook --wake --harness " + h.Name
	for _, event := range h.WakeEvents {
		busHooks = append(busHooks, harnessHook{event: h.EventNames[event], command: wakeCommand, signature: wakeCommand, options: jsonutil.Object{
			{Name: []byte(harnessLayouts[h.Name].asyncKey), Value: jsontext.Value("true")},
			{Name: []byte("timeout"), Value: jsontext.Value(strconv.Itoa(int(harness.WakeTimeout.Seconds())))},
		}})
	}
	return busHooks
}

// findFlatHandlers is findHandlers for Cursor's layout, which has no matcher groups.
func (x jsonIndex) findFlatHandlers(hook harnessHook) []jsontext.Pointer {
	return slices.DeleteFunc(x.listChildren(jsontext.Pointer("/hooks").AppendToken(hook.event)), func(handler jsontext.Pointer) bool {
		return !strings.Contains(x.getString(handler+"/command"), hook.signature)
	})
}

func (e *jsonEditor) addFlatHook(hook harnessHook) {
	if len(e.findFlatHandlers(hook)) > 0 {
		return
	} else if e.getValue("/version") == "" {
		e.setValue("/version", "1")
	}
	handler := jsonutil.NewBuilder(nil).String("command", hook.command)
	if hook.matcher != "" {
		handler = handler.String("matcher", hook.matcher)
	}
	e.appendElement(jsontext.Pointer("/hooks").AppendToken(hook.event), string(handler.End()))
}

func (e *jsonEditor) removeFlatHook(hook harnessHook) {
	for _, handler := range slices.Backward(e.findFlatHandlers(hook)) {
		e.removeValue(handler)
		if slices.Equal(e.listChildren(""), []jsontext.Pointer{"/version"}) {
			e.removeValue("/version")
		}
	}
}

// planRegistration plans adding the server and the hooks to the settings of h. It keeps an existing server named nova.
func (r *Repository) planRegistration(h *harness.Harness) []Step {
	layout := harnessLayouts[h.Name]
	var serverStep Step
	if file := r.readFile(layout.serverFile); h.Name == harness.Codex {
		serverStep = file.planTOMLServer()
	} else {
		e := file.editJSON()
		if e.getValue(serverPointer) == "" {
			e.setValue(serverPointer, serverJSON)
		}
		serverStep = e.planWrite(serverReason)
	}
	e := r.readFile(layout.hooksFile).editJSON()
	for _, hook := range listBusHooks(h) {
		if h.Name == harness.Cursor {
			e.addFlatHook(hook)
		} else {
			e.addHook(hook)
		}
	}
	return []Step{serverStep, e.planWrite(hooksReason)}
}

// hasTOMLServer reports whether the Codex config text defines the server.
func hasTOMLServer(text string) (bool, error) {
	var settings struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}
	err := decodeTOML(text, &settings)
	_, exists := settings.Servers[serverPointer.LastToken()]
	return exists, err
}

func (f worktreeFile) formatServerTOML() string {
	return strings.ReplaceAll(serverTOML, "\n", f.getLineEnding())
}

func (f worktreeFile) planTOMLServer() Step {
	exists, err := hasTOMLServer(f.text)
	if err == nil && exists {
		return f.newStep(ActionUnchanged, serverReason)
	} else if err != nil {
		return newBlockedStep(f.name, fmt.Errorf("invalid TOML, so the file was not changed: %w", err))
	} else if _, err := hasTOMLServer(f.text + "\n" + serverTOML); err != nil {
		return newBlockedStep(f.name, fmt.Errorf("cannot append [mcp_servers.nova], so the file was not changed: %w", err))
	}
	return f.planAppendLine(f.formatServerTOML(), serverReason)
}

// planTOMLServerRemoval keeps a table to which the user has added keys, since they would join the preceding table.
func (f worktreeFile) planTOMLServerRemoval() []Step {
	_, rest, isFound := strings.Cut(f.text, serverTOML)
	isExtended := false
	for line := range strings.Lines(rest) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			isExtended = line[0] != '['
			break
		}
	}
	switch {
	case !isFound || isExtended || strings.Contains(f.text, "[mcp_servers.nova."):
		return []Step{f.newStep(ActionSkip, "the MCP server's table was edited; remove it yourself")}
	case f.hasContent(serverTOML):
		return []Step{f.planRemove("removes " + serverReason)}
	}
	return f.planRemoveLine(f.formatServerTOML(), "removes "+serverReason)
}

// planUnregistration plans reverting planRegistration. It ignores a file that names neither program.
func (r *Repository) planUnregistration(h *harness.Harness) (steps []Step) {
	layout := harnessLayouts[h.Name]
	switch file := r.readFile(layout.serverFile); {
	case !strings.Contains(file.text, serverProgram):
	case h.Name == harness.Codex:
		steps = file.planTOMLServerRemoval()
	default:
		e := file.editJSON()
		if isEqualJSON(e.getValue(serverPointer), serverJSON) {
			e.removeValue(serverPointer)
		}
		steps = append(steps, e.planWrite("removes "+serverReason+", unless it was edited"))
	}
	if file := r.readFile(layout.hooksFile); strings.Contains(file.text, "git-nova-bus hook") {
		e := file.editJSON()
		for _, hook := range listBusHooks(h) {
			if h.Name == harness.Cursor {
				e.removeFlatHook(hook)
			} else {
				e.removeHook(hook)
			}
		}
		steps = append(steps, e.planWrite("removes the "+hooksReason))
	}
	return steps
}
