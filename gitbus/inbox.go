package gitbus

import (
	"context"
	"errors"
	"slices"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/inbox"
	"gitnova/gitbus/internal/marks"
	"gitnova/gitbus/internal/store"
)

// The codes of the reading operations.
const (
	CodeEarlierCutoff Code = "earlier_cutoff" // Legacy is before the stored cutoff, which requires Full
	CodeUnknownRev    Code = "unknown_rev"    // a revision is not a commit of this clone
	CodeSparse        Code = "sparse"         // a sparse checkout does not have the whole bus on disk
	CodeMissingScope  Code = "missing_scope"  // Check has no scope, and Join has not recorded a name
)

// The fields of the reading operations.
const (
	FieldLegacy       Field = "legacy_before"
	FieldMax          Field = "max"
	FieldWaitTimeout  Field = "timeout"
	FieldInterval     Field = "interval"
	FieldSince        Field = "since"
	FieldRev          Field = "rev"
	FieldRebuildIndex Field = "rebuild_index"
)

// InboxOptions specify whose inbox to read and which entries to return.
type InboxOptions struct {
	// As is the reader. It defaults to the name that Join recorded.
	As string
	// ReceiptMaxWords is the word count below which a note without Kind may be a
	// receipt. It defaults to the value that Join recorded; without one, only Kind marks a receipt.
	ReceiptMaxWords int
	// Full reads every note instead of the changes after the cursor.
	Full bool
	// Legacy replaces the cutoff that the cursor stores, unless it is zero.
	Legacy SwitchDay
	// CarryHistory lets a first advance open notes dated before today. With Full,
	// it also removes the stored cutoff. On a project bus, it includes the notes
	// from before the reader was added.
	CarryHistory bool

	// NewOnly returns only the new entries, unless the read is a full one.
	NewOnly bool
	// Max, if positive, limits the number of entries returned from each section.
	// An advance leaves the new entries that Max or Filter hides for a later listing.
	Max    int
	Filter InboxFilter
	// Offset, if not nil, selects a page: it skips that many entries of each section, in
	// listing order. Without it, Max keeps the new entries in preference to the others.
	Offset *int
	// Summary returns counts by sender instead of entries, so an advance announces nothing.
	Summary bool
	// Headers sets To, Cc and Re of each returned entry.
	Headers bool
	// Unverified omits the marks Signature, Edited and WrongLane, which can require a search
	// of the history. It is for a caller that shows no text of the notes.
	Unverified bool
	// Bodies sets the Excerpt of each returned entry.
	Bodies bool

	// FinishOutput, if set, receives the result and the error of an advance, and
	// completes its output. Unless it returns nil, the next read lists the new
	// entries as new again.
	FinishOutput func(Advanced, error) error
}

// Inbox reads the inbox at HEAD. It does not fetch, move the cursor or take a lock.
func (b *Bus) Inbox(ctx context.Context, options InboxOptions) (*Inbox, error) {
	return b.run(func(op *operation) (*Inbox, error) {
		if op.repo == nil && !options.Full {
			return nil, op.noRepoErr
		}
		options, err := op.resolveInboxOptions(options)
		if err != nil {
			return nil, err
		}
		return op.readInboxAtHead(ctx, options)
	})
}

// resolveInboxOptions applies the recorded settings to options and validates the result.
func (op *operation) resolveInboxOptions(options InboxOptions) (InboxOptions, error) {
	var asErr, wordsErr, maxErr error
	options.As, asErr = op.resolveParticipant(options.As)
	options.ReceiptMaxWords, wordsErr = op.resolveReceiptMaxWords(options.ReceiptMaxWords)
	if options.Max < 0 {
		maxErr = newRequestError(CodeInvalidValue, FieldMax, "must not be negative, got %d", options.Max)
	}
	return options, errors.Join(asErr, wordsErr, maxErr)
}

func (op *operation) openHeadRevision(ctx context.Context) (store.Revision, error) {
	view, head, err := op.openHeadView(ctx)
	return store.Revision{View: view, Repo: op.repo, Commit: head}, err
}

func (op *operation) readInboxAtHead(ctx context.Context, options InboxOptions) (*Inbox, error) {
	revision, err := op.openHeadRevision(ctx)
	if err != nil {
		return nil, err
	}
	gate, err := op.openReadGate(revision.Roster)
	if err != nil {
		return nil, err
	}
	state, err := readInboxState(revision, options, gate.isWithheld)
	if err != nil {
		return nil, err
	}
	return op.buildInbox(ctx, revision, state, options, gate)
}

