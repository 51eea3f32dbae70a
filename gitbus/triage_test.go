package gitbus_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

// A modelNote is the expected state of one note from Bo to Ada.
type modelNote struct{ isAnnounced, isListedOnce, isRetracted bool }

// A triageModel applies each operation to a bus and to the expected open list of Ada.
type triageModel struct {
	t        *testing.T
	bus      *gitbus.Bus
	random   *rand.Rand
	openByID map[string]*modelNote
}

func (m *triageModel) pickRoute() gitbus.Route { return gitbus.Route{NoPush: m.random.IntN(3) > 0} }

func (m *triageModel) sendNote(subject string) {
	options := gitbus.SendOptions{As: "Bo", Route: m.pickRoute(), FYI: m.random.IntN(3) == 0, Urgent: m.random.IntN(4) == 0}
	sent, err := m.bus.Send(m.t.Context(), gitbus.Draft{To: "Ada", Subject: subject, Body: "Text."}, options)
	scripttest.RequireNoError(m.t, err)
	m.openByID[sent.ID] = &modelNote{isListedOnce: options.FYI}
}

// endNote closes or retracts one open note.
func (m *triageModel) endNote() {
	ids := slices.Sorted(maps.Keys(m.openByID))
	if len(ids) == 0 {
		return
	}
	id := ids[m.random.IntN(len(ids))]
	if m.random.IntN(2) == 0 {
		_, err := m.bus.CloseNotes(m.t.Context(), gitbus.CloseOptions{As: "Ada", Notes: []string{id}, Route: m.pickRoute()})
		scripttest.RequireNoError(m.t, err)
		delete(m.openByID, id)
	} else if !m.openByID[id].isRetracted {
		_, err := m.bus.Retract(m.t.Context(), "Bo", id, m.pickRoute())
		scripttest.RequireNoError(m.t, err)
		m.openByID[id] = &modelNote{isListedOnce: true, isRetracted: true}
	}
}

func (m *triageModel) advanceInbox() {
	options := gitbus.InboxOptions{As: "Ada", NewOnly: true, Max: m.random.IntN(3), Full: m.random.IntN(4) == 0, Summary: m.random.IntN(5) == 0}
	options.Unverified = len(m.openByID)%2 == 0
	_, err := m.bus.Advance(m.t.Context(), options, m.pickRoute(), func(inbox *gitbus.Inbox) error {
		expectedNewCount := 0
		for _, note := range m.openByID {
			if !note.isAnnounced {
				expectedNewCount++
			}
		}
		if inbox.New() != expectedNewCount || inbox.CountOpen() != len(m.openByID) {
			return fmt.Errorf("%d new and %d open entries, expected %d and %d", inbox.New(), inbox.CountOpen(), expectedNewCount, len(m.openByID))
		}
		for _, entry := range inbox.Entries {
			note := m.openByID[entry.ID]
			if note == nil || entry.New == note.isAnnounced || entry.Retracted != note.isRetracted {
				return fmt.Errorf("entry %+v, expected %+v", entry, note)
			}
			if note.isAnnounced = true; note.isListedOnce {
				delete(m.openByID, entry.ID)
			}
		}
		return nil
	})
	scripttest.RequireNoError(m.t, err)
}

func (m *triageModel) checkUnanswered() {
	expected, actual := map[string]bool{}, map[string]bool{}
	for id, note := range m.openByID {
		if !note.isListedOnce {
			expected[id] = note.isAnnounced
		}
	}
	deliveries, err := m.bus.ListSent(m.t.Context(), gitbus.SentOptions{As: "Bo", Unanswered: true})
	scripttest.RequireNoError(m.t, err)
	for _, delivery := range deliveries {
		actual[delivery.ID] = delivery.State == gitbus.StateSeen
	}
	if !maps.Equal(actual, expected) {
		m.t.Fatalf("seen by unanswered id = %v, expected %v", actual, expected)
	}
}

func TestEachNoteIsAnnouncedOnceUnderRandomTriage(t *testing.T) {
	t.Parallel()
	project := createProject(t, 1, gitbus.Participant{Name: "Ada"}, gitbus.Participant{Name: "Bo"})[0]
	scripttest.MustShell(t, project, `git init -q --bare ../hub.git; git nova-bus join --as Ada --remote "$PWD/../hub.git"`)
	projectBus, err := gitbus.Open(project)
	scripttest.RequireNoError(t, err)
	for name, bus := range map[string]*gitbus.Bus{"project": projectBus, "checkout": openJoinedBus(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := &triageModel{t: t, bus: bus, random: rand.New(rand.NewPCG(15, uint64(len(name)))), openByID: map[string]*modelNote{}}
			for step := range 150 {
				switch model.random.IntN(5) {
				case 0, 1:
					model.sendNote(fmt.Sprint("note ", step))
				case 2:
					model.endNote()
				default:
					model.advanceInbox()
				}
				if model.random.IntN(2) == 0 {
					model.checkUnanswered()
				}
			}
		})
	}
}

func TestCloseSplitsManyNotesWithinOneCommit(t *testing.T) {
	t.Parallel()
	const noteCount = 1200
	bus := openJoinedBus(t)
	scripttest.RequireNoError(t, os.MkdirAll(filepath.Join(bus.Dir(), "from-bo"), 0o777))
	for i := range noteCount {
		text := fmt.Appendf(nil, "From: Bo\nTo: Ada\nId: bo-%012x\nSubject: note\n\nText.\n", i)
		scripttest.RequireNoError(t, os.WriteFile(filepath.Join(bus.Dir(), "from-bo", fmt.Sprint(i, ".md")), text, 0o666))
	}
	scripttest.MustShell(t, bus.Dir(), "git nova-bus check --full --rebuild-index; git add -A; git commit -qm notes; git push -q")
	_, err := bus.CloseNotes(t.Context(), gitbus.CloseOptions{Notes: []string{"bo-0000"}})
	if actual := describeError(err); actual != "failed/ambiguous_id/" {
		t.Errorf("closing an ambiguous prefix returned %s", actual)
	}
	closed, err := bus.CloseNotes(t.Context(), gitbus.CloseOptions{All: true})
	if err != nil || closed.Count != noteCount || closed.Attempts != 1 {
		t.Fatalf("CloseNotes returned %+v, %v; expected %d notes in one push", closed, err, noteCount)
	}
	scripttest.MustShell(t, bus.Dir(), "git nova-bus check --full")
	if inbox, err := bus.Inbox(t.Context(), gitbus.InboxOptions{}); err != nil || inbox.CountOpen() != 0 {
		t.Errorf("Inbox returned %+v, %v; expected no open entry", inbox, err)
	}
}
