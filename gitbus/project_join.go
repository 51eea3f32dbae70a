package gitbus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gitnova/gitbus/internal/format"
)

// joinProject joins a project bus. options has the resolved name and word limit.
func (op *operation) joinProject(ctx context.Context, options JoinOptions) (Joined, error) {
	joined := Joined{IsProjectBus: true}
	view, _, err := op.openHeadView(ctx)
	if err == nil && !options.Force {
		err = op.checkNameAvailable(view.Roster, options.As) // before anything is published
	}
	if err != nil {
		return joined, err
	}
	if joined.Outcome, err = op.changeDestination(ctx, options); err != nil {
		return joined, err
	}
	remote, route := op.getRecordedRemote(), options.Route
	route.Remote, route.Branch = "", ""
	isNewPublication := joined.Attempts > 0 // the remote has only this clone's commits
	if view, _, err = op.openHeadView(ctx); err == nil && view.Roster.FindParticipant(options.As) == nil {
		if err = op.addJoiningSender(ctx, route, strings.TrimSpace(options.As), &joined); err == nil {
			view, _, err = op.openHeadView(ctx)
		}
	}
	if err != nil {
		return joined, err
	}
	participant, err := view.Roster.FindSender(options.As)
	if err != nil {
		return joined, err
	} else if view.Roster.IsRetired(participant) {
		return joined, newRequestError(CodeInvalidValue, FieldAs, "%s is retired; choose another name, or have a keeper add it again", participant.Name)
	}
	if remote.name == "" {
		if published := findRemoteWithBus(op.worktree, op.getSetting("branch")); published != "" {
			joined.Notices = append(joined.Notices, fmt.Sprintf("this clone's bus is local, and %s has a published one; to use that, join again with the remote %[1]s", published))
		}
	} else if !isNewPublication && !joined.Added && !options.Force {
		err = op.checkOtherClones(ctx, route, participant, &joined)
	}
	if err != nil {
		return joined, err
	}
	joined.Settings = Settings{
		Name: participant.Name, ReceiptMaxWords: options.ReceiptMaxWords, Box: options.Box,
		Remote: remote.String(), Branch: op.getSetting("branch"), IsLocal: remote.name == "",
	}
	joined.Local, joined.Pushed = joined.IsLocal, !joined.IsLocal // a failed push has returned an error
	return joined, op.recordParticipant(ctx, view.Roster, joined.Settings, options.Force)
}

// changeDestination publishes the bus if options names a new remote or branch.
func (op *operation) changeDestination(ctx context.Context, options JoinOptions) (outcome Outcome, err error) {
	route, recorded, recordedBranch := options.Route, op.getRecordedRemote(), op.getSetting("branch")
	remote, branch := recorded, cmp.Or(route.Branch, recordedBranch)
	if route.Remote != "" {
		remote, err = op.parseRemote(route.Remote)
	}
	switch err := cmp.Or(err, Route{Branch: branch}.Validate()); {
	case err != nil, branch == recordedBranch && op.getRemoteURL(remote) == op.getRemoteURL(recorded):
		return outcome, err
	case op.getRemoteURL(recorded) != "" && !options.Force: // a renamed or removed remote has no URL
		return outcome, &Refused{Code: CodeAlreadyJoined, Reason: fmt.Sprintf("every worktree of this project publishes to the branch %s of %s", recordedBranch, recorded)}
	case branch != recordedBranch:
		if err := op.renameBranch(ctx, branch); err != nil {
			return outcome, err
		}
	}
	if route.Remote = cmp.Or(remote.url, remote.name); route.Remote != "" {
		outcome, err = op.publishStore(ctx, route, recorded.name == "")
	}
	if err != nil && branch != recordedBranch {
		err = errors.Join(err, op.renameBranch(context.WithoutCancel(ctx), recordedBranch))
	}
	return outcome, err
}

// addJoiningSender adds name to the roster, unless another clone already has.
func (op *operation) addJoiningSender(ctx context.Context, route Route, name string, joined *Joined) error {
	edit := rosterEdit(func(current *format.Roster, roster *Roster) error {
		if current.FindParticipant(name) != nil {
			return nil
		}
		return roster.addParticipant(current, Participant{Name: name}, false)
	})
	outcome, err := op.publishPolicyChange(ctx, route, policyChange{verb: "join", subject: op.formatJoinSubject(name), build: edit.buildFiles})
	outcome.Notices = append(joined.Notices, outcome.Notices...)
	joined.Outcome, joined.Added = outcome, outcome.Commit != ""
	return convertError(op.explainWriteError(err), format.RosterFile)
}