// readInboxState passes isWithheld, which may be nil, as inbox.Options.IsWithheld.
func readInboxState(revision store.Revision, options InboxOptions, isWithheld func(path, from string) bool) (*inbox.Inbox, error) {
	reader, err := revision.Roster.FindSender(options.As)
	if err != nil {
		return nil, err
	}
	state, err := inbox.Read(revision, reader, inbox.Options{
		StartsAtJoin:    revision.Repo != nil && revision.Repo.Project != nil && !options.CarryHistory,
		ReceiptMaxWords: options.ReceiptMaxWords, Full: options.Full, Cutoff: options.Legacy.cutoff, CarryHistory: options.CarryHistory,
		IsWithheld: isWithheld,
	})
	if format.IsErrorType[*inbox.CutoffError](err) {
		return nil, &Refused{Code: CodeEarlierCutoff, Field: FieldLegacy, Reason: err.Error()}
	}
	return state, err
}

// buildInbox converts state to the public result with the entries that options select.
func (op *operation) buildInbox(ctx context.Context, revision store.Revision, state *inbox.Inbox, options InboxOptions, gate *readGate) (*Inbox, error) {
	result := &Inbox{
		Scope:  Scope{Full: state.Full, Changed: state.ChangedCount},
		Reader: state.Reader.Name, Lane: state.Reader.Lane,
		Unreadable: gate.redactProblems(convertProblems(state.Unreadable)), Unaddressed: gate.redactProblems(convertProblems(state.Unaddressed)),
		SwitchDay: SwitchDay{state.Cutoff}, LegacyNotes: state.LegacyNoteCount, LegacyUnreadable: state.LegacyUnreadableCount,
		Parsed: int(revision.ParsedCount.Load()),
		state:  state, commit: revision.Commit, directory: op.dir,
	}
	if !state.Full {
		result.Cursor = state.Cursor.Commit.String()
	}
	matchedPaths, err := options.Filter.findMatches(revision, state.Reader, state.Entries)
	if err != nil {
		return nil, err
	}
	matchesFilter := func(entry format.Entry) bool { return matchedPaths == nil || matchedPaths[entry.Path] }
	result.newCount = state.CountEntries(func(entry format.Entry) bool { return entry.New && matchesFilter(entry) })
	selection := inbox.Selection{NewOnly: options.NewOnly, Limit: options.Max, Offset: options.Offset, Matches: matchesFilter}
	if options.Summary {
		result.Senders, selection.Matches = summarizeSenders(state.Entries, matchesFilter, gate), func(format.Entry) bool { return false }
	}
	for index, section := range state.SelectEntries(selection) {
		result.counts[index] = SectionCounts{Open: section.OpenCount, Omitted: section.OmittedCount}
		result.Entries = slices.Grow(result.Entries, len(section.Entries))
		for _, entry := range section.Entries {
			result.Entries = append(result.Entries, convertEntry(*entry, Section(index)))
		}
	}
	return result, completeEntries(ctx, revision, result.Entries, options, gate)
}

// completeEntries adds the marks of entries and the parts that options request, and redacts the withheld ones.
func completeEntries(ctx context.Context, revision store.Revision, entries []Entry, options InboxOptions, gate *readGate) (err error) {
	if !options.Unverified {
		if err := addMarks(ctx, revision, entries); err != nil {
			return err
		}
	}
	excerpts := inbox.ExcerptReader{View: revision.View}
	for i := range entries {
		entry := &entries[i]
		if gate.redactEntry(entry); entry.Withheld || entry.Kind == KindUnreadable {
			continue
		}
		if options.Headers {
			note, err := readNoteHeader(revision.View, entry.Path)
			if err != nil {
				return err
			}
			entry.To, entry.Cc, entry.Re = revision.Roster.ResolveAddress(note.To).Names(), revision.Roster.ResolveAddress(note.Cc).Names(), note.Re
		}
		if options.Bodies {
			entry.Excerpt = &Excerpt{}
			if entry.Excerpt.Text, entry.Excerpt.OmittedBytes, err = excerpts.ReadExcerpt(entry.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

func addMarks(ctx context.Context, revision store.Revision, entries []Entry) error {
	senders := make(map[string]string, len(entries))
	for i := range entries {
		if entries[i].Kind != KindUnreadable {
			senders[entries[i].Path] = entries[i].From
		}
	}
	marksByPath, err := marks.Find(ctx, revision, senders)
	for i := range entries {
		entries[i].Marks = Marks(marksByPath[entries[i].Path])
	}
	return err
}

func convertEntry(entry format.Entry, section Section) Entry {
	tags := entry.ParseTags()
	return Entry{
		Section: section, ID: entry.ID, Kind: entry.Kind, From: entry.From, Addr: entry.Addr, Path: entry.Path,
		Subject: entry.Subject, At: parseEntryTime(entry), Heard: entry.Heard, New: entry.New, Urgent: tags.Urgent, FYI: tags.FYI,
		Marks: Marks{Retracted: entry.Retracted},
	}
}

// parseEntryTime returns the zero time for an undated entry.
func parseEntryTime(entry format.Entry) time.Time {
	at, _ := time.Parse(time.RFC3339, entry.At)
	return at
}

func convertProblems(problems []inbox.Problem) []Fault {
	var findings []Fault
	for _, problem := range problems {
		findings = append(findings, Fault{Place: problem.Path, Reason: problem.Reason, Code: CodeInvalidBus})
	}
	return findings
}
