package gitbus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git/publish"
)

// pushRetryDelay keeps a remote that serves fetches but denies pushes from receiving one with each poll.
const pushRetryDelay = time.Minute

// getPushRetryFile returns the file that exists while a shared store has commits whose
// push failed. Its modification time is the earliest time of the next retry.
func (op *operation) getPushRetryFile() string {
	return filepath.Join(op.repo.GitDir, "nova-bus.retry")
}

// runPublisher publishes job, and records whether a shared store needs a retry.
func (tx *transaction) runPublisher(ctx context.Context, job publish.Job) (publish.Result, error) {
	result, err := tx.publisher.Publish(ctx, job)
	switch {
	case tx.shared == nil:
	case format.IsErrorType[*publish.UnpushedError](err):
		writeStamp(tx.getPushRetryFile(), time.Now())
	case result.Pushed:
		_ = os.Remove(tx.getPushRetryFile()) // it rarely exists
	}
	return result, err
}

// retryFailedPush publishes the unpushed commits if a retry is due, and returns the notices.
// Without it, a sender that waits for an answer after an outage would never deliver its question.
func (op *operation) retryFailedPush(ctx context.Context, route Route) (notices []string) {
	info, err := os.Stat(op.getPushRetryFile())
	if err != nil || time.Until(info.ModTime()) > 0 && time.Until(info.ModTime()) <= pushRetryDelay {
		return nil
	}
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return []string{"cannot publish the queued commits: " + err.Error()}
	}
	defer tx.unlock()
	result, err := tx.runPublisher(ctx, publish.Job{Reason: "nova-bus wait"})
	notices = tx.storage.TakeNotices()
	if len(result.Rejected) > 0 {
		notices = append(notices, fmt.Sprintf("%d queued commit(s) were rejected; git nova-bus sync lists them", len(result.Rejected)))
	}
	if err != nil && ctx.Err() == nil { // if the watch has ended, the next one retries at once
		writeStamp(op.getPushRetryFile(), time.Now().Add(pushRetryDelay))
		notices = append(notices, "cannot publish the queued commits: "+err.Error())
	}
	return notices
}
