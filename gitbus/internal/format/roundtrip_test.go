package format

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"gitnova/gitbus/internal/pathglob"
)

func FuzzGrantRoundTrip(f *testing.F) {
	f.Add("src/*.go", "split the parser", uint8(0))
	f.Add("-", "a\tb\nc", uint8(7))
	f.Add("task: a ", `\`, uint8(1))
	f.Fuzz(func(t *testing.T, pattern, reason string, flags uint8) {
		_, _ = parseGrantRecord(reason) // it must not panic on any line
		if ValidatePattern(pattern) != nil {
			return
		}
		grant := Grant{Mode: ModeShared, Expires: time.Unix(0, 0).UTC(), ID: "id", Reason: reason, Pattern: pathglob.Pattern{Text: pattern, IsFile: flags&4 != 0, Folding: pathglob.Folding(flags & 3)}}
		line := strings.TrimSuffix(grant.Render(), "\n")
		parsed, err := ParseGrant(line)
		if err != nil || strings.Contains(line, "\n") || parsed.Pattern.Text != pattern || parsed.Pattern.IsFile != grant.Pattern.IsFile || parsed.Pattern.Folding != grant.Pattern.Folding {
			t.Errorf("%q was read back as %+v, with the error %v", line, parsed, err)
		}
	})
}

func FuzzRosterRoundTrip(f *testing.F) {
	f.Add([]byte(`{"participants":[{"name":" Ada ","lane":"from-ada","aliases":["A"],"git_name":"a","git_email":"a@example.com"},{"Name":"Bo"}],"groups":[{"name":"All","members":["a","Bo"]}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		roster, err := ParseRoster(text)
		if err != nil {
			return
		}
		rendered, _ := RenderRoster(roster)
		parsed, err := ParseRoster(rendered)
		if err != nil {
			t.Fatalf("%s is rejected: %v", rendered, err)
		} else if again, _ := RenderRoster(parsed); !bytes.Equal(again, rendered) {
			t.Errorf("%s was read back as %s", rendered, again)
		}
		for i := range roster.Participants {
			if participant := &roster.Participants[i]; roster.FindParticipant(participant.Name) != participant {
				t.Errorf("the name %q does not find its participant", participant.Name)
			}
		}
	})
}

func TestRosterErrorListsLimitedProblems(t *testing.T) {
	_, err := ParseRoster([]byte(`{"participants":[` + strings.Repeat("{},", maxListedProblems+6) + "{}]}"))
	if err == nil || !strings.HasSuffix(err.Error(), "is empty; and 7 more problems") {
		t.Errorf("actual error %v, expected 7 omitted problems", err)
	}
}
