package kit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/textfile"
	"gitnova/internal/witness"
)

const recorderProgram = "git-nova-witness"

// getProjectDir returns the directory in which a harness would record. The recorder
// does not search parent directories, so a subdirectory can have its own journals.
func (r *Repository) getProjectDir() string {
	if pathExists(filepath.Join(r.startDir, witness.OptInDir)) {
		return r.startDir
	}
	return r.Root
}

func (r *Repository) getOptInDir() string { return filepath.Join(r.getProjectDir(), witness.OptInDir) }

func (r *Repository) isRecording() bool { return pathExists(r.getOptInDir()) }

func (d doctor) checkWitness() {
	d.checkJournals()
	d.checkHarnessEntries()
	d.checkProbes()
}

func (d doctor) checkJournals() {
	dir := d.getOptInDir()
	if !d.isRecording() {
		d.addResult(StatusInfo, d.formatPath(dir), "does not exist, so runs are not recorded; create the directory to opt in")
		return
	}
	if err := checkWritable(dir); err != nil {
		d.addResult(StatusFailed, d.formatPath(dir), "nothing can be recorded: %v", err)
		return
	}
	if settings := d.findDisableAllHooks(); settings != "" {
		d.addResult(StatusFailed, d.formatPath(settings), "disableAllHooks is true, so nothing is recorded; remove the setting, or set it to false in %s", settingsFiles[1])
	} else {
		d.addResult(StatusOK, d.formatPath(dir), "recording is on, and the directory is writable")
	}
	// A privacy warning: the user may not know that sessions are being recorded.
	if stale := filepath.Join(dir, "kit.json"); pathExists(stale) {
		d.addResult(StatusFailed, d.formatPath(stale), "nullius-kit 0.1.0 created this file, which enabled recording without asking; delete it, and delete the directory to stop recording")
	}

	runs := filepath.Join(dir, witness.RunsDir)
	entries, err := os.ReadDir(runs)
	if err == nil {
		err = checkWritable(runs)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.addResult(StatusFailed, d.formatPath(runs), "nothing can be recorded: %v", err)
		return
	}
	journals := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) != ".jsonl" })
	d.addResult(StatusInfo, d.formatPath(runs), "journals: %d; this does not show whether the hooks run", len(journals))
}

func checkWritable(dir string) error {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return errors.New("it is a file or a symlink, not a directory")
	}
	file, err := os.CreateTemp(dir, ".doctor-")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// requiredPayloads are the hook payloads that recording depends on.
var requiredPayloads = []struct {
	name, event string
	tools       []string
	actions     []witness.Action
}{
	{"dispatch", "PreToolUse", []string{"Agent", "Task"}, []witness.Action{witness.Dispatch}},
	{"launch", "PostToolUse", []string{"Agent", "Task"}, []witness.Action{witness.Launch, witness.Return}},
	{"edit", "PostToolUse", []string{"Write", "Edit", "MultiEdit", "NotebookEdit"}, []witness.Action{witness.Mutate}},
	{"stop", "SubagentStop", nil, []witness.Action{witness.Stop}},
}

// checkProbes parses the saved payloads with the recorder's parser.
func (d doctor) checkProbes() {
	for _, expected := range requiredPayloads {
		names, seen := []string{expected.event}, false
		for _, tool := range expected.tools {
			names = append(names, expected.event+"-"+tool)
		}
		for _, name := range slices.Backward(names) {
			path := filepath.Join(d.getOptInDir(), witness.ProbesDir, name+".json")
			if !pathExists(path) {
				continue
			}
			raw, err := textfile.ReadFile(path, witness.SizeLimit)
			var payload witness.Payload
			if err == nil {
				payload, err = witness.ParsePayload(raw)
			}
			switch {
			case name == expected.event && payload.Tool != "" && (seen || !slices.Contains(expected.tools, payload.Tool)):
				continue // the event's latest payload is for another tool, or was already checked under the tool's name
			case err != nil:
				d.addResult(StatusFailed, d.formatPath(path), "%v", err)
			case payload.FindMissingField() != "":
				d.addResult(StatusFailed, d.formatPath(path), "the harness sends no %s, so nothing would be recorded", payload.FindMissingField())
			case !slices.Contains(expected.actions, payload.Action):
				d.addResult(StatusFailed, d.formatPath(path), "it yields no %s", expected.actions[0])
			default:
				d.addResult(StatusOK, d.formatPath(path), "it yields a %s", payload.Action)
			}
			seen = true
		}
		if !seen && d.isRecording() {
			d.addResult(StatusUnknown, expected.name+" payload", "none is saved; run a session with NULLIUS_WITNESS_PROBE=1")
		}
	}
}

func (d doctor) testWitness(ctx context.Context) {
	program, err := exec.LookPath(recorderProgram)
	if err != nil {
		if program, err = findProgram(recorderProgram); err == nil && d.isRecording() {
			d.addResult(StatusUnknown, recorderProgram, "it is not on PATH, so the plugin may not find it")
		}
	}
	if err != nil {
		status := StatusUnknown
		if d.isRecording() {
			status = StatusFailed
		}
		d.addResult(status, witnessTestSubject, "%v", err)
		return
	}
	d.runSelfTest(ctx, witnessTestSubject, "a synthetic dispatch was recorded by "+program+"; its journal was invalid while it was open, and valid after it finished", func(s sandbox) error {
		record := func(fields string) error {
			output, err := runCommand(s.ctx, s.dir, slices.Concat(s.env, []string{"NULLIUS_WITNESS=1"}), `{"session_id":"proof",`+fields+"}", program, "record", "--root", ".")
			if err == nil && output != "" {
				return errors.New(output)
			}
			return err
		}
		validate := func() (string, error) {
			return runCommand(s.ctx, s.dir, s.env, "", program, "validate", filepath.Join(witness.OptInDir, witness.RunsDir, "proof.jsonl"))
		}
		const call = `"tool_name":"Agent","tool_use_id":"t",`
		if err := errors.Join(
			record(call+`"hook_event_name":"PreToolUse","tool_input":{"description":"Proof"}`),
			record(call+`"hook_event_name":"PostToolUse","tool_response":{"isAsync":true,"agentId":"a"}`),
		); err != nil {
			return err
		}
		if output, err := validate(); err == nil || !strings.Contains(output, witness.NoTerminal) {
			return fmt.Errorf("an open dispatch did not give %s: %s", witness.NoTerminal, output)
		}
		if err := record(`"hook_event_name":"SubagentStop","agent_id":"a","last_assistant_message":"Back."`); err != nil {
			return err
		}
		output, err := validate()
		if err == nil && !strings.Contains(output, " found=1 ") {
			return errors.New("the report was not counted: " + output)
		}
		return err
	})
}
