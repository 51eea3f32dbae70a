package gitbus

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// A policyChange describes one commit to participants.json or .novaconfig.
type policyChange struct {
	// verb identifies the operation in the reflog.
	verb, subject string
	build         policyBuilder
}

// A policyBuilder returns the new content of each changed file, or nil if no change is needed.
type policyBuilder func(view *store.View, authorEmail string) (map[string][]byte, error)

// A rosterEdit modifies roster, a copy of current.
type rosterEdit func(current *format.Roster, roster *Roster) error

// publishPolicyChange commits change with the user's git identity, and pushes it. The
// change is applied again to the new tip after a lost race. Nothing is kept if the push
// fails, because a later rebase could not merge two versions of a policy file.
// Outcome.Commit is empty if no change was needed.
func (op *operation) publishPolicyChange(ctx context.Context, route Route, change policyChange) (Outcome, error) {
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return Outcome{}, err
	}
	defer tx.unlock()
	message := format.RenderCommitMessage(change.subject, format.InitTrailer, "")
	buildCommit := func(base publish.Base) (*git.Commit, error) {
		view, err := op.openCommitView(ctx, base.Head)
		if err != nil {
			return nil, err
		}
		author, authorErr := op.resolveRosterAuthor(view)
		files, err := change.build(view, author.Email)
		if files == nil || err != nil { // a request that changes nothing needs no permission
			return nil, err
		} else if authorErr != nil {
			return nil, authorErr
		}
		return tx.buildCommit(base, author, files, message)
	}
	result, err := tx.runPublisher(ctx, publish.Job{Reason: "nova-bus " + change.verb, IsConditional: true, Build: buildCommit})
	return tx.buildOutcome(result), err
}

// addRebuiltIndexes adds to files each INDEX of view that the roster in files outdates.
// INDEX expands groups, and the full check of an earlier release rejects former members.
func addRebuiltIndexes(files map[string][]byte, view *store.View) error {
	roster, rosterErr := format.ParseRoster(files[format.RosterFile])
	lanes, err := view.ListLanes()
	if err := cmp.Or(rosterErr, err); err != nil {
		return err
	}
	resolvesDifferently := func(address string) bool {
		return !slices.Equal(view.Roster.ResolveAddress(address).Names(), roster.ResolveAddress(address).Names())
	}
	if !slices.ContainsFunc(view.Roster.Groups, func(group format.Group) bool { return !Group(group).ListsRetired() && resolvesDifferently(group.Name) }) {
		return nil
	}
	for _, lane := range lanes {
		notes, err := view.ReadLanes(lane)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(notes, func(note store.ParsedNote) bool {
			return note.ID != "" && (resolvesDifferently(note.To) || resolvesDifferently(note.Cc))
		}) {
			files[lane+"/"+format.IndexFile], _ = store.RenderIndex(roster, notes)
		}
	}
	return nil
}

// buildFiles is the policyBuilder that applies edit.
func (edit rosterEdit) buildFiles(view *store.View, _ string) (map[string][]byte, error) {
	current, roster := view.Roster, convertRoster(view.Roster)
	if err := edit(current, roster); err != nil {
		return nil, err
	}
	prepared, err := roster.prepare(current)
	if err != nil {
		return nil, err
	}
	oldText, oldErr := format.RenderRoster(current)
	newText, err := format.RenderRoster(prepared)
	if err := cmp.Or(oldErr, err); err != nil || bytes.Equal(oldText, newText) {
		return nil, err
	}
	files := map[string][]byte{format.RosterFile: newText}
	return files, addRebuiltIndexes(files, view)
}

// resolveRosterAuthor returns the user's git identity, if the policy in view lets it change the roster.
func (op *operation) resolveRosterAuthor(view *store.View) (git.Person, error) {
	accessPolicy, err := policy.ReadAccessPolicy(view)
	if err != nil {
		return git.Person{}, err
	}
	author, err := resolveKeeper("", op.repo.Config)
	if err == nil && accessPolicy.CanEditPolicy(author.Email) {
		return author, nil
	}
	authorized := "a sender on the roster"
	if accessPolicy.Keepers != nil {
		authorized = "a keeper (" + strings.Join(accessPolicy.Keepers, ", ") + ")"
	}
	return author, &Refused{Code: CodeNotKeeper, Reason: fmt.Sprintf("only %s may change %s, and git's user.email is %q", authorized, format.RosterFile, author.Email)}
}
