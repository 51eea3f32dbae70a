package witness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

type testProject struct {
	rapid.TB
	root string
}

func newProject(t *testing.T, tb rapid.TB) testProject {
	root := t.TempDir()
	if os.Mkdir(filepath.Join(root, OptInDir), 0o700) != nil || os.WriteFile(filepath.Join(root, "f"), nil, 0o600) != nil {
		t.Fatal("cannot create the project")
	}
	return testProject{tb, root}
}

func (p testProject) getPath(name string) string {
	return filepath.Join(p.root, OptInDir, RunsDir, name)
}

func (p testProject) sendEvents(t *testing.T, events ...string) {
	for _, fields := range events {
		recorder := Recorder{Root: p.root, Origin: OriginHooks, Note: func(string) {}, Warn: func(string) {}}
		if err := recorder.Record(t.Context(), []byte(`{"session_id":"s","hook_event_name":`+fields+"}")); err != nil {
			p.Fatalf("%s: %v", fields, err)
		}
	}
}

func (p testProject) readRun() (Run, string) {
	text, err := os.ReadFile(p.getPath("s.jsonl"))
	if err != nil {
		p.Fatal(err)
	}
	run, _ := ReadRun(strings.NewReader(string(text)))
	return run, string(text)
}

func TestReplies(t *testing.T) {
	for response, expected := range map[string]string{
		`" hi "`:                            `"outcome":"found","findings":["hi"]`,
		`["a",{"text":"b"},{"image":1},3]`:  `"findings":["a\nb"]`,
		`{"content":"c","text":"t"}`:        `"findings":["c"]`,
		`{"text":1,"result":"r"}`:           `"findings":["r"]`,
		`{ "n": [1, 2] }`:                   `"findings":["{\"n\":[1,2]}"]`,
		`"\ud83d"`:                          "\"findings\":[\"\ufffd\"]",
		`{}`:                                `"outcome":"empty","statement"`,
		`{"content":[]}`:                    `"outcome":"empty","statement"`,
		`null`:                              `"outcome":"no-report","statement"`,
		`{"is_error":true,"error":"quota"}`: `"outcome":"no-report","statement":"the call ended in an error: quota"`,

		`"` + strings.Repeat("😀", 1000) + `"`:  `😀"],"at"`,
		`"x` + strings.Repeat("😀", 1000) + `"`: `😀…"],"truncated":true,"response_chars":2001`,
	} {
		p := newProject(t, t)
		p.sendEvents(t, `"PostToolUse","tool_name":"Task","tool_use_id":"t","tool_response":`+response)
		if _, text := p.readRun(); !strings.Contains(text, expected) {
			t.Errorf("%.40s: expected %s in\n%s", response, expected, text)
		}
	}
}

func TestCallsWithoutToolUseID(t *testing.T) {
	const (
		dispatch = `"PreToolUse","tool_name":"Task","tool_input":{"prompt":"\n look \nhard","a":1}`
		reply    = `"PostToolUse","tool_name":"Task","tool_input":{"a":1.0, "prompt":"\n look \nhard"},"tool_response":"seen"`
		edit     = `"PostToolUse","tool_name":"Edit","tool_input":{"file_path":"f"}`
	)
	p := newProject(t, t)
	p.sendEvents(t, dispatch, reply, edit, edit, dispatch, reply, edit)
	run, text := p.readRun()
	if run.Findings.Len() > 0 || run.Found != 2 || run.Mutations != 3 || run.Tasks[0].Task != "look" ||
		run.Tasks[0].ID != "d:h52f01c491ca905ce" || strings.Count(text, `"ambiguous":true`) != 2 {
		t.Fatalf("sequential calls: %+v\n%s", run, text)
	}
	p.sendEvents(t, dispatch, dispatch, `"SessionEnd"`)
	if run, text = p.readRun(); run.Findings.Len() != 1 || slices.Collect(run.Findings.All())[0].Verdict != duplicateID {
		t.Errorf("calls in parallel must collide: %+v\n%s", run.Findings, text)
	}
}

