package anchors

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"gitnova/internal/govern/chain"
)

// A Publisher publishes a local anchor and records each attempt in a status file.
type Publisher struct {
	Remote Remote
	// LogPath is optional. If it is set, the anchor is verified against that log first.
	AnchorPath, LogPath string
	// LoadTrust is called for each attempt, so that changed keys apply without a restart.
	LoadTrust func() (chain.Trust, error)
	// CacheDir and StatusPath are optional.
	CacheDir, StatusPath string
	// OnPublished is called after each publication, even if the status file cannot be written.
	OnPublished func(PublishResult)

	status Status
}

// A Failure describes a failed attempt of Watch.
type Failure struct {
	Err              error
	ConsecutiveCount int
	RetryDelay       time.Duration
}

// IsRejection reports whether err is caused by the content of the records, as
// opposed to a failure to read or transfer them.
func IsRejection(err error) bool {
	_, isIntegrityError := errors.AsType[*IntegrityError](err)
	return isIntegrityError || errors.Is(err, ErrNoRecords)
}

// LoadStatus resumes from an existing status file. Call it before the first
// attempt: it fails if StatusPath is another kind of file, which must not be replaced.
func (p *Publisher) LoadStatus() (err error) {
	if p.StatusPath == "" {
		return nil
	}
	if p.status, err = ReadStatus(p.StatusPath); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// PublishOnce makes one attempt and records its result.
func (p *Publisher) PublishOnce(ctx context.Context) error {
	var result PublishResult
	trust, err := p.LoadTrust()
	if err == nil {
		result, err = p.Remote.Publish(ctx, Source{AnchorPath: p.AnchorPath, LogPath: p.LogPath, Trust: trust}, p.CacheDir)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // a canceled attempt does not count as a failure
	}
	p.status.RecordAttempt(time.Now(), result, err)
	var statusErr error
	if p.StatusPath != "" {
		statusErr = p.status.Write(p.StatusPath)
	}
	if err == nil {
		p.OnPublished(result)
	}
	if statusErr != nil {
		return errors.Join(err, fmt.Errorf("write the status file: %w", statusErr))
	}
	return err
}

// Watch publishes every interval until ctx is done. After a failure it calls
// onFailure and retries with exponential backoff up to maxBackoff.
func (p *Publisher) Watch(ctx context.Context, interval, maxBackoff time.Duration, onFailure func(Failure)) {
	for ctx.Err() == nil {
		err := p.PublishOnce(ctx)
		delay := p.status.ComputeDelay(interval, maxBackoff)
		if err != nil && ctx.Err() == nil {
			onFailure(Failure{Err: err, ConsecutiveCount: p.status.Failures, RetryDelay: delay})
		}
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
	}
}
