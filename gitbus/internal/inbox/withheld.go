package inbox

import (
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// openWithheldCache returns the local record of the notes that were listed without their
// text, as paths that each end in NUL. Losing it only repeats those announcements.
func (inbox *Inbox) openWithheldCache(repo *git.Repo) *store.Cache {
	return store.OpenCache(repo, "withheld-"+inbox.Reader.Lane, "v1")
}

// applyQuarantine marks the new entries whose text is withheld. Those that were
// already listed are not new until their text is available.
func (inbox *Inbox) applyQuarantine(repo *git.Repo, isWithheld func(path, from string) bool) {
	inbox.listedWithheld = string(inbox.openWithheldCache(repo).Load())
	isListed := map[string]bool{}
	for path := range strings.SplitSeq(inbox.listedWithheld, "\x00") {
		isListed[path] = true
	}
	for i := range inbox.Entries {
		entry := &inbox.Entries[i]
		if entry.Withheld = entry.New && entry.Kind != format.KindUnreadable && isWithheld(entry.Path, entry.From); entry.Withheld {
			entry.New = !isListed[entry.Path] || inbox.restoredPaths[entry.Path]
		}
	}
}

// saveWithheld records the withheld entries that this listing or an earlier one delivered.
func (inbox *Inbox) saveWithheld(repo *git.Repo) {
	var content []byte
	for _, entries := range [][]format.Entry{inbox.Entries, inbox.announced} {
		for _, entry := range entries {
			if entry.Withheld && (!entry.New || !entry.Unannounced) {
				content = append(append(content, entry.Path...), 0)
			}
		}
	}
	if string(content) != inbox.listedWithheld {
		inbox.openWithheldCache(repo).Replace(content)
	}
}