// For any order and repetition of events, and any corruption of the index, the
// journal is valid and contains each reply whose launch was recorded.
func TestAnyOrderGivesAValidJournal(t *testing.T) {
	const (
		dispatch = `"PreToolUse","tool_name":"Agent","tool_use_id":"t%d"`
		launch   = `"PostToolUse","tool_name":"Agent","tool_use_id":"t%d","tool_response":{"isAsync":true,"agentId":"a%[1]d"}`
		stop     = `"SubagentStop","agent_id":"a%d","last_assistant_message":"reply %[1]d.%d"`
	)
	rapid.Check(t, func(rt *rapid.T) {
		p := newProject(t, rt)
		p.sendEvents(t, `"SessionStart"`)
		launched, replies := map[int]bool{}, map[[2]int]bool{}
		for range rapid.IntRange(1, 16).Draw(rt, "events") {
			n := rapid.IntRange(0, 2).Draw(rt, "agent")
			p.sendEvents(t, fmt.Sprintf(dispatch, n))
			switch rapid.IntRange(0, 4).Draw(rt, "event") {
			case 0:
				launched[n] = true
				p.sendEvents(t, fmt.Sprintf(launch, n))
			case 1, 2:
				turn := rapid.IntRange(0, 2).Draw(rt, "turn")
				replies[[2]int{n, turn}] = true
				p.sendEvents(t, fmt.Sprintf(stop, n, turn))
			case 3:
				p.sendEvents(t, `"PostToolUse","tool_name":"Edit","tool_use_id":"e","tool_input":{"file_path":"f"}`)
			case 4:
				index, _ := os.ReadFile(p.getPath(".state/s/index"))
				index[rapid.IntRange(0, len(index)-1).Draw(rt, "byte")]++
				_ = os.WriteFile(p.getPath(".state/s/index"), index, 0o600)
			}
		}
		p.sendEvents(t, `"SessionEnd"`)
		run, text := p.readRun()
		for reply := range replies {
			if strings.Contains(text, fmt.Sprintf("reply %d.%d", reply[0], reply[1])) != launched[reply[0]] {
				rt.Errorf("reply %v, launched %v:\n%s", reply, launched, text)
			}
		}
		if run.Findings.Len() > 0 {
			rt.Errorf("%+v\n%s", run.Findings, text)
		}
	})
}

func TestLinksSurviveTruncationAndAnotherLayout(t *testing.T) {
	assertLinksAreRepaired(t, "{\n  \"a\": \"d:t\",\n  \"b\": \"d")
	assertLinksAreRepaired(t, `{"a":"d:t"}`)
}

func assertLinksAreRepaired(t *testing.T, stored string) {
	p := newProject(t, t)
	p.sendEvents(t, `"PreToolUse","tool_name":"Agent","tool_use_id":"t"`)
	if err := os.WriteFile(p.getPath("s.links.json"), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	p.sendEvents(t, `"SubagentStop","agent_id":"a"`)
	for _, agent := range []string{"c", "d"} {
		p.sendEvents(t, `"PostToolUse","tool_name":"Agent","tool_use_id":"u","tool_response":{"isAsync":true,"agentId":"`+agent+`"}`)
	}
	links, _ := os.ReadFile(p.getPath("s.links.json"))
	if run, _ := p.readRun(); run.Empty != 1 || string(links) != "{\n  \"a\": \"d:t\",\n  \"c\": \"d:u\",\n  \"d\": \"d:u\"\n}\n" {
		t.Errorf("%+v\n%s", run, links)
	}
}

func FuzzPayload(f *testing.F) {
	seeds := []string{
		`{"hook_event_name":"PostToolUse","tool_name":"Task","session_id":"../é","tool_response":{"content":[{"text":"x"}]}}`,
		`{"hook_event_name":"SubagentStop","last_assistant_message":[1,"\ud800"]}`,
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		p, err := ParsePayload([]byte(raw))
		if slices.Contains(seeds, raw) && (err != nil || p.Action == "") {
			t.Errorf("the seed has action %q and error %v", p.Action, err)
		}
		if name := p.getSessionName(); filepath.Base(name) != name || name[0] == '.' {
			t.Errorf("unsafe name %q", name)
		}
		if line := p.buildOutcome().encode(); line.asObject().getText("outcome") == "" || strings.Contains(string(line), "\n") {
			t.Errorf("bad report %s", line)
		}
	})
}
