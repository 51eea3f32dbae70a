package gitbus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/safefile"
)

// nameActivityWindow is how long after its last commit a name counts as in use in another clone.
const nameActivityWindow = time.Hour

// formatJoinPrefix returns the start of the subject of the commit with which Join adds name.
func formatJoinPrefix(name string) string { return "Join as " + name + " in clone " }

// formatJoinSubject identifies the clone, so that a killed join can be repeated.
func (op *operation) formatJoinSubject(name string) string {
	hostname, _ := os.Hostname() // the path alone usually differs
	return formatJoinPrefix(name) + git.HashBlob([]byte(hostname + ":" + op.dir)).String()[:12]
}

// getJoinedLanesFile returns the file that lists each lane whose owner has ever joined in this clone.
func (op *operation) getJoinedLanesFile() string {
	return filepath.Join(op.repo.GitDir, "nova-joined")
}

func (op *operation) listJoinedLanes() []string {
	text, _ := os.ReadFile(op.getJoinedLanesFile()) // without the file, a join only checks more
	return strings.Fields(string(text))
}

// recordJoinedLane must be called under the join lock.
func (op *operation) recordJoinedLane(lane string) error {
	lanes := op.listJoinedLanes()
	if slices.Contains(lanes, lane) {
		return nil
	}
	return safefile.Replace(op.getJoinedLanesFile(), []byte(strings.Join(append(lanes, lane), "\n")+"\n"), 0o666)
}

// checkOtherClones returns a *Refused if participant has never joined in this clone, and has
// joined or written recently. Two agents with one name would share every reservation.
func (op *operation) checkOtherClones(ctx context.Context, route Route, participant *format.Participant, joined *Joined) error {
	if slices.Contains(op.listJoinedLanes(), participant.Lane) {
		return nil
	}
	notices, _ := op.pull(ctx, route) // offline, the local copy decides
	joined.Notices = append(joined.Notices, notices...)
	id, err := op.repo.ReadRef("HEAD")
	for err == nil && !id.IsZero() {
		commit, err := op.repo.ReadCommit(id)
		if err != nil || time.Since(commit.Committer.When) > nameActivityWindow {
			return err
		}
		// A keeper may share an email with a sender, so the author does not identify a lane's commits.
		subject := commit.Subject()
		if subject == op.formatJoinSubject(participant.Name) {
			return nil
		} else if strings.HasPrefix(subject, participant.Slug()+": ") || strings.HasPrefix(subject, formatJoinPrefix(participant.Name)) {
			return &Refused{Code: CodeNameInUse, Reason: fmt.Sprintf("%q was active at %s and has not joined in this clone, so an agent on another machine may have that name",
				participant.Name, format.RenderTimestamp(commit.Committer.When))}
		}
		id = commit.Parent()
	}
	return err
}
