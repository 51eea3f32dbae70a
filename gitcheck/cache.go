package gitcheck

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"gitnova/internal/cachefile"
	"gitnova/internal/git"
	"gitnova/internal/markdown"
	"gitnova/internal/varint"
)

// A summaryCache stores each blob's fileSummary by object ID and dialect in the git directory.
// Each run appends the records that it computed.
type summaryCache struct {
	repo *git.Repo
	file cachefile.File
	// entries is nil until the file is read.
	entries map[summaryKey[git.ID]]*cacheEntry
	// recordCount is the number of records in the file, including superseded ones.
	recordCount, usedCount int
}

type cacheEntry struct {
	// record is the latest encoded summary in the file, or "".
	record string
	// summary is nil until it is requested.
	summary *fileSummary
}

// maxUnusedRecords is the number of unused records that the file may hold, in
// addition to three for each used record, before it is rewritten.
const maxUnusedRecords = 10_000

func newSummaryCache(repo *git.Repo) *summaryCache {
	return &summaryCache{repo: repo, file: cachefile.File{Path: filepath.Join(repo.CommonDir, "nova", "check-cache")}}
}

// buildCacheKey returns a key that identifies this executable, so that a changed
// parser never reads the results of an older one. It returns "", which disables
// the cache, if the executable cannot be identified.
func buildCacheKey() string {
	program, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("nova-check cache %d %d", info.Size(), info.ModTime().UnixNano())
}

func (c *summaryCache) getSummary(key summaryKey[git.ID]) *fileSummary {
	if c.entries == nil {
		c.file.Key = buildCacheKey()
		c.parseRecords(string(c.file.Load()))
	}
	entry := c.entries[key]
	if entry == nil {
		entry = &cacheEntry{}
		c.entries[key] = entry
	}
	if entry.summary == nil {
		entry.summary = decodeSummary(entry.record)
		c.usedCount++
	}
	return entry.summary
}

func (c *summaryCache) parseRecords(content string) {
	const typicalRecordBytes = 160
	c.entries = make(map[summaryKey[git.ID]]*cacheEntry, len(content)/typicalRecordBytes)
	for decoder := (varint.Decoder{Rest: content}); decoder.Rest != ""; c.recordCount++ {
		var key summaryKey[git.ID]
		copy(key.content[:], decoder.ReadString())
		key.dialect = markdown.Dialect{Slugs: markdown.SlugStyle(decoder.ReadInt()), Syntax: markdown.Syntax(decoder.ReadInt())}
		c.entries[key] = &cacheEntry{record: decoder.ReadString()}
	}
}

// save writes the summaries that this run computed. It ignores errors, so that
// a read-only repository can be checked.
func (c *summaryCache) save() {
	rewrite := c.recordCount > 4*c.usedCount+maxUnusedRecords
	var records bytes.Buffer
	var record, encoded []byte
	for key, entry := range c.entries {
		storedDepth := depthNone
		if entry.record != "" && !rewrite {
			storedDepth = summaryDepth(entry.record[0])
		}
		if entry.summary != nil && entry.summary.depth > storedDepth {
			encoded = appendSummary(encoded[:0], entry.summary)
			record = varint.AppendInts(varint.AppendString(record[:0], key.content[:]), int(key.dialect.Slugs), int(key.dialect.Syntax))
			record = varint.AppendString(record, encoded)
			records.Write(record)
		}
	}
	if records.Len() == 0 || c.file.Key == "" || c.repo.MakeDir(filepath.Dir(c.file.Path)) != nil {
		return
	}
	if rewrite {
		_ = c.file.Replace(records.Bytes())
	} else {
		_ = c.file.Append(records.Bytes())
	}
	_ = c.repo.ApplySharedPermissions(c.file.Path)
}

func appendSummary(b []byte, f *fileSummary) []byte {
	if b = append(b, byte(f.depth), 0); f.hasShebang {
		b[len(b)-1] = 1
	}
	b = varint.AppendString(varint.AppendInts(b, f.lineCount), f.frontMatter)
	b = varint.AppendString(b, f.directiveLines)
	return varint.AppendString(varint.AppendString(b, f.anchors), f.links)
}

// decodeSummary returns the zero fileSummary if record is empty or invalid.
func decodeSummary(record string) *fileSummary {
	d := varint.Decoder{Rest: record}
	f := &fileSummary{
		depth: summaryDepth(d.ReadInt()), hasShebang: d.ReadInt() == 1, lineCount: d.ReadInt(),
		frontMatter: markdown.FrontMatter(d.ReadString()), directiveLines: d.ReadString(),
		anchors: markdown.AnchorList(d.ReadString()), links: markdown.LinkList(d.ReadString()),
	}
	if d.Failed {
		*f = fileSummary{}
	}
	return f
}
