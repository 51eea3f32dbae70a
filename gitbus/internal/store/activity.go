package store

import (
	"fmt"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// ReadActivity returns, by lane, the time of the last record in the lane's state files.
// A cache of "<tree id> <time>" lines avoids reading the INDEX of an unchanged lane.
func ReadActivity(revision Revision) (map[string]time.Time, error) {
	cache := OpenCache(revision.Repo, "activity", "v1")
	cachedText, lineByTree := string(cache.Load()), map[string]string{}
	for line := range strings.Lines(cachedText) {
		tree, _, _ := strings.Cut(line, " ")
		lineByTree[tree] = line
	}
	activityByLane := map[string]time.Time{}
	var text []byte
	for _, participant := range revision.Roster.Participants {
		if participant.Lane == "" {
			continue
		}
		lane, err := revision.Lookup(participant.Lane)
		if err != nil {
			return nil, err
		}
		line, isCached := lineByTree[lane.ID.String()]
		at := format.FindLastTimestamp([]byte(line))
		if !isCached {
			if at, err = revision.findLastActivity(participant.Lane); err != nil {
				return nil, err
			}
		}
		activityByLane[participant.Lane], text = at, fmt.Appendf(text, "%s %s\n", lane.ID, format.RenderTimestamp(at))
	}
	if string(text) != cachedText {
		cache.Replace(text)
	}
	return activityByLane, nil
}

func (v *View) findLastActivity(lane string) (last time.Time, err error) {
	for _, name := range []string{format.IndexFile, format.ReceiptsFile, format.CursorFile, format.RetractedFile} {
		text, err := v.ReadStateFileOrEmpty(git.Join(lane, name))
		if err != nil {
			return last, err
		} else if at := format.FindLastTimestamp(text); at.After(last) {
			last = at
		}
	}
	return last, nil
}
