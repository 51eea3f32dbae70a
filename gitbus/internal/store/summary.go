package store

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/parallel"
	"gitnova/internal/progress"
	"gitnova/internal/varint"
)

// cacheBytesPerParse is the amount of a summary cache that loads as fast as one note parses.
const cacheBytesPerParse = 4096

// A Summary holds what a listing needs of a note. It depends only on the note's path and file.
type Summary struct {
	ParsedNote
	// AcknowledgementWords is the result of format.CountAcknowledgementWords for the body.
	AcknowledgementWords int
}

// A summaryCache holds the summaries of one lane. Its file is a sequence of paths and
// records. A record names its blob, so the file stays valid whatever happens to the history.
type summaryCache struct {
	// file is nil until it is loaded.
	file         *Cache
	recordByPath map[string]string
	// unsavedPaths holds the paths whose records the file lacks.
	unsavedPaths []string
}

// ReadSummaries returns the summary of each of files. It parses each version of a note
// only once for a View and, if files is large, only once for the repository.
func (r Revision) ReadSummaries(files []git.Entry) ([]Summary, error) {
	caches, err := r.openSummaryCaches(files)
	if err != nil {
		return nil, err
	}
	summaries, newRecords := make([]Summary, len(files)), make([]string, len(files))
	task := progress.Start(r.Ctx, "Reading notes", len(files))
	defer task.End()
	err = parallel.Each(r.Ctx, len(files), func(i int) error {
		if task.Add(1); summaries[i].decode(caches[i].recordByPath[files[i].Path], files[i]) {
			return nil
		}
		note, body, err := r.ReadNote(files[i])
		newRecords[i] = encodeSummary(&note, format.CountAcknowledgementWords(body), files[i].File)
		summaries[i].decode(newRecords[i], files[i]) // it then shares the memory of the record
		return err
	})
	if err != nil {
		return nil, err
	}
	parsedCount := 0
	for i, cache := range caches {
		if path := files[i].Path; newRecords[i] != "" {
			cache.recordByPath[path], cache.unsavedPaths = newRecords[i], append(cache.unsavedPaths, path)
			parsedCount++
		}
	}
	// Writes are rare, because concurrent ones can invalidate a file.
	if parsedCount > maxUncachedNotes {
		for _, cache := range r.summaryCaches {
			if cache.file != nil && cache.unsavedPaths != nil {
				cache.file.Append(cache.encodeRecords(cache.unsavedPaths))
			}
			cache.unsavedPaths = nil
		}
	}
	return summaries, nil
}

// openSummaryCaches returns the cache for each of files.
func (r Revision) openSummaryCaches(files []git.Entry) ([]*summaryCache, error) {
	if r.summaryCaches == nil {
		r.summaryCaches = map[string]*summaryCache{}
	}
	caches, countByLane := make([]*summaryCache, len(files)), map[string]int64{}
	for i, file := range files {
		lane := format.LaneOf(file.Path)
		if countByLane[lane]++; r.summaryCaches[lane] == nil {
			r.summaryCaches[lane] = &summaryCache{recordByPath: map[string]string{}}
		}
		caches[i] = r.summaryCaches[lane]
	}
	if r.Repo == nil || len(files) <= maxUncachedNotes {
		return caches, nil
	}
	lanes := slices.Collect(maps.Keys(countByLane))
	return caches, parallel.Each(r.Ctx, len(lanes), func(i int) error { return r.summaryCaches[lanes[i]].load(r, lanes[i], countByLane[lanes[i]]) })
}

// load reads the file of lane, if that is faster than parsing noteCount notes. It removes
// the records of changed and deleted notes from the file, because they have their subjects.
func (c *summaryCache) load(revision Revision, lane string, noteCount int64) error {
	file := OpenCache(revision.Repo, "summaries-"+lane, "v1")
	if c.file != nil || file.GetSize() > noteCount*cacheBytesPerParse {
		return nil
	}
	entries, err := revision.Files.List(lane)
	if err != nil {
		return err
	}
	*c = summaryCache{file: file, recordByPath: make(map[string]string, noteCount)}
	var path, record string
	entryIndex, hasStaleRecord := -1, false
	for rest, found := varint.CutFields(string(file.Load()), &path, &record); found; rest, found = varint.CutFields(rest, &path, &record) {
		if entryIndex = findEntryIndex(entries, path, entryIndex+1); entryIndex >= 0 && hasVersion(record, entries[entryIndex].File) {
			c.recordByPath[path] = record
		} else {
			hasStaleRecord = true
		}
	}
	if hasStaleRecord {
		file.Replace(c.encodeRecords(slices.Sorted(maps.Keys(c.recordByPath))))
	}
	return nil
}

func (c *summaryCache) encodeRecords(paths []string) (content []byte) {
	const typicalBytes = 256
	content = make([]byte, 0, len(paths)*typicalBytes)
	for _, path := range paths {
		content = varint.AppendFields(content, path, c.recordByPath[path])
	}
	return content
}

// formatVersion identifies the content and mode of file.
func formatVersion(file git.File) (version [len(git.ID{}) + 4]byte) {
	binary.LittleEndian.PutUint32(version[copy(version[:], file.ID[:]):], uint32(file.Mode))
	return version
}

// hasVersion reports whether record describes file.
func hasVersion(record string, file git.File) bool {
	version, _, _ := varint.CutField(record)
	expected := formatVersion(file)
	return version == string(expected[:])
}

func encodeSummary(note *ParsedNote, acknowledgementWords int, file git.File) string {
	version := formatVersion(file)
	record := varint.AppendFields(make([]byte, 0, 512), string(version[:]),
		strconv.FormatInt(note.At.Unix(), 10), strconv.Itoa(note.At.Nanosecond()), strconv.Itoa(acknowledgementWords),
		note.From, note.To, note.Cc, note.Date, note.ID, note.Kind, note.Subject, note.Unreadable)
	return string(varint.AppendFields(record, note.Re...))
}

// decode sets s from record, and reports whether record describes file.
func (s *Summary) decode(record string, file git.Entry) bool {
	if !hasVersion(record, file.File) {
		return false
	}
	var version, secondsText, nanosecondsText, wordsText string
	rest, _ := varint.CutFields(record, &version, &secondsText, &nanosecondsText, &wordsText,
		&s.From, &s.To, &s.Cc, &s.Date, &s.ID, &s.Kind, &s.Subject, &s.Unreadable)
	for target, rest, found := varint.CutField(rest); found; target, rest, found = varint.CutField(rest) {
		s.Re = append(s.Re, target)
	}
	// The checksum of the file guarantees that these are the numbers that encodeSummary wrote.
	seconds, _ := strconv.ParseInt(secondsText, 10, 64)
	nanoseconds, _ := strconv.Atoi(nanosecondsText)
	s.AcknowledgementWords, _ = strconv.Atoi(wordsText)
	s.Path, s.At, s.Re = file.Path, time.Unix(seconds, int64(nanoseconds)).UTC(), slices.Clip(s.Re)
	return true
}
