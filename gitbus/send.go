package gitbus

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// SendOptions specify how to send a draft.
type SendOptions struct {
	Route
	// As is the sender, by default the one that Join recorded. It fills in a
	// missing From, and must match a From that is present.
	As string
	// Slug, if set, replaces the subject in the file name.
	Slug string
	// ReplyTo is the id or path of the note to answer. It fills in Re and, if the
	// draft has none, To and Subject. ReplyAll adds that note's other recipients to Cc.
	ReplyTo  string
	ReplyAll bool
	// Attachments are stored beside the note, byte for byte.
	Attachments []Attachment
	// Urgent lists the note first. FYI lists it once, and does not keep it open. Each
	// adds a tag to the subject.
	Urgent, FYI bool
	// AllowSecret sends a draft or an attachment that contains a private key or a provider's token.
	AllowSecret bool
	// Announce, if set, is called after the note is sent. Until it has returned nil,
	// sending the same draft again resumes this note instead of creating another.
	Announce func(Sent) error
}

// Sent is the result of Send.
type Sent struct {
	ID, Path string
	Outcome
}

// Send assigns a date and an id to draft, commits it in the sender's lane and
// publishes it. After an error or a crash, repeating the call delivers exactly one note.
func (b *Bus) Send(ctx context.Context, draft Draft, options SendOptions) (Sent, error) {
	internal := draft.toInternal()
	if !options.AllowSecret {
		if err := rejectSecrets(&internal, options); err != nil {
			return Sent{}, err
		}
	}
	return b.run(func(op *operation) (Sent, error) {
		options.As, _ = op.resolveParticipant(options.As) // without one, From names the sender
		tx, err := op.beginTransaction(ctx, options.Route)
		if err != nil {
			return Sent{}, err
		}
		defer tx.unlock()
		s := sendOperation{transaction: tx, draft: internal, options: options, manifest: buildManifest(options.Attachments), nonce: rand.Text()}
		return s.send(ctx)
	})
}

// A sendOperation is the state of one Send.
type sendOperation struct {
	*transaction
	draft   format.Draft
	options SendOptions
	// manifest describes options.Attachments.
	manifest []format.Attachment

	isValidated bool
	notices     []string
	note        format.Note
	nonce       string
	// journalKey identifies this draft in the journal. previousID is the note id
	// that an interrupted send recorded under that key.
	journalKey, previousID string
}

func (s *sendOperation) send(ctx context.Context) (Sent, error) {
	result, err := s.publishJob(ctx, laneJob{
		verb: "send", author: s.findAuthor, build: s.buildChange,
		trailer: func() string { return format.SendTrailer + s.note.ID },
	})
	if err != nil && !s.isValidated {
		// Report an invalid draft even if the remote is unreachable.
		if view, _, viewErr := s.openHeadView(ctx); viewErr == nil {
			if _, draftErr := s.prepareDraft(view); format.IsErrorType[*Failed](draftErr) {
				err = draftErr
			}
		}
	}
	err = cmp.Or(err, s.reloadRebasedNote(ctx, result.Commit))
	sent := Sent{ID: s.note.ID, Path: s.note.Path, Outcome: s.buildOutcome(result)}
	if err != nil {
		if rejection, isRejected := errors.AsType[*publish.RejectedError](err); isRejected && format.ParseSentID(rejection.Commit.Message) == s.note.ID {
			err = cmp.Or(s.dropRejectedDuplicates(rejection.Ref), err)
		}
		return sent, redactProblems(convertError(err, s.note.Path))
	}
	sent.Notices = append(s.notices, sent.Notices...)
	if sent.Commit == "" {
		sent.Commit = s.findSendCommit(result.Head).String()
	}
	if s.options.Announce != nil {
		if err := s.options.Announce(sent); err != nil {
			return sent, err
		}
	}
	return sent, errors.Join(s.dropRejectedDuplicates(""), s.storage.DeleteJournal(s.journalKey))
}

func (s *sendOperation) findAuthor(roster *format.Roster) *format.Participant {
	author := cmp.Or(roster.FindParticipant(s.options.As), roster.ResolveAddress(s.draft.From).FindSingleParticipant())
	if author == nil || author.Lane == "" {
		return nil
	}
	return author
}

