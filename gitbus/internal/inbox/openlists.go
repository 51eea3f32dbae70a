package inbox

import (
	"fmt"
	"slices"
	"strconv"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/varint"
)

// ReadOpenLists returns the open list of every participant. An entry is New unless
// its reader has published an advance that listed its text. A cache acts as a private
// cursor for each participant, so the cost does not depend on how far behind a reader is.
func ReadOpenLists(revision store.Revision, options Options) (map[*format.Participant][]format.Entry, error) {
	cache, err := loadOpenListCache(revision, options)
	if err != nil {
		return nil, err
	}
	source := newNoteSource(revision, true)
	lists := map[*format.Participant][]format.Entry{}
	inboxes := make([]*Inbox, len(revision.Roster.Participants))
	for i := range inboxes {
		reader := &revision.Roster.Participants[i]
		inbox, err := cache.resumeRead(source, i, options)
		if inbox == nil && err == nil {
			if inbox, _, err = buildOpenList(source, reader, options); IsInvalidState(err) {
				fullOptions := options
				fullOptions.Full = true
				inbox, _, err = buildOpenList(source, reader, fullOptions)
			}
		}
		if err != nil {
			return nil, err
		}
		inbox.restrictNewToUnseen()
		inbox.removeAnnouncedEntries()
		inboxes[i], lists[reader] = inbox, inbox.Entries
	}
	if cache.commit != revision.Commit {
		cache.save(revision, inboxes)
	}
	return lists, nil
}

// restrictNewToUnseen makes New mean that no advance has listed the entry's text. Otherwise
// a retraction or an edit would tell the sender that the recipient never saw the note.
func (inbox *Inbox) restrictNewToUnseen() {
	seenPaths := map[string]bool{}
	for _, entry := range inbox.carried {
		if !entry.Unannounced && entry.Kind != format.KindUnreadable {
			seenPaths[entry.Path] = true
		}
	}
	for i := range inbox.Entries {
		entry := &inbox.Entries[i]
		entry.New = entry.New && !seenPaths[entry.Path]
	}
}

// An openListCache holds the open lists at one commit under one roster. Its content
// is the commit id, then a CURSOR text and the encoded entries of each participant, as fields.
type openListCache struct {
	file *store.Cache
	// commit is zero if the cache is unusable.
	commit git.ID
	texts  []string
	// The current commit differs from commit by the added notes, and by stateChanges to other files.
	addedByReader map[*format.Participant][]git.Entry
	stateChanges  []git.Change
}

func loadOpenListCache(revision store.Revision, options Options) (*openListCache, error) {
	roster, err := revision.Lookup(format.RosterFile)
	if err != nil {
		return nil, err
	}
	cache := &openListCache{file: store.OpenCache(revision.Repo, "open-lists", fmt.Sprint("v1 ", roster.ID, options.StartsAtJoin, options.ReceiptMaxWords))}
	commitText, rest, _ := varint.CutField(string(cache.file.Load()))
	var texts []string
	for text, rest, found := varint.CutField(rest); found; text, rest, found = varint.CutField(rest) {
		texts = append(texts, text)
	}
	commit, isValid := git.ParseID(commitText)
	if !isValid || len(texts) != 2*len(revision.Roster.Participants) {
		return cache, nil
	}
	// The diff fails if git gc has pruned the commit.
	changes, diffErr := revision.Repo.DiffCommits(commit, revision.Commit)
	if diffErr != nil || slices.ContainsFunc(changes, func(change git.Change) bool { return removesRecord(revision.Repo, change) }) {
		return cache, nil //nolint:nilerr // an unusable cache is a miss
	}
	var added []git.Entry
	for _, change := range changes {
		if writesNote(change) {
			added = append(added, store.NewEntry(change))
		} else {
			cache.stateChanges = append(cache.stateChanges, change)
		}
	}
	cache.commit, cache.texts = commit, texts
	cache.addedByReader, err = groupByReader(revision, added)
	return cache, err
}

