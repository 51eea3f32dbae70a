package gitbus_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-bus") }

// flakyService is a receive-pack that drops the request or the response, as the
// file "failure" in the repository specifies.
const flakyService = `case $(cat "$1/failure") in
drop-request) git receive-pack --advertise-refs "$1" ;;
drop-response) git receive-pack --advertise-refs "$1"; git receive-pack --stateless-rpc "$1" >/dev/null; echo offline >"$1/failure" ;;
offline) ;;
*) exec git receive-pack "$1" ;;
esac`

type client struct {
	dir, name string
	bus       *gitbus.Bus
	// unreported holds the drafts whose send failed, to be sent again.
	unreported []gitbus.Draft
}

type simulation struct {
	*testing.T
	random  *rand.Rand
	remote  string
	clients []*client
	// sent maps each note's subject to its recipient; shown maps it to the participant who saw it.
	sent, shown map[string]string
	answered    map[string]bool
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	dir := t.TempDir()
	sim := &simulation{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), remote: filepath.Join(dir, "bus.git"),
		sent: map[string]string{}, shown: map[string]string{}, answered: map[string]bool{},
	}
	scripttest.RequireNoError(sim, os.WriteFile(filepath.Join(dir, "flaky"), []byte(flakyService), 0o600))
	scripttest.MustExec(t, dir, "sh", "-ec", "git nova-bus init --bus seed Ada Bo Cy; git clone -q --bare seed bus.git")
	for i, name := range []string{"Ada", "Ada", "Bo", "Cy"} {
		c := &client{dir: filepath.Join(dir, fmt.Sprint(i)), name: name}
		scripttest.MustExec(t, dir, "git", "clone", "-q", "-c", "remote.origin.receivepack=sh "+filepath.Join(dir, "flaky"), sim.remote, c.dir)
		var err error
		c.bus, err = gitbus.Open(c.dir)
		scripttest.RequireNoError(sim, err)
		t.Cleanup(c.bus.Close)
		sim.clients = append(sim.clients, c)
	}
	return sim
}

// selectRoute selects the failure to inject into the next push.
func (sim *simulation) selectRoute(reliable bool) gitbus.Route {
	failure := []string{"", "", "", "", "no-push", "no-push", "drop-request", "drop-response"}[sim.random.IntN(8)]
	if reliable {
		failure = ""
	}
	scripttest.RequireNoError(sim, os.WriteFile(filepath.Join(sim.remote, "failure"), []byte(failure), 0o600))
	return gitbus.Route{Remote: "origin", Branch: "main", NoPush: failure == "no-push", Attempts: 1}
}

// isInjectedFailure reports whether err came from flakyService. Any other error fails the test.
func (sim *simulation) isInjectedFailure(err error) bool {
	if sim.Helper(); err != nil && !strings.Contains(err.Error(), "cannot push to origin") {
		sim.Fatal(err)
	}
	return err != nil
}

func (sim *simulation) sendDraft(c *client, draft gitbus.Draft, reliable bool) {
	if _, err := c.bus.Send(sim.Context(), draft, gitbus.SendOptions{Route: sim.selectRoute(reliable), As: c.name}); sim.isInjectedFailure(err) {
		c.unreported = append(c.unreported, draft)
	}
}

func (c *client) buildInboxOptions(full bool) gitbus.InboxOptions {
	return gitbus.InboxOptions{As: c.name, ReceiptMaxWords: 40, Full: full, CarryHistory: true}
}

func (sim *simulation) advanceCursor(c *client, reliable bool) {
	_, err := c.bus.Advance(sim.Context(), c.buildInboxOptions(false), sim.selectRoute(reliable), func(in *gitbus.Inbox) error {
		for _, e := range in.Entries {
			if e.New {
				sim.shown[e.Subject] = c.name
			}
		}
		return nil
	})
	sim.isInjectedFailure(err)
}