// prepareDraft returns the completed draft, or a *Failed with all of its problems.
func (s *sendOperation) prepareDraft(view *store.View) (format.Draft, error) {
	draft, isReply := s.draft, s.options.ReplyTo != ""
	if isReply {
		if err := s.addressReply(view, &draft, s.options, s.findAuthor(view.Roster)); err != nil {
			return draft, convertError(err, "")
		}
	}
	draft.Subject = format.Tags{Urgent: s.options.Urgent, FYI: s.options.FYI}.AddToSubject(strings.TrimSpace(draft.Subject))
	findings, err := completeDraft(view, &draft, s.options.As)
	findings = append(findings, newDraftProblems(draft.ValidateBody(view.Roster, isReply)...)...)
	findings = append(findings, newDraftProblems(draft.AddManifest(s.manifest)...)...)
	if slug := s.options.Slug; slug != format.MakeSlug(slug) {
		findings = append(findings, Fault{Code: CodeInvalidValue, Field: FieldSlug,
			Reason: fmt.Sprintf("%.80q must be at most %d characters of a-z and 0-9, separated by single dashes", slug, format.MaxSlugBytes)})
	}
	return draft, cmp.Or(err, newFailed(findings...))
}

func (s *sendOperation) buildChange(view *store.View, _ publish.Base) (*laneChange, error) {
	draft, err := s.prepareDraft(view)
	if s.isValidated = true; err != nil {
		return nil, err
	}
	if !view.Roster.HasRecipient(&draft.Header) {
		draft.AddNotice("this note reaches no one: you are its only recipient, and your inbox lists it only if it names you directly and is neither a receipt nor a reply to your own note")
	}
	s.notices = draft.Notices
	s.journalKey = fmt.Sprintf("send-%x", sha256.Sum256(draft.Render(draft.Body)))
	author := s.findAuthor(view.Roster)
	index, err := view.ReadStateFile(git.Join(author.Lane, format.IndexFile))
	if err != nil {
		return nil, err
	}

	date, isCommitted, err := s.resumeFromJournal(view)
	if isCommitted || err != nil {
		return nil, err
	}
	// An identical note with the same date would have the same id, so advance the date until the id is unused.
	for ; ; date = date.Add(time.Second) {
		s.note = view.Roster.AssignIdentity(draft.Header, draft.Body, s.options.Slug, date)
		existing, err := view.Lookup(s.note.Path)
		if err != nil {
			return nil, err
		} else if !existing.Exists() && !bytes.Contains(index, []byte(s.note.ID+"\t")) {
			break
		}
	}
	files, err := buildNoteFiles(view, author.Lane, s.note)
	if err != nil {
		return nil, err
	} else if err := s.writeJournal(date); err != nil {
		return nil, err
	}
	s.addAttachmentFiles(files, author.Lane)
	return &laneChange{author: author, files: files, subject: s.note.Subject, nonce: s.nonce}, nil
}

// buildNoteFiles returns the files of a commit that adds notes to lane: the notes, the
// lane's INDEX, and .gitattributes if that lacks a merge rule.
func buildNoteFiles(view *store.View, lane string, notes ...format.Note) (map[string][]byte, error) {
	indexPath := git.Join(lane, format.IndexFile)
	index, indexErr := view.ReadStateFile(indexPath)
	attributes, attributesErr := view.ReadStateFile(format.AttributesFile)
	if err := cmp.Or(indexErr, attributesErr); err != nil {
		return nil, err
	}
	files, indexLines := map[string][]byte{}, make([]string, len(notes))
	for i := range notes {
		note := &notes[i]
		files[note.Path], indexLines[i] = note.Render(note.Body), view.Roster.FormatIndexLine(note)
	}
	files[indexPath] = format.AppendLines(index, indexLines...)
	if missing := format.FindMissingLines(attributes, format.UnionAttributes); len(missing) > 0 {
		files[format.AttributesFile] = format.AppendLines(attributes, missing...)
	}
	return files, nil
}
