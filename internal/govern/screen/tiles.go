package screen

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"gitnova/internal/govern/anchors"
)

// The levels of a tile.
const (
	levelGood    = "good"
	levelWarning = "warning"
	levelBad     = "bad"
	levelUnknown = "unknown"
)

// A tile shows the status of one component.
type tile struct {
	Title    string   `json:"title"`
	Level    string   `json:"level"`
	Headline string   `json:"headline"`
	Details  []string `json:"details"`
}

const unhashedFieldProblem = "the entry has a key that its hash and signature do not cover"

func formatEntryCount(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}

func formatAge(t time.Time) string { return max(0, time.Since(t)).Round(time.Second).String() + " ago" }

func buildLogTile(c *check, current bool) tile {
	t := tile{Title: "Receipt log", Level: levelBad}
	switch {
	case c == nil:
		return tile{Title: t.Title, Level: levelUnknown, Headline: "checking"}
	case c.err != nil:
		t.Headline, t.Details = "LOG CANNOT BE CHECKED", []string{c.err.Error()}
	case !c.report.OK():
		t.Headline, t.Details = "LOG FAILS ITS CHECK", []string{c.report.FormatSummary()}
	case len(c.missingHeads) > 0:
		t.Headline, t.Details = "LOG WAS ROLLED BACK OR REPLACED", []string{"it lacks an entry that was published, or that this screen verified earlier"}
	case c.report.FirstUnhashed > 0:
		t.Headline, t.Details = "LOG HAS A MODIFIED ENTRY", []string{fmt.Sprintf("entry %d: %s", c.report.FirstUnhashed, unhashedFieldProblem)}
	case c.report.AnchorRecords == 0 && c.report.Entries > 0:
		t.Level, t.Headline = levelWarning, "chain intact, not anchored"
		t.Details = []string{formatEntryCount(c.report.Entries), "entries deleted from the end cannot be detected"}
	default:
		t.Level, t.Headline = levelGood, "log verified"
		t.Details = []string{fmt.Sprintf("%s, %d anchored", formatEntryCount(c.report.Entries), c.report.AnchorCovers)}
		if c.report.OpenAllows > 0 {
			t.Details = append(t.Details, fmt.Sprintf("%d allowed without an outcome", c.report.OpenAllows))
		}
	}
	if !current {
		t.Details = append(t.Details, "as of "+formatAge(c.startTime)+"; it has changed since")
	}
	return t
}

func buildSignaturesTile(c *check) tile {
	if c == nil || c.err != nil {
		return tile{Title: "Signatures", Level: levelUnknown, Headline: "signatures: not checked"}
	}
	t := tile{Title: "Signatures", Level: levelWarning}
	switch r := c.report; {
	case !r.KeysChecked:
		t.Headline, t.Details = "signatures: not checked", []string{"start the screen with --trusted-keys"}
	case r.Signed == 0:
		t.Headline = "NOT AUTHENTICATED: no signatures"
		if !r.OK() {
			t.Level = levelBad
		}
	case !r.OK() || r.FirstUnhashed > 0: // a valid signature does not authenticate an edited entry
		t.Level, t.Headline, t.Details = levelBad, "NOT AUTHENTICATED", []string{"signatures prove nothing while the log fails verification"}
	default:
		t.Level, t.Headline = levelGood, "signatures verified"
		t.Details = []string{fmt.Sprintf("%d verified, %d unsigned", r.Verified, r.Entries-r.Signed)}
		if r.Signed < r.Entries {
			t.Level, t.Details = levelWarning, append(t.Details, "anyone could have written the unsigned ones before signing began")
		}
	}
	return t
}

func (s *Screen) buildPublishingTile(status anchors.Status, err error, c *check, current bool) tile {
	t := tile{Title: "Anchor publishing", Level: levelWarning, Headline: "no publication is recorded"}
	if s.StatusPath == "" {
		return tile{t.Title, levelUnknown, "not watched", []string{"start the screen with --anchor-status"}}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return tile{t.Title, levelBad, "publisher's status cannot be read", []string{err.Error()}}
	}
	if err != nil {
		t.Details = []string{s.StatusPath + " does not exist; pass it to the publisher as --status-file"}
	}
	if status.LastSuccessAt != nil {
		at := time.Unix(int64(*status.LastSuccessAt), 0)
		t.Level, t.Headline = levelGood, "anchor published "+formatAge(at)
		if time.Since(at) > s.StaleAfter {
			t.Level, t.Details = levelWarning, []string{"stale: the publisher may have stopped"}
		}
	}
	if c != nil && c.err == nil && status.Records != nil {
		if c.missingHeads[c.statusHead] || current && c.report.AnchorChecked && c.report.AnchorRecords < *status.Records {
			t.Level, t.Details = levelBad, append(t.Details, "the log or the anchor lacks what was published: a rollback?")
		} else if behind := c.report.Entries - c.statusPosition; current && behind > 0 {
			t.Details = append(t.Details, formatEntryCount(behind)+" not yet published")
		}
	}
	if status.Failures == 0 {
		return t
	}
	if t.Details = append([]string{t.Headline}, t.Details...); status.LastError != nil {
		t.Details = append(t.Details, *status.LastError)
	}
	t.Level, t.Headline = levelBad, fmt.Sprintf("anchor publishing failing (%d in a row)", status.Failures)
	if status.Integrity {
		t.Headline = "ANCHOR PUBLISH REFUSED (possible tampering)"
	}
	return t
}

func (s *Screen) buildProxyTile(ctx context.Context) tile {
	const title = "Proxy"
	if s.ProxyURL == "" {
		return tile{title, levelUnknown, "not watched", []string{"start the screen with --nova-url"}}
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	address := strings.TrimSuffix(strings.TrimSuffix(s.ProxyURL, "/"), "/v1")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/ready", nil)
	var response *http.Response
	if err == nil {
		response, err = http.DefaultTransport.RoundTrip(request)
	}
	if err != nil {
		return tile{title, levelBad, "proxy is down", []string{err.Error()}}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return tile{title, levelBad, "proxy cannot serve calls", []string{"its signer is down, or its log accepts no entry", "/ready returned " + response.Status}}
	}
	return tile{title, levelGood, "proxy is up", []string{request.URL.Host}}
}
