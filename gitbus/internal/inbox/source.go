package inbox

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// A noteSource supplies the notes of one revision to the reads of one or all participants.
type noteSource struct {
	store.Revision
	// trees parses each earlier roster once.
	trees *store.TreeReader
	// rosterVersions is newest first, and nil until it is loaded.
	rosterVersions []rosterVersion
	// isShared makes a full read skip the notes that do not concern its reader,
	// so that the reads of all participants together cost one pass over the notes.
	isShared      bool
	filesByReader map[*format.Participant][]git.Entry
}

func newNoteSource(revision store.Revision, isShared bool) *noteSource {
	return &noteSource{Revision: revision, trees: &store.TreeReader{Ctx: revision.Ctx, Repo: revision.Repo}, isShared: isShared}
}

// listNotes returns the note files that a full read of reader must classify, in git's order.
func (s *noteSource) listNotes(reader *format.Participant) ([]git.Entry, error) {
	if s.filesByReader != nil {
		return s.filesByReader[reader], nil
	}
	lanes, lanesErr := s.ListLanes()
	files, err := s.ListNotes(lanes...)
	if err := cmp.Or(lanesErr, err); err != nil || !s.isShared {
		return files, err
	}
	s.filesByReader, err = groupByReader(s.Revision, files)
	return s.filesByReader[reader], err
}

// groupByReader returns, for each participant, the note files that can affect that open list, in order.
func groupByReader(revision store.Revision, files []git.Entry) (map[*format.Participant][]git.Entry, error) {
	summaries, err := revision.ReadSummaries(files)
	if err != nil {
		return nil, err
	}
	roster, filesByReader := revision.Roster, map[*format.Participant][]git.Entry{}
	var readers []*format.Participant
	for i, file := range files {
		readers = append(readers[:0], roster.LaneOwners[format.LaneOf(file.Path)])
		readers = append(append(readers, roster.ResolveAddress(summaries[i].To).Participants...), roster.ResolveAddress(summaries[i].Cc).Participants...)
		for j := 0; summaries[i].Unreadable != "" && j < len(roster.Participants); j++ {
			readers = append(readers, &roster.Participants[j])
		}
		for _, reader := range readers {
			if listed := filesByReader[reader]; len(listed) == 0 || listed[len(listed)-1].Path != file.Path {
				filesByReader[reader] = append(listed, file)
			}
		}
	}
	return filesByReader, nil
}

// removeBacklog removes the files that existed before the roster had reader, except those of carried.
func (s *noteSource) removeBacklog(files []git.Entry, reader *format.Participant, carried []format.Entry) ([]git.Entry, error) {
	backlog, err := s.openBacklog(reader)
	if backlog == nil {
		return files, err
	}
	isCarried := make(map[string]bool, len(carried))
	for _, entry := range carried {
		isCarried[entry.Path] = true
	}
	files = slices.DeleteFunc(files, func(file git.Entry) bool {
		earlier, lookupErr := backlog.Lookup(file.Path)
		if !errors.Is(lookupErr, fs.ErrNotExist) {
			err = cmp.Or(err, lookupErr)
		}
		return store.IsNote(earlier) && !isCarried[file.Path]
	})
	return files, err
}
