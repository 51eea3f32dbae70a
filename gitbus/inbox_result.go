package gitbus

import (
	"context"
	"sync"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/inbox"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// An Inbox lists the notes that are addressed to a reader and not yet answered, as
// of one commit. It holds no resources, and is safe for concurrent use.
type Inbox struct {
	Scope
	// Reader is the reader's name in the roster, and Lane is the reader's lane.
	Reader, Lane string
	// Entries holds the open entries that NewOnly, Filter and Max select, by default all.
	// They are sorted by section, urgent first, and then newest first, with undated entries last.
	Entries []Entry
	// Senders is set instead of Entries if InboxOptions.Summary is set.
	Senders []SenderSummary
	// Unreadable lists the files that do not parse, and Unaddressed the notes
	// without a known recipient.
	Unreadable, Unaddressed []Fault
	// SwitchDay is the effective cutoff. The counts are the files that it excluded from this read.
	SwitchDay                     SwitchDay
	LegacyNotes, LegacyUnreadable int
	// Parsed is the number of note files that were read to compute the open list.
	Parsed int

	counts    [inbox.SectionCount]SectionCounts
	newCount  int
	state     *inbox.Inbox
	directory string
	commit    git.ID
	// fileByPath caches the lookups of Body, each of which reads a whole lane's tree.
	fileByPath sync.Map
	// session is set, under sessionLock, only during showInSession.
	session     *operation
	sessionLock sync.RWMutex
}

// The values of Entry.Kind. The first two are also those of the Kind header.
const (
	KindNote       = format.KindNote
	KindReceipt    = format.KindReceipt
	KindUnreadable = format.KindUnreadable // the file does not parse
)

// An Entry is one item of a reader's open list. Its text is unescaped, except in an
// entry whose note was deleted from the bus, which keeps the escapes of the OPEN file.
type Entry struct {
	Section Section
	// Kind is KindNote, KindReceipt or KindUnreadable. Addr is "to" or "cc".
	ID, Kind, From, Addr, Path, Subject string
	// At is zero for an undated note.
	At time.Time
	// Heard is true if the reader has recorded a receipt for the note.
	Heard bool
	// New is true if no advance has announced the entry with its current body.
	New bool
	// Urgent and FYI are the tags that start Subject. An FYI note is listed once, and not carried.
	Urgent, FYI bool
	// To and Cc hold the recipients' names, and Re the ids or paths of the notes that
	// this one answers. They are nil unless InboxOptions.Headers is set.
	To, Cc, Re []string
	Marks
	// Excerpt is nil unless InboxOptions.Bodies is set.
	Excerpt *Excerpt
}

// Stamp returns At in the format of the state files, or "" if it is zero.
func (e *Entry) Stamp() string { return format.RenderTimestamp(e.At) }

// NeedsAnswer reports whether the note stays open until the reader replies or closes it.
func (e *Entry) NeedsAnswer() bool {
	return !e.Retracted && (&format.Entry{Kind: e.Kind, Subject: e.Subject}).NeedsAnswer()
}

// An Excerpt is a prefix of a body: at most 8 KiB, and 64 KiB for all entries of an Inbox.
type Excerpt struct {
	Text string
	// OmittedBytes is the length of the rest of the body. After the total limit is
	// reached, it is the size of the whole file.
	OmittedBytes int
}

// A Section is one group of an open list.
type Section int

// The sections, in listing order.
const (
	Notes           Section = inbox.SectionNotes      // notes without a receipt
	Heard           Section = inbox.SectionHeard      // notes with a receipt and no reply
	Receipts        Section = inbox.SectionReceipts   // notes that only acknowledge another
	UnreadableFiles Section = inbox.SectionUnreadable // files that do not parse
)

// SectionCounts holds the totals of one section.
type SectionCounts struct {
	// Open counts all open entries, including those that are not in Entries.
	Open int
	// Omitted counts the entries that InboxOptions.Max excluded from Entries.
	Omitted int
}

// Section returns the elements of Entries that are in section.
func (in *Inbox) Section(section Section) []Entry {
	var entries []Entry
	for _, entry := range in.Entries {
		if entry.Section == section {
			entries = append(entries, entry)
		}
	}
	return entries
}

// CountSection returns the totals of section.
func (in *Inbox) CountSection(section Section) SectionCounts { return in.counts[section] }

// CountOpen returns the length of the whole open list.
func (in *Inbox) CountOpen() int { return len(in.state.Entries) }

// New returns the number of new entries that InboxOptions.Filter selects, including those beyond Max.
func (in *Inbox) New() int { return in.newCount }

// Body returns the complete body of an entry's note, as of the commit that was
// read. It is empty for a note that was deleted before that commit, or is withheld.
func (in *Inbox) Body(entry Entry) (string, error) {
	if entry.Withheld {
		return "", nil
	}
	in.sessionLock.RLock()
	defer in.sessionLock.RUnlock()
	bus := Bus{directory: in.directory, session: in.session}
	return bus.run(func(op *operation) (string, error) {
		view, err := in.openView(op)
		if err != nil {
			return "", err
		}
		file, err := in.lookUpNote(view, entry.Path)
		if err != nil || !file.Exists() {
			return "", err
		}
		return inbox.ReadBody(view, file)
	})
}

// showInSession calls show while Body reads through op. During an advance, the
// fetched and rebased objects may exist only in that repository's memory.
func (in *Inbox) showInSession(op *operation, show func(*Inbox) error) error {
	setSession := func(session *operation) {
		in.sessionLock.Lock()
		defer in.sessionLock.Unlock()
		in.session = session
	}
	setSession(op)
	defer setSession(nil)
	return show(in)
}

func (in *Inbox) openView(op *operation) (*store.View, error) {
	if in.commit.IsZero() {
		return op.openDiskView(context.Background())
	} else if op.repo == nil {
		return nil, op.noRepoErr
	}
	return op.openCommitView(context.Background(), in.commit)
}

// lookUpNote returns the file at path. On a cache miss it caches the files of all entries in that lane.
func (in *Inbox) lookUpNote(view *store.View, path string) (git.Entry, error) {
	if file, isCached := in.fileByPath.Load(path); isCached {
		return file.(git.Entry), nil
	}
	for _, entry := range in.state.Entries {
		if format.LaneOf(entry.Path) != format.LaneOf(path) {
			continue
		}
		file, err := view.LookupNote(entry.Path)
		if err != nil {
			return file, err
		}
		in.fileByPath.Store(entry.Path, file)
	}
	return view.LookupNote(path)
}
