package policy

import (
	"context"
	"errors"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/signers"
)

// The marks of a note whose signature does not verify.
const (
	// SignatureMissing means that the note's commit is unsigned.
	SignatureMissing = "missing"
	// SignatureWrong means that it is not signed by the note's sender or a keeper.
	SignatureWrong = "wrong"
	// SignatureUnknown means that this clone lacks the commit or the keys.
	SignatureUnknown = "unknown"
)

// VerifySignature returns a non-nil verifyErr unless commit is signed with a key that
// is listed for its author and valid at the time at. err is a read error.
func (p *AccessPolicy) VerifySignature(repo *git.Repo, commit *git.Commit, at time.Time) (verifyErr, err error) {
	signature, payload, err := repo.ReadSignature(commit.ID)
	if err != nil {
		return nil, err
	}
	return p.keys.Verify(payload, signature, commit.Author.Email, at), nil
}

// FindSignatureMarks returns the mark of each note that is not signed by its
// sender or a keeper. view is the view of head. senders maps a note's path, raw or
// escaped, to its From value, and the result has the same keys.
func FindSignatureMarks(view *store.View, repo *git.Repo, head git.ID, senders map[string]string) (map[string]string, error) {
	if head.IsZero() || len(senders) == 0 {
		return nil, nil
	}
	trusted, err := trustReader{&store.TreeReader{Ctx: view.Ctx, Repo: repo}}.readTrustedPolicy(head)
	// A partial clone may lack the earlier versions of allowed_signers.
	isUnverifiable := errors.Is(err, git.ErrMissing)
	if !isUnverifiable && (err != nil || trusted == nil || !trusted.HasSigners) {
		return nil, err
	}
	marks, paths, keyByPath := map[string]string{}, map[string]bool{}, map[string]string{}
	for key := range senders {
		entry, err := view.LookupNote(key)
		if err != nil {
			return nil, err
		}
		if marks[key] = SignatureUnknown; entry.Exists() {
			paths[entry.Path], keyByPath[entry.Path] = true, key
		}
	}
	if isUnverifiable {
		return marks, nil
	}
	writerMarks, err := trusted.findWriterMarks(view.Ctx, repo, head, paths)
	for path, mark := range writerMarks {
		key := keyByPath[path]
		// A valid signature proves only the lane, so From must name the lane's owner.
		switch sender := trusted.Roster.ResolveAddress(senders[key]).FindSingleParticipant(); {
		case mark != "":
			marks[key] = mark
		case sender == nil || sender.Lane != format.LaneOf(path):
			marks[key] = SignatureWrong
		default:
			delete(marks, key)
		}
	}
	return marks, err
}

// findWriterMarks returns the mark of the commit that last wrote each of paths, which is empty
// if a signer who may write the lane signed it. It omits a path whose commit this clone lacks.
func (p *AccessPolicy) findWriterMarks(ctx context.Context, repo *git.Repo, head git.ID, paths map[string]bool) (map[string]string, error) {
	cache, marks, stepCount := loadMarkCache(repo, p), make(map[string]string, len(paths)), 0
	visit := func(commit git.ID, pendingPaths map[string]bool) {
		stepCount++
		cache.takeMarks(commit, pendingPaths, marks)
	}
	err := repo.FindLastWriters(ctx, head, paths, visit, func(commit *git.Commit, writtenPaths []string) error {
		verifyErr, err := p.VerifySignature(repo, commit, commit.Committer.When)
		for _, path := range writtenPaths {
			switch stepCount++; {
			case errors.Is(verifyErr, signers.ErrUnsigned):
				marks[path] = SignatureMissing
			case verifyErr != nil || !p.CanWriteLane(commit.Author.Email, format.LaneOf(path)):
				marks[path] = SignatureWrong
			default:
				marks[path] = ""
			}
		}
		return err
	})
	if err == nil && stepCount > maxUncachedSteps {
		cache.save(head, marks)
	}
	return marks, err
}
