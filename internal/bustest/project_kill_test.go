package bustest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gitnova/internal/bustest/loopback"
)

var listedNoteLine = regexp.MustCompile(`(?m)^INBOX NOTE id=.*: (\S+)\n`)

// A listingLog records the notes that one reader's successive listings announced.
type listingLog struct {
	// isCompleted has a key for each announced subject. Its value is true if a run that
	// was not killed announced it.
	isCompleted map[string]bool
}

func (l listingLog) recordListing(t *testing.T, output string, isKilled bool) {
	t.Helper()
	for _, match := range listedNoteLine.FindAllStringSubmatch(output, -1) {
		if l.isCompleted[match[1]] {
			t.Errorf("note %s was announced again after a completed listing:\n%s", match[1], output)
		}
		l.isCompleted[match[1]] = !isKilled
	}
}

// runKilledAgent alternates sends to recipient with reads until killLimit runs were
// killed. If outsider is not nil, it also sends to recipient in every second round,
// while the other agents push. runKilledAgent returns the subjects of all sends.
func runKilledAgent(k *killer, outsider *checkout, recipient string, killLimit int, log listingLog) (subjects []string) {
	for round := 0; k.killCount < killLimit; round++ {
		if outsider != nil && round%2 == 0 {
			subjects = append(subjects, fmt.Sprint("outside-", round))
			(&checkout{t: k.t, directory: outsider.directory}).send(recipient, subjects[len(subjects)-1])
		}
		subject := fmt.Sprint(recipient, "-", round)
		subjects = append(subjects, subject)
		for {
			if output, isKilled := k.runOnce(buildSendArgs(recipient, subject)...); !isKilled || strings.Contains(output, "SEND OK") {
				break
			}
		}
		read := []string{"inbox", "--advance"}
		if round%2 == 1 {
			read = []string{"wait", "--advance", "--timeout", "1ms"}
		}
		output, isKilled := k.runOnce(read...)
		log.recordListing(k.t, output, isKilled)
	}
	return subjects
}

// A lock that a killed process still held would make a later verb time out, which fails runOnce.
func TestProjectKilledAtRandomTimes(t *testing.T) {
	t.Parallel()
	const agentCount = 5
	for name, forgeOptions := range map[string]*loopback.ForgeOptions{"local": nil, "remote": {PushTime: 20 * time.Millisecond}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, agentCount, forgeOptions)
			logs, sentSubjects := make([]listingLog, agentCount), make([][]string, agentCount)
			var agents sync.WaitGroup
			outsiders := make([]*checkout, agentCount)
			if p.remote != nil {
				p.installGuard()
				outsiders[0] = p.remote.join(outsiderName)
			}
			for index, agent := range p.agents {
				logs[index] = listingLog{isCompleted: map[string]bool{}}
				agents.Go(func() {
					t.Run(formatAgentName(index), func(t *testing.T) {
						k, recipientIndex := newKiller(&checkout{t: t, directory: agent.directory}, uint64(index)), (index+1)%agentCount
						sentSubjects[recipientIndex] = runKilledAgent(k, outsiders[index], formatAgentName(recipientIndex), selectCount(300, 40)/agentCount, logs[index])
					})
				})
			}
			if agents.Wait(); t.Failed() {
				return
			}
			p.assertNotes(slices.Concat(sentSubjects...)...)
			for index, agent := range p.agents {
				for range 2 {
					logs[index].recordListing(t, agent.mustRun("inbox", "--advance"), false)
				}
				for _, subject := range sentSubjects[index] {
					if _, isAnnounced := logs[index].isCompleted[subject]; !isAnnounced {
						t.Errorf("note %s was never announced", subject)
					}
				}
				assertContains(t, agent.mustRun("inbox"), fmt.Sprintf("INBOX OK as=%s carrying=%d ", formatAgentName(index), len(sentSubjects[index])))
			}
			// The last cursors must pass the hook too.
			p.assertNotes(slices.Concat(sentSubjects...)...)
		})
	}
}
