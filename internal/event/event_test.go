package event

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestForms(t *testing.T) {
	for _, c := range []struct {
		event      *Event
		text, json string
	}{
		{
			New("A OK").Str("id", "a b=\u00a0").Str("none", "").Int("n", 3).Bool("ok", true).Message("why", "x\ty\u202e\xff"),
			`A OK id=a\x20b\x3d\u00a0 none=- n=3 ok=true: x\x09y\u202e\xff`,
			`{"event":"A OK","id":"a b=` + "\u00a0" + `","none":null,"n":3,"ok":true,"why":"x\u0009y\u202e` + "\ufffd" + `"}`,
		},
		{
			New("L FAIL").Location("a b.md", 7).Message("target", "x.md").Paren("reason", "gone").Int("col", 2).JSONOnly(),
			`L FAIL a b.md:7: x.md (gone)`,
			`{"event":"L FAIL","file":"a b.md","line":7,"target":"x.md","reason":"gone","col":2}`,
		},
		{
			New("N NAME").Quoted("name", "Ada Vale").QuotedList("aliases", []string{"a", "b\n"}).QuotedList("no", nil),
			`N NAME name="Ada Vale" aliases="a";"b\n" no=-`,
			`{"event":"N NAME","name":"Ada Vale","aliases":["a","b\n"],"no":[]}`,
		},
		{
			New("S NOTE").Block("body", "S OK\n\tx\x1b\n").Float("score", 1.005, 1),
			"S NOTE score=1.0\n| S OK\n| \tx\\x1b",
			`{"event":"S NOTE","body":"S OK\n\u0009x\u001b\n","score":1.0}`,
		},
	} {
		if actual := c.event.String(); actual != c.text {
			t.Errorf("text:\n  actual %s\nexpected %s", actual, c.text)
		}
		if actual := string(c.event.AppendJSON(nil)); actual != c.json {
			t.Errorf("json:\n  actual %s\nexpected %s", actual, c.json)
		}
	}
}

func TestAnyTextStaysOneLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		e := New("T OK").Str("a", s).Arg("b", s).Quoted("c", s).Snippet("d", s).Message("e", s)
		for _, line := range []string{e.String(), string(e.AppendJSON(nil))} {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, unsafeInLine) {
				t.Fatalf("unsafe line %q", line)
			}
		}
		var decoded struct{ E string }
		if err := json.Unmarshal(e.AppendJSON(nil), &decoded); err != nil || decoded.E != string([]rune(s)) {
			t.Fatalf("JSON decoded as %q, %v", decoded.E, err)
		}
	})
}

func TestListingKeepsTotalsAndOrder(t *testing.T) {
	var combined bytes.Buffer
	out := NewWriter(&combined, &combined)
	out.Emit(New("X SCOPE"))
	list := NewListing(out, "X", "--max", 1)
	for range 3 {
		list.Emit("broken", New("X FAIL"))
	}
	list.Close()
	out.Emit(New("X OK"))
	expected := "X SCOPE\nX FAIL\nX MORE kind=broken shown=1 total=3 --max <n> raises the ceiling, --max 0 prints every finding\nX OK\n"
	if err := out.Flush(); err != nil || combined.String() != expected {
		t.Fatalf("actual %q, %v", combined.String(), err)
	}
}

func TestTruncatedAppliesOnlyToText(t *testing.T) {
	value, prefix := "a"+strings.Repeat("é", 300), "a"+strings.Repeat("é", 249)+"...+102B"
	var recorder Recorder
	recorder.Emit(New("T").Quoted("a", value).Truncated().Message("b", value).Truncated())
	if actual := recorder.Events[0].String(); actual != `T a="`+prefix+`": `+prefix {
		t.Errorf("text: %s", actual)
	}
	actual, err := json.Marshal(recorder.Events)
	if err != nil || string(actual) != `[{"event":"T","a":"`+value+`","b":"`+value+`"}]` {
		t.Errorf("json: %s, %v", actual, err)
	}
}

func TestShellCommandRoundTrips(t *testing.T) {
	words := []string{"", "a b", "it's", "$(x)", "`x`", "*", "~", "é", "--flag=1"}
	actual, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+FormatShellCommand(words...)).Output()
	if err != nil || string(actual) != strings.Join(words, "\n")+"\n" {
		t.Fatalf("actual %q, %v", actual, err)
	}
}
