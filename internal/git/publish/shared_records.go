package publish

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/config"
	"gitnova/internal/git/transport"
)

// The prefixes of the journal records through which the writers of a SharedStore
// and the process that publishes for them exchange settings and results.
const (
	signerRecordPrefix    = "signer-"
	exemptionRecordPrefix = "no-verify-"
	rejectionRecordPrefix = "rejection-"
)

// recordRetention is the age at which an exemption or a rejection record is deleted.
const recordRetention = 30 * 24 * time.Hour

// errSigningFailed means that the signer of a commit's writer failed in this process.
var errSigningFailed = errors.New("the rebased commit could not be signed with the key of its writer")

// getCommitKey returns an identifier of commit that a rebase preserves: a hash of
// its author and its nonce trailer or, if it has none, its message.
func getCommitKey(commit *git.Commit) string {
	identity := commit.Message
	if _, nonce, hasNonce := strings.CutLast(identity, "-Nonce: "); hasNonce {
		identity, _, _ = strings.Cut(nonce, "\n")
	}
	return git.HashBlob([]byte(commit.Author.String() + identity)).String()
}

func getSignerRecordName(author git.Person) string {
	author.When = time.Time{}
	return signerRecordPrefix + git.HashBlob([]byte(author.String())).String()
}

func (s *SharedStore) writeRecord[Record any](name string, record Record) error {
	text, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return s.Writer.WriteJournal(name, string(text))
}

// readRecord returns nil if the record name does not exist.
func (s *SharedStore) readRecord[Record any](name string) (record *Record, err error) {
	text, err := s.ReadJournal(name)
	if text != "" {
		err = json.Unmarshal([]byte(text), &record)
	}
	return record, err
}

// deleteExpiredRecords ignores errors, because a later call tries again.
func (s *SharedStore) deleteExpiredRecords(prefix string) {
	entries, _ := os.ReadDir(s.GetStatePath(""))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) && time.Since(info.ModTime()) > recordRetention {
			_ = s.DeleteJournal(entry.Name())
		}
	}
}

// recordWriterSettings saves what another process needs to publish the job's commit
// as this one would: its signing settings, and whether it skips the pre-push hooks.
func (s *SharedStore) recordWriterSettings(commit *git.Commit, isExemptFromHooks bool) error {
	if isExemptFromHooks {
		s.deleteExpiredRecords(exemptionRecordPrefix)
		if err := s.writeRecord(exemptionRecordPrefix+getCommitKey(commit), true); err != nil {
			return err
		}
	}
	// A commit that has an ID is a retry, possibly of another writer's commit.
	if !commit.ID.IsZero() || !s.Repo.Config.Bool("commit.gpgsign", false) {
		return nil
	}
	settings := slices.DeleteFunc(slices.Clone(s.Repo.Config), func(setting config.Setting) bool {
		return setting.Key != "commit.gpgsign" && setting.Key != "user.signingkey" && !strings.HasPrefix(setting.Key, "gpg.")
	})
	return s.writeRecord(getSignerRecordName(commit.Author), settings)
}

func (s *SharedStore) isExemptFromHooks(commit *git.Commit) bool {
	record, _ := s.readRecord[bool](exemptionRecordPrefix + getCommitKey(commit)) // after an error, the hooks run
	return record != nil
}

// stageCommit signs a new commit with this process's settings, and a copy of an
// existing commit with those of its writer. It never adds a signature to a copy.
func (s *SharedStore) stageCommit(ctx context.Context, commit *git.Commit) error {
	if commit.ID.IsZero() {
		return s.Repo.StageCommit(ctx, commit)
	}
	signature, _, err := s.Repo.ReadSignature(commit.ID)
	if err != nil {
		return err
	} else if signature == "" {
		return s.Repo.StageCommitWithConfig(ctx, commit, nil)
	}
	settings, err := s.readRecord[config.Config](getSignerRecordName(commit.Author))
	if err == nil && settings == nil {
		err = errors.New("its signing settings are not recorded")
	} else if err == nil {
		err = s.Repo.StageCommitWithConfig(ctx, commit, *settings)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %w", errSigningFailed, err)
	}
	return err
}

// A rejectionRecord is a RejectedError for the process that waits for its commit.
type rejectionRecord struct {
	Commit, Ref                string
	Remote, Reason, Transcript string
	Hook                       *clienthook.RejectedError
	IsSigningFailure           bool
}

func (s *SharedStore) recordRejection(rejection RejectedError) error {
	s.deleteExpiredRecords(rejectionRecordPrefix)
	cause := rejection.Cause
	hook, _ := errors.AsType[*clienthook.RejectedError](cause)
	return s.writeRecord(rejectionRecordPrefix+getCommitKey(rejection.Commit), rejectionRecord{
		Commit: rejection.Commit.ID.String(), Ref: rejection.Ref, Remote: cause.Remote, Reason: cause.Err.Error(), Transcript: cause.Transcript,
		Hook: hook, IsSigningFailure: errors.Is(cause, errSigningFailed),
	})
}

// findRejection returns the latest rejection of the commit that has key, or nil.
func (s *SharedStore) findRejection(key string) (*RejectedError, error) {
	record, err := s.readRecord[rejectionRecord](rejectionRecordPrefix + key)
	if record == nil || err != nil {
		return nil, err
	}
	cause := &transport.Error{Remote: record.Remote, Service: transport.ReceivePack, Err: errors.New(record.Reason), Transcript: record.Transcript}
	if record.Hook != nil {
		cause.Err = record.Hook
	} else if record.IsSigningFailure {
		cause.Err = fmt.Errorf("%w%s", errSigningFailed, strings.TrimPrefix(record.Reason, errSigningFailed.Error()))
	}
	id, _ := git.ParseID(record.Commit)
	commit, err := s.Repo.ReadCommit(id)
	return &RejectedError{Commit: commit, Ref: record.Ref, Cause: cause}, err
}
