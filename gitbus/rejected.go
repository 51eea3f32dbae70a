package gitbus

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// A SetAside is a rejected commit: the remote or a pre-push hook rejected it, or its
// note uses a name that was since removed from the roster. It stays under Ref until
// it is delivered or dropped.
type SetAside struct {
	// Name is the argument for Retry, Drop and DraftOf.
	Name, Ref, Subject string
	// NoteID is set if the commit adds a note.
	NoteID string
	// Transcript is the output that explains a rejection in the current operation.
	Transcript string
}

type rejectedCommit struct {
	SetAside
	commit *git.Commit
}

// isHeld reports whether only an explicit Retry may publish the commit.
func (r rejectedCommit) isHeld() bool { return strings.HasPrefix(r.Ref, publish.HeldRefPrefix) }

func describeRejectedCommit(ref string, commit *git.Commit) SetAside {
	return SetAside{Name: strings.TrimPrefix(ref, publish.RejectedRefPrefix), Ref: ref, Subject: commit.Subject(), NoteID: format.ParseSentID(commit.Message)}
}

// SetAside lists the rejected commits of this checkout, oldest first.
func (b *Bus) SetAside(ctx context.Context) ([]SetAside, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return b.run((*operation).describeRejectedCommits)
}

// Drop deletes the rejected commit with the given name, and returns its description.
func (b *Bus) Drop(ctx context.Context, name string) (SetAside, error) {
	return b.run(func(op *operation) (SetAside, error) {
		locked, err := op.openStorage(ctx)
		if err != nil {
			return SetAside{}, err
		}
		defer locked.Close()
		rejected, err := op.findRejectedCommit(name)
		if err != nil {
			return SetAside{}, err
		}
		return rejected.SetAside, cmp.Or(convertError(locked.DeleteRef(rejected.Ref), rejected.Ref), store.RemoveCaches(op.repo))
	})
}

// DraftOf returns the note of the rejected commit with the given name, as a draft
// to edit and send. The draft has no attachments; see [Bus.ReadRejectedNote].
func (b *Bus) DraftOf(ctx context.Context, name string) ([]byte, error) {
	note, err := b.ReadRejectedNote(ctx, name)
	return note.Draft, err
}

// A RejectedNote holds what is needed to send the note of a rejected commit again.
type RejectedNote struct {
	Draft       []byte
	Attachments []Attachment
}

// FindAttachment returns the attachment with name, ignoring case, or a *Failed.
func (n RejectedNote) FindAttachment(name string) (Attachment, error) {
	return findByName(n.Attachments, func(attachment Attachment) string { return attachment.Name }, name, "the rejected note")
}

// ReadRejectedNote returns the note of the rejected commit with the given name.
func (b *Bus) ReadRejectedNote(ctx context.Context, name string) (RejectedNote, error) {
	return b.run(func(op *operation) (result RejectedNote, err error) {
		rejected, err := op.findRejectedCommit(name)
		if err != nil {
			return result, err
		} else if rejected.NoteID == "" {
			return result, newRequestError(CodeInvalidValue, "", "%s adds no note, so it has no draft", name)
		}
		view, err := op.openCommitView(ctx, rejected.commit.ID)
		if err != nil {
			return result, err
		}
		note, storedBody, err := view.ReadTargetNote(rejected.NoteID)
		if err != nil {
			return result, err
		}
		note.Date, note.ID, note.Body = "", "", format.NormalizeBody(string(storedBody))
		body, manifest, err := splitAttachments(view, &note.Note)
		if err != nil {
			return result, err
		}
		for _, info := range manifest {
			content, err := readAttachmentContent(view, format.LaneOf(note.Path), info)
			if err != nil {
				return result, err
			}
			result.Attachments = append(result.Attachments, Attachment{Name: info.Name, Content: content})
		}
		result.Draft = note.Render(body)
		return result, nil
	})
}

func (op *operation) describeRejectedCommits() ([]SetAside, error) {
	commits, err := op.listRejectedCommits()
	var descriptions []SetAside
	for _, rejected := range commits {
		descriptions = append(descriptions, rejected.SetAside)
	}
	return descriptions, err
}

// listRejectedCommits returns the rejected commits, oldest first.
func (op *operation) listRejectedCommits() ([]rejectedCommit, error) {
	if op.repo == nil {
		return nil, op.noRepoErr
	}
	refs, err := op.repo.ListRefs(publish.RejectedRefPrefix)
	if err != nil {
		return nil, err
	}
	var commits []rejectedCommit
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		rejected, err := op.readRejectedCommit(ref, refs[ref])
		if err != nil {
			return nil, err
		}
		commits = append(commits, rejected)
	}
	slices.SortStableFunc(commits, func(a, b rejectedCommit) int {
		if order := a.commit.Author.When.Compare(b.commit.Author.When); order != 0 {
			return order
		}
		// Within one second, order by depth, so that a note precedes the reply that was rejected with it.
		divergence, _ := op.repo.FindDivergence(a.commit.ID, b.commit.ID) // on error, they stay sorted by ref
		return len(divergence.Left) - len(divergence.Right)
	})
	return commits, nil
}

// findRejectedCommit accepts a SetAside's Name or Ref.
func (op *operation) findRejectedCommit(name string) (rejectedCommit, error) {
	if op.repo == nil {
		return rejectedCommit{}, op.noRepoErr
	}
	if ref := publish.RejectedRefPrefix + strings.TrimPrefix(name, publish.RejectedRefPrefix); git.IsValidRef(ref) {
		if id, err := op.repo.ReadRef(ref); err != nil {
			return rejectedCommit{}, err
		} else if !id.IsZero() {
			return op.readRejectedCommit(ref, id)
		}
	}
	return rejectedCommit{}, newRequestError(CodeUnknownCommit, "", "no rejected commit is named %.100q", name)
}

func (op *operation) readRejectedCommit(ref string, id git.ID) (rejectedCommit, error) {
	commit, err := op.repo.ReadCommit(id)
	if err != nil {
		return rejectedCommit{}, err
	}
	return rejectedCommit{SetAside: describeRejectedCommit(ref, commit), commit: commit}, nil
}