// removesRecord reports whether change edits or deletes a note, a receipt or a
// retraction, which an incremental read cannot undo.
func removesRecord(repo *git.Repo, change git.Change) bool {
	if name := format.FindLaneFile(change.Path).Name; !change.Old.Exists() || name != format.ReceiptsFile && name != format.RetractedFile {
		return store.IsNote(store.OldEntry(change))
	}
	oldText, oldErr := repo.ReadBlobLimited(change.Old.ID, format.MaxStateBytes)
	newText, newErr := repo.ReadBlobLimited(change.New.ID, format.MaxStateBytes)
	return oldErr != nil || newErr != nil || !format.IsAppended(oldText, newText)
}

// resumeRead applies the changes after the cached commit to the cached list of the
// participant at index. It returns nil if there is none, or if that reader has advanced.
func (c *openListCache) resumeRead(source *noteSource, index int, options Options) (*Inbox, error) {
	reader := &source.Roster.Participants[index]
	if c.commit.IsZero() || slices.ContainsFunc(c.stateChanges, func(change git.Change) bool {
		return format.LaneOf(change.Path) == reader.Lane && format.FindLaneFile(change.Path).Merge == format.MergeNewerCursor
	}) {
		return nil, nil
	}
	cursor, err := format.ParseCursor([]byte(c.texts[2*index]))
	if err != nil {
		return nil, nil //nolint:nilerr // an invalid cache is a miss
	}
	inbox := &Inbox{
		Reader: reader, Cutoff: cursor.Cutoff, carried: decodeEntries(c.texts[2*index+1]),
		Cursor: Cursor{Exists: true, Commit: c.commit, Cutoff: cursor.Cutoff, writtenAt: cursor.At},
	}
	builder := listBuilder{Inbox: inbox, source: source, options: options}
	changes := slices.Clone(c.stateChanges)
	for _, file := range c.addedByReader[reader] {
		changes = append(changes, git.Change{Path: file.Path, New: file.File})
	}
	return inbox, builder.build(changes)
}

func (c *openListCache) save(revision store.Revision, inboxes []*Inbox) {
	const typicalEntryBytes = 192
	entryCount := 0
	for _, inbox := range inboxes {
		entryCount += len(inbox.Entries)
	}
	content := varint.AppendFields(make([]byte, 0, entryCount*typicalEntryBytes), revision.Commit.String())
	var encoded []byte
	for _, inbox := range inboxes {
		cursor := format.Cursor{Commit: revision.Commit.String(), At: inbox.Cursor.writtenAt, Cutoff: inbox.Cutoff}
		if cursor.At.IsZero() {
			cursor.At = format.Today() // a valid CURSOR needs a time, which matters only with a cutoff
		}
		encoded = appendEntries(encoded[:0], inbox.Entries)
		content = varint.AppendFields(content, cursor.Render(), encoded)
	}
	c.file.Replace(content)
}

// appendEntries writes the number of entries, and then their fields. It stores a new entry as an unannounced one.
func appendEntries(data []byte, entries []format.Entry) []byte {
	data = varint.AppendFields(data, strconv.Itoa(len(entries)))
	for _, e := range entries {
		var flags [3]byte
		for i, isSet := range [...]bool{e.Heard, e.New, e.Retracted} {
			if isSet {
				flags[i] = 1
			}
		}
		data = varint.AppendFields(data, string(flags[:]), e.ID, e.Kind, e.From, e.Addr, e.At, e.Path, e.Subject)
	}
	return data
}

// decodeEntries relies on the checksum of the cache for valid data.
func decodeEntries(data string) []format.Entry {
	countText, data, _ := varint.CutField(data)
	count, _ := strconv.Atoi(countText)
	entries := make([]format.Entry, count)
	for i := range entries {
		var flags string
		e := &entries[i]
		data, _ = varint.CutFields(data, &flags, &e.ID, &e.Kind, &e.From, &e.Addr, &e.At, &e.Path, &e.Subject)
		e.Heard, e.Unannounced, e.Retracted = flags[0] == 1, flags[1] == 1, flags[2] == 1
	}
	return entries
}
