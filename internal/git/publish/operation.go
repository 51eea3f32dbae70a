package publish

import (
	"context"
	"fmt"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/transport"
)

// An operation is the state of one call of Publish or Pull.
type operation struct {
	*Publisher
	Result
	ctx        context.Context
	job        Job
	connection Connection
	service    transport.Service
	endpoint   Endpoint

	// remoteTip is the last known tip of the remote branch. trackedTip is the value
	// of the tracking ref.
	remoteTip, trackedTip git.ID
	// pending holds the unpushed commits on top of remoteTip, oldest first.
	pending []*git.Commit
	// jobCommit is the commit that job.Build returned, after any rebase.
	jobCommit      *git.Commit
	trackingUpdate preparedRefUpdate
	// needsRecovery reports that an update of the branch failed, possibly part-way.
	needsRecovery bool

	// shared is nil unless Storage is a SharedStore.
	shared *SharedStore
	// jobKey identifies the job's commit if a SharedStore already has it.
	jobKey string
	// verifiedKeys identifies the commits of a SharedStore that passed the pre-push hooks.
	verifiedKeys map[string]bool
}

func (p *Publisher) startOperation(ctx context.Context, job Job) (o *operation, err error) {
	o = &operation{Publisher: p, ctx: ctx, job: job}
	if o.trackedTip, err = p.ReadTrackedTip(); err != nil {
		return o, err
	}
	// The branch of a shared store is its own, so the first push creates it.
	if o.shared, _ = p.Storage.(*SharedStore); o.shared != nil {
		o.job.MayCreate, o.verifiedKeys = o.trackedTip.IsZero(), map[string]bool{}
	}
	o.remoteTip = o.trackedTip
	o.Head, err = p.Storage.LoadBranch(p.Branch)
	return o, err
}

func (o *operation) openConnection(service transport.Service) (err error) {
	if o.connection, err = o.Remote.Connect(o.ctx, o.Branch, service); err == nil {
		o.service, o.endpoint = service, o.connection.Describe()
	}
	return err
}

func (o *operation) runJobCheck() error {
	if o.job.Check == nil {
		return nil
	}
	return o.job.Check()
}

// commitLocally adds the job's commit to the local branch without using the remote.
func (o *operation) commitLocally() error {
	if err := o.runJobCheck(); err != nil {
		return err
	}
	divergence, err := o.Repo.FindDivergence(o.Head, o.trackedTip)
	if err != nil {
		return err
	}
	o.remoteTip = o.Head
	if err := o.buildJobCommit(divergence.Base); err != nil {
		return err
	}
	return o.updateBranch()
}

func (o *operation) commitAndPush() error {
	if err := o.openConnection(transport.ReceivePack); err != nil {
		return err
	}
	defer o.connection.Close()
	if err := o.preparePending(); err != nil {
		return err
	}
	if len(o.pending) == 0 {
		if o.Rejected != nil {
			return o.finishPublish(nil)
		}
		o.Pushed = true
		return o.updateLocalRefs()
	}
	o.prepareTrackingUpdate(o.getPendingTip())
	err := o.pushPending()
	if o.Attempts == 0 {
		return err
	}
	o.connection.Close()
	if err == nil {
		o.updateMirrors()
	}
	return o.finishPublish(err)
}

// preparePending sets pending to the commits to push: the earlier unpushed commits
// and the job's, on the current remote tip, without those that fail validation.
func (o *operation) preparePending() error {
	if err := o.runJobCheck(); err != nil {
		return err
	}
	if err := o.fetchTip(); err != nil {
		return err
	}
	if err := o.loadPending(); err != nil {
		return err
	}
	if err := o.appendNewCommits(); err != nil {
		return err
	}
	if err := o.buildJobCommit(o.remoteTip); err != nil {
		return err
	}
	if err := o.rejectInvalidCommits(); err != nil {
		return err
	}
	return o.runPrePushHooks()
}

// finishPublish saves the outcome of the pushes to Storage, and returns the error
// of the whole operation.
func (o *operation) finishPublish(pushErr error) error {
	o.Pushed = len(o.pending) == 0
	switch err := o.updateLocalRefs(); {
	case err != nil && o.Pushed:
		o.Storage.AddNotice("all commits were pushed, but updating this checkout failed: " + err.Error())
	case err != nil:
		return fmt.Errorf("%w; updating this checkout also failed: %w", pushErr, err)
	case pushErr != nil && o.job.IsConditional:
		return pushErr
	case pushErr != nil:
		return &UnpushedError{Err: pushErr}
	}
	for index, rejection := range o.Rejected {
		if rejection.Commit == o.jobCommit {
			return &o.Rejected[index]
		}
	}
	return pushErr
}

// getPendingTip returns the commit to which the local branch should point.
func (o *operation) getPendingTip() git.ID {
	if len(o.pending) == 0 {
		return o.remoteTip
	}
	return o.pending[len(o.pending)-1].ID
}

// buildJobCommit appends the job's commit, if any, to pending. publishedTip is the
// value of Base.Remote.
func (o *operation) buildJobCommit(publishedTip git.ID) error {
	if o.job.Build == nil {
		return nil
	}
	commit, err := o.runJobBuild(publishedTip)
	if err != nil || commit == nil {
		return err
	}
	if err := o.appendVerifiedCommit(commit); err != nil {
		return err
	}
	o.jobCommit = commit
	return nil
}

// runJobBuild returns the job's commit for the pending tip, or nil.
func (o *operation) runJobBuild(publishedTip git.ID) (commit *git.Commit, err error) {
	base := Base{Head: o.getPendingTip(), Remote: publishedTip}
	if base.Tree, err = o.Repo.ReadTreeID(base.Head); err != nil {
		return nil, err
	}
	if commit, err = o.job.Build(base); err != nil || commit == nil {
		return nil, err
	}
	if commit.Committer = commit.Author; o.shared != nil {
		err = o.shared.recordWriterSettings(commit, o.SkipsHooks && o.Hooks.Has(clienthook.PrePush))
	}
	return commit, err
}

// appendCommit stages commit as a child of the pending tip, and appends it to pending.
func (o *operation) appendCommit(commit *git.Commit) error {
	commit.Parents = nil
	if parent := o.getPendingTip(); !parent.IsZero() {
		commit.Parents = []git.ID{parent}
	}
	commit.Committer.When = time.Now().UTC()
	stageCommit := o.Repo.StageCommit
	if o.shared != nil {
		stageCommit = o.shared.stageCommit
	}
	if err := stageCommit(o.ctx, commit); err != nil {
		return err
	}
	o.pending = append(o.pending, commit)
	return nil
}
