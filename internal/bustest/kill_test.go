package bustest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

// A killer runs verbs, and kills most runs after a random delay.
type killer struct {
	*checkout
	random *rand.Rand
	// durations holds the recent run time of each verb.
	durations map[string]time.Duration
	killCount int
}

func newKiller(c *checkout, seed uint64) *killer {
	return &killer{checkout: c, random: rand.New(rand.NewPCG(seed, 0)), durations: map[string]time.Duration{}}
}

// runOnce runs a verb, and fails the test if it exits with an error. The first run
// of each verb is not killed, because it provides the estimate of the run time.
func (k *killer) runOnce(args ...string) (output string, isKilled bool) {
	var buffer bytes.Buffer
	verb, cmd := args[0], k.newCommand(args...)
	cmd.Stdout, cmd.Stderr = &buffer, &buffer
	scripttest.RequireNoError(k.t, cmd.Start())
	started, delay := time.Now(), time.Duration(k.random.Float64()*1.2*float64(k.durations[verb]))
	if k.durations[verb] == 0 {
		delay = time.Hour
	}
	timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if timer.Stop(); !cmd.ProcessState.Exited() {
		k.killCount++
		k.durations[verb] += k.durations[verb] / 8
		return buffer.String(), true
	} else if err != nil {
		k.t.Fatalf("%v after %d kills: %v\n%s", args, k.killCount, err, &buffer)
	}
	// A run with little remaining work must not shrink the estimate too far.
	k.durations[verb] = max(time.Since(started), k.durations[verb]*3/4)
	return buffer.String(), false
}

// runUntilComplete repeats a verb after each kill until it reports a result, as a user
// would. It returns the output of all runs.
func (k *killer) runUntilComplete(args ...string) string {
	for allOutput := ""; ; {
		output, isKilled := k.runOnce(args...)
		if allOutput += output; !isKilled {
			return allOutput
		}
		if runGit(k.t, k.directory, "fsck", "--strict"); sentLine.MatchString(output) {
			return allOutput
		}
	}
}

func TestKilledAtRandomTimes(t *testing.T) {
	t.Parallel()
	killsPerBus := selectCount(50, 20)
	for seed := range selectCount(6, 1) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			b := newBus(t, "Ada", "Bo")
			bo := b.join("Bo")
			ada := newKiller(b.join("Ada"), uint64(seed))
			var notes, receivedIDs []string
			for round := 0; ada.killCount < killsPerBus; round++ {
				in, out := fmt.Sprint("in", round), fmt.Sprint("out", round)
				id, read := bo.send("Ada", in), []string{"inbox", "--advance"}
				if round%2 == 1 {
					read = []string{"wait", "--advance", "--timeout", "1ms"}
				}
				// The verb that runs first also has to pull.
				steps := [][]string{read, buildSendArgs("Bo", out)}
				ada.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
				assertContains(t, ada.runUntilComplete(steps[0]...)+ada.runUntilComplete(steps[1]...), "INBOX NOTE id="+id)
				ada.runUntilComplete("receipt", "--note", id)
				ada.assertCleanCheckout()
				notes, receivedIDs = append(notes, in, out), append(receivedIDs, id)
			}
			b.assertNotes(notes...)
			receipts, open := runGit(t, b.directory, "show", "main:from-ada/RECEIPTS"), runGit(t, b.directory, "show", "main:from-ada/OPEN")
			for _, id := range receivedIDs {
				if strings.Count(receipts, id) != 1 || strings.Count(open, "\n"+id) != 1 {
					t.Errorf("expected %s once in each of:\n%s\n%s", id, receipts, open)
				}
			}
		})
	}
}