// readInbox asserts that the incremental read equals the full read, and returns it.
func (sim *simulation) readInbox(c *client) []gitbus.Entry {
	incremental, incrementalErr := c.bus.Inbox(sim.Context(), c.buildInboxOptions(false))
	full, fullErr := c.bus.Inbox(sim.Context(), c.buildInboxOptions(true))
	scripttest.RequireNoError(sim, errors.Join(incrementalErr, fullErr))
	if actual, expected := summarizeEntries(incremental.Entries), summarizeEntries(full.Entries); !slices.Equal(actual, expected) {
		sim.Fatalf("%s: the incremental inbox is %v, expected %v", c.dir, actual, expected)
	}
	return full.Entries
}

func (sim *simulation) runStep(n int) {
	c := sim.clients[sim.random.IntN(len(sim.clients))]
	open := sim.readInbox(c)
	switch action := sim.random.IntN(10); {
	case action < 3:
		sim.advanceCursor(c, false)
	case action < 5 && len(open) > 0:
		_, err := c.bus.Receipt(sim.Context(), c.name, []string{open[sim.random.IntN(len(open))].ID}, sim.selectRoute(false))
		sim.isInjectedFailure(err)
	case action < 7 && len(c.unreported) > 0:
		draft := c.unreported[0]
		c.unreported = c.unreported[1:]
		sim.sendDraft(c, draft, false)
	default:
		draft := gitbus.Draft{Subject: fmt.Sprint("note ", n), Body: "Text."}
		for draft.To == "" || draft.To == c.name {
			draft.To = sim.clients[sim.random.IntN(len(sim.clients))].name
		}
		if len(open) > 0 && action%2 == 0 {
			draft.Re, sim.answered[open[0].Subject], sim.shown[open[0].Subject] = []string{open[0].ID}, true, c.name
		}
		sim.sent[draft.Subject] = draft.To
		sim.sendDraft(c, draft, false)
	}
}

func TestNoNoteIsLostOrDuplicated(t *testing.T) {
	seedCount, stepCount := uint64(4), 70
	if testing.Short() {
		seedCount, stepCount = 1, 40
	}
	for seed := range seedCount {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			sim := newSimulation(t, seed)
			for n := range stepCount {
				sim.runStep(n)
			}
			for _, c := range sim.clients {
				for _, draft := range c.unreported {
					sim.sendDraft(c, draft, true)
				}
				_, err := c.bus.Sync(t.Context(), sim.selectRoute(true))
				scripttest.RequireNoError(sim, err)
			}
			for _, c := range sim.clients {
				sim.advanceCursor(c, true)
				sim.verifyDelivery(c)
			}
		})
	}
}

func (sim *simulation) verifyDelivery(c *client) {
	var actual, expected []string
	for _, e := range sim.readInbox(c) {
		actual = append(actual, e.Subject)
	}
	for subject, to := range sim.sent {
		if to == c.name && !sim.answered[subject] {
			expected = append(expected, subject)
		}
		if to == c.name && sim.shown[subject] != to {
			sim.Errorf("%s was never shown to %s", subject, to)
		}
	}
	if slices.Sort(actual); !slices.Equal(actual, slices.Sorted(slices.Values(expected))) {
		sim.Errorf("%s has %v open, expected %v", c.name, actual, expected)
	}
	report, err := c.bus.Check(sim.Context(), gitbus.CheckOptions{Full: true})
	scripttest.RequireNoError(sim, err)
	if report.Notes != len(sim.sent) || len(report.Findings) > 0 {
		sim.Errorf("%d notes were sent; check gives %+v", len(sim.sent), report)
	}
	if statusOutput := scripttest.MustExec(sim, c.dir, "sh", "-ec", "git status --porcelain; git fsck --strict --no-dangling"); statusOutput != "" {
		sim.Error(statusOutput)
	}
}

func summarizeEntries(entries []gitbus.Entry) []string {
	var summaries []string
	for _, entry := range entries {
		summaries = append(summaries, fmt.Sprint(entry.ID, " heard=", entry.Heard))
	}
	slices.Sort(summaries)
	return summaries
}
