package kit

import (
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A subscription is a hook event and a tool whose calls must reach the recorder.
type subscription struct{ event, tool, matcher string }

func (s subscription) String() string { return s.event + " of " + s.tool }

// Hooks that record the response of an Agent call also need its other outcomes.
var (
	responseSubscription = subscription{"PostToolUse", "Agent", "Task|Agent"}
	outcomeSubscriptions = []subscription{
		{"PostToolUse", "SubagentHandback", "SubagentHandback"},
		{"PostToolUseFailure", "Agent", "Task|Agent"},
		{"PermissionDenied", "Agent", "Task|Agent"},
	}
)

var nameListMatcher = regexp.MustCompile(`^[\w ,|-]+$`)

// isServedBy applies Claude Code's matcher rules: a wildcard, a list of exact
// names, or else an unanchored regular expression.
func (s subscription) isServedBy(e harnessEntry) bool {
	switch {
	case e.event != s.event:
		return false
	case e.matcher == "" || e.matcher == "*":
		return true
	case nameListMatcher.MatchString(e.matcher):
		return slices.Contains(strings.FieldsFunc(e.matcher, func(c rune) bool { return strings.ContainsRune(" ,|", c) }), s.tool)
	}
	matched, _ := regexp.MatchString(e.matcher, s.tool) // an invalid expression matches nothing
	return matched
}

// findMissingSubscriptions returns those that the entries of one file need and
// that none of allEntries serves, with the JSON of the handler to use for them.
func findMissingSubscriptions(entries, allEntries []harnessEntry) (missing []subscription, handler string) {
	i := slices.IndexFunc(entries, responseSubscription.isServedBy)
	if i < 0 {
		return nil, ""
	}
	return slices.DeleteFunc(slices.Clone(outcomeSubscriptions), func(s subscription) bool {
		return slices.ContainsFunc(allEntries, s.isServedBy)
	}), entries[i].handler
}

func describeMissingSubscriptions(missing []subscription) string {
	var names []string
	for _, s := range missing {
		names = append(names, s.String())
	}
	return "subagent outcomes are lost, because no hook entry records " + strings.Join(names, ", ")
}

// addMissingSubscriptions returns the settings file raw with a matcher group for
// each missing subscription, and appends the new entries to allEntries.
func addMissingSubscriptions(raw string, allEntries *[]harnessEntry) string {
	entries, _ := parseEntries(raw) // an invalid file has none
	missing, handler := findMissingSubscriptions(entries, *allEntries)
	for _, s := range missing {
		index, _ := indexJSON(raw)
		group := fmt.Sprintf(`{"matcher": %q, "hooks": [%s]}`, s.matcher, handler)
		pointer := jsontext.Pointer("/hooks").AppendToken(s.event)
		if groups := index.getValue(pointer); groups == "" {
			raw = index.prependElement("/hooks", fmt.Sprintf("%q: [%s]", s.event, group))
		} else if groups[0] == '[' {
			raw = index.prependElement(pointer, group)
		}
		*allEntries = append(*allEntries, harnessEntry{event: s.event, matcher: s.matcher})
	}
	return raw
}
