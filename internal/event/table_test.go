package event

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTableAlignsRowsAndKeepsMarks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout strings.Builder
		writer := NewWriter(&stdout, &stdout)
		writer.Table = &TableStyle{Columns: map[string][]string{"INBOX NOTE": {"id", "from", "at", "open="}}, Omitted: []string{"path"}}
		newNote := func(id, from string, age time.Duration) *Event {
			return New("INBOX NOTE").Str("id", id).Str("from", from).Str("at", time.Now().Add(-age).Format(time.RFC3339)).Int("open", 1).Str("path", "a.md")
		}
		writer.Emit(newNote("ada-1", "Ada Lane", 5*time.Minute).Int("omitted", 0).Message("subject", "clear \x1b[2J").Block("body", "one\ntwo"))
		writer.Emit(newNote("", "灯台", -3*time.Hour).Bool("edited", true).Message("subject", "second"))
		writer.Emit(New("INBOX OK").Int("open", 2))
		const expected = `note  ada-1  Ada Lane  5m ago  open=1  clear \x1b[2J
  | one
  | two
note  -      灯台      in 3h   open=1  path=a.md  edited=true  second
INBOX OK open=2
`
		if err := writer.Flush(); err != nil || stdout.String() != expected {
			t.Errorf("got %v and\n%s\nexpected\n%s", err, stdout.String(), expected)
		}
	})
}
