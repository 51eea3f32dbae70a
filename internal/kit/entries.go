package kit

import (
	"encoding/json/jsontext"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gitnova/internal/event"
)

// The plugin provides the harness's hook entries, but a user may also have written
// some into these files. An entry has no ID, so it is recognized by its command.

var settingsFiles = []string{".claude/settings.json", ".claude/settings.local.json"}

// A harnessEntry is a Claude Code hook entry whose command calls git-nova-witness.
type harnessEntry struct {
	command string
	// start and end are the byte offsets of the command's JSON string in the file.
	start, end int
	// program is the command's program as written, between prefix and suffix.
	prefix, program, suffix string
	viaGit                  bool
	// execForm means that the handler has "args", so no shell parses program.
	execForm bool
	// subcommand is the "nova-witness" element of "args", with its separator.
	subcommand span
	// handler is the JSON object that contains the command. event and matcher select it.
	event, matcher, handler string
}

var (
	shellWordPattern = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\\[ ']|[^\s'"])+`)
	commandPattern   = regexp.MustCompile(`(?s)^(\s*(?:\w+=\S*\s+)*)(` + shellWordPattern.String() + `)(\s.*|)$`)
)

func parseCommand(command string) (harnessEntry, bool) {
	words := commandPattern.FindStringSubmatch(command)
	if words == nil || strings.Contains(command, "CLAUDE_PLUGIN_ROOT") {
		return harnessEntry{}, false
	}
	e := harnessEntry{command: command, prefix: words[1], program: words[2], suffix: words[3]}
	name := e.getProgramName()
	if rest, ok := strings.CutPrefix(e.suffix, " nova-witness "); ok && name == "git" {
		e.suffix, e.viaGit = " "+rest, true
	}
	return e, e.viaGit || name == recorderProgram
}

var quotedTextPattern = regexp.MustCompile(`'([^']*)'|"([^"]*)"|\\([ '])`)

func unquoteShellWord(word string) string { return quotedTextPattern.ReplaceAllString(word, "$1$2$3") }

func (e harnessEntry) unquoteProgram() string {
	if e.execForm {
		return e.program
	}
	return unquoteShellWord(e.program)
}

func (e harnessEntry) getProgramName() string {
	return strings.TrimSuffix(path.Base(filepath.ToSlash(e.unquoteProgram())), ".exe")
}

// checkProgram checks that the entry's program exists. It never runs the command,
// which may come from an untrusted clone.
func (e harnessEntry) checkProgram(project string) (Status, string) {
	program := e.unquoteProgram()
	switch {
	case e.execForm && strings.Contains(program, "${"):
		return StatusUnknown, "the harness substitutes a placeholder in this program path: " + e.command
	case !e.execForm && strings.ContainsAny(program, "$`~*") || strings.Contains(e.prefix, "PATH="):
		return StatusUnknown, "the program path depends on shell expansion: " + e.command
	case e.viaGit:
		program = recorderProgram
	case strings.Contains(program, "/") && !filepath.IsAbs(program):
		program = filepath.Join(project, program)
	}
	if _, err := exec.LookPath(program); err != nil {
		return StatusFailed, "its program is missing or not executable; " + repairHint + ": " + e.command
	}
	return StatusOK, "its program exists: " + e.command
}

var commandPointerPattern = regexp.MustCompile(`^/hooks/[^/]+/\d+/hooks/\d+/command$`)

func parseEntries(raw string) ([]harnessEntry, error) {
	index, err := indexJSON(raw)
	return collectEntries(index, parseHandler), err
}

// collectEntries returns an entry for each command handler that parse accepts.
func collectEntries(index jsonIndex, parse func(jsonIndex, jsontext.Pointer) (harnessEntry, bool)) []harnessEntry {
	var entries []harnessEntry
	for _, pointer := range index.pointers {
		if !commandPointerPattern.MatchString(string(pointer)) {
			continue
		}
		handler := pointer.Parent()
		if e, isKitEntry := parse(index, handler); isKitEntry {
			group := handler.Parent().Parent()
			e.start, e.end = index.spans[pointer].start, index.spans[pointer].end
			e.event, e.matcher, e.handler = group.Parent().LastToken(), index.getString(group+"/matcher"), index.getValue(handler)
			entries = append(entries, e)
		}
	}
	return entries
}

// parseHandler reads a handler in shell form, or in exec form if it has "args".
func parseHandler(index jsonIndex, handler jsontext.Pointer) (harnessEntry, bool) {
	command, args := index.getString(handler+"/command"), index.getValue(handler+"/args")
	if !strings.HasPrefix(args, "[") {
		return parseCommand(command)
	}
	e := harnessEntry{command: command + " " + args, program: command, execForm: true}
	verbStart := index.spans[handler+"/args/1"].start
	if e.getProgramName() == "git" && index.getString(handler+"/args/0") == "nova-witness" && verbStart > 0 {
		e.viaGit, e.subcommand = true, span{index.spans[handler+"/args/0"].start, verbStart}
	}
	return e, (e.viaGit || e.getProgramName() == recorderProgram) && !strings.Contains(e.command, "CLAUDE_PLUGIN_ROOT")
}

// replaceProgram returns the settings file raw with the entry calling program.
func (e harnessEntry) replaceProgram(raw, program string) string {
	if program = filepath.ToSlash(program); !e.execForm {
		program = e.prefix + event.FormatShellCommand(program) + e.suffix
	}
	command, _ := jsontext.AppendQuote(nil, program)
	if e.subcommand.start > e.start {
		return raw[:e.start] + string(command) + raw[e.end:e.subcommand.start] + raw[e.subcommand.end:]
	}
	return raw[:e.subcommand.start] + raw[e.subcommand.end:e.start] + string(command) + raw[e.end:]
}

func (r *Repository) readSettings(name string) (worktreeFile, []harnessEntry, error) {
	f := r.readFile(r.formatPath(filepath.Join(r.getProjectDir(), name)))
	if f.err != nil {
		return f, nil, f.err
	}
	entries, err := parseEntries(f.raw)
	return f, entries, err
}

// readAllEntries returns the entries of all readable settings files, which the harness merges.
func (r *Repository) readAllEntries() (allEntries []harnessEntry) {
	for _, name := range settingsFiles {
		_, entries, _ := r.readSettings(name)
		allEntries = append(allEntries, entries...)
	}
	return allEntries
}

func (d doctor) checkHarnessEntries() {
	reported, allEntries := d.isRecording() && d.checkPlugin(), d.readAllEntries()
	for _, name := range settingsFiles {
		f, entries, err := d.readSettings(name)
		if err != nil {
			d.addResult(StatusUnknown, f.name, "its hook entries cannot be read: %v", err)
		}
		for _, e := range entries {
			status, detail := e.checkProgram(d.getProjectDir())
			d.addResult(status, f.name, "%s", detail)
		}
		if missing, _ := findMissingSubscriptions(entries, allEntries); len(missing) > 0 {
			d.addResult(StatusFailed, f.name, "%s; %s", describeMissingSubscriptions(missing), repairHint)
		}
		reported = reported || err != nil || len(entries) > 0
	}
	if !reported {
		d.addResult(StatusInfo, settingsFiles[0], "no hook entry calls git-nova-witness; the plugin provides the entries, and doctor checks the installed plugin only if recording is on")
	}
}

// planEntries points each entry whose program is missing at the installed recorder,
// and adds the missing subscriptions. It preserves every other byte.
func (r *Repository) planEntries() []Step {
	var steps []Step
	allEntries := r.readAllEntries()
	for _, name := range settingsFiles {
		f, entries, _ := r.readSettings(name) // doctor reports a file that cannot be read
		program, err := findProgram(recorderProgram)
		repaired := f.raw
		for _, e := range slices.Backward(entries) {
			if status, _ := e.checkProgram(r.getProjectDir()); status == StatusFailed {
				repaired = e.replaceProgram(repaired, program)
			}
		}
		var changes []string
		if repaired != f.raw {
			changes = append(changes, "points the broken git-nova-witness entries at "+program)
		}
		if extended := addMissingSubscriptions(repaired, &allEntries); extended != repaired {
			repaired, changes = extended, append(changes, "adds the hook entries for the missing subagent outcomes")
		}
		switch {
		case len(entries) == 0:
		case repaired == f.raw:
			steps = append(steps, f.newStep(ActionUnchanged, "no git-nova-witness entry is broken"))
		case err != nil:
			steps = append(steps, newBlockedStep(f.name, err))
		default:
			steps = append(steps, f.planWrite(repaired, strings.Join(changes, "; ")))
		}
	}
	return steps
}
