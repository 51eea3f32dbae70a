package gitcheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

// maxSuggestionCost limits the character comparisons of one run, which would
// otherwise grow as the number of broken links times the number of files.
const maxSuggestionCost = 20_000_000

// A suggester finds the intended destinations of broken links. Suggestions are
// optional, so it ignores read errors.
type suggester struct {
	linkChecker
	history     *renameHistory
	pathsByName map[string][]string
	cost        int
}

// addSuggestions sets the Suggestion of each broken link that has a likely
// destination, and extends its Reason. base is the tree that t is compared with, or nil.
func addSuggestions(t, base *tree, settings Settings, findings []Finding) {
	s := suggester{linkChecker: newLinkChecker(t, settings), history: newRenameHistory(t, base)}
	for i := range findings {
		f := &findings[i]
		if f.Check != CheckLinks || f.Reason != reasonNoAnchor && f.Reason != reasonMissing {
			continue
		}
		written := parseDestination(f.link)
		target := s.findFlavor(f.Path).resolveLink(f.Path, f.link)
		switch f.Reason {
		case reasonNoAnchor:
			if anchor := escapeDestination(f.link.Kind, s.suggestAnchor(target)); anchor != "" {
				written.fragment = "#" + anchor
				f.Suggestion, f.Reason = written.String(), f.Reason+"; did you mean #"+anchor+"?"
			}
		case reasonMissing:
			// GitHub treats a backslash as part of a file name.
			found, renamed := s.suggestFile(strings.ReplaceAll(target.Path, `\`, "/"))
			if found != "" {
				found = s.formatDestination(f.Path, f.link, found)
			}
			if !renamed && s.isUntracked(target.Path) {
				f.Reason += " in the index; it is on disk, so git add it"
				continue
			} else if found == "" {
				if strings.HasPrefix(written.name, "www.") {
					f.Suggestion = "https://" + f.Target
					f.Reason += "; did you mean " + f.Suggestion + "?"
				}
				continue
			}
			f.Suggestion = found
			if renamed {
				f.Reason += "; renamed to " + f.Suggestion
			} else {
				f.Reason += "; did you mean " + f.Suggestion + "?"
			}
		}
	}
}

// isUntracked reports whether target is on disk but not in the index. It excludes
// a tracked path in another case, which a case-insensitive file system also finds.
func (s *suggester) isUntracked(target string) bool {
	return s.kind == sourceIndex && s.existsOnDisk(target) && s.findIgnoringCase(target) == ""
}

func (s *suggester) suggestFile(target string) (found string, renamed bool) {
	if target = path.Clean(target); escapesRoot(target) || isAbsolute(target) {
		return "", false
	}
	if found = s.history.findRenameTarget(target); found != "" {
		return found, true
	}
	if found = cmp.Or(s.findIgnoringCase(target), s.findIgnoringCase(target+".md")); found != "" {
		return found, false
	}
	if sameNamePaths := s.listPathsByName(path.Base(target)); len(sameNamePaths) == 1 {
		return sameNamePaths[0], false
	}
	last, err := s.files.Descend(target)
	if err != nil || last.Mode != git.Dir || s.cost > maxSuggestionCost {
		return "", false
	}
	siblings, _ := s.files.List(last.Path)
	names := make([]string, len(siblings))
	for i, e := range siblings {
		names[i] = e.Name()
	}
	misspelled, rest, _ := strings.Cut(strings.TrimPrefix(target[len(last.Path):], "/"), "/")
	if name := s.findClosest(misspelled, names); name != "" {
		return s.findIgnoringCase(path.Join(last.Path, name, rest)), false
	}
	return "", false
}

// listPathsByName returns the paths of all entries whose base name is name.
func (s *suggester) listPathsByName(name string) []string {
	if s.pathsByName == nil {
		s.pathsByName = map[string][]string{}
		_, _ = s.listFiles("", func(e snapshot.Entry) bool {
			s.pathsByName[e.Name()] = append(s.pathsByName[e.Name()], e.Path)
			return false
		})
	}
	return s.pathsByName[name]
}

func (s *suggester) suggestAnchor(target resolution) string {
	if s.cost > maxSuggestionCost {
		return ""
	}
	if target.dialect.Slugs == markdown.ObsidianSlugs && s.findClosest(target.dialect.Slugs.FormatSlug(target.Fragment), s.listAnchors(target)) == "" {
		return "" // avoids parsing the page again for its headings' texts
	}
	anchors := s.listFragments(target)
	if slug := target.dialect.Slugs.FormatSlug(target.Fragment); slices.Contains(anchors, slug) {
		s.cost += len(anchors)
		return slug
	}
	return s.findClosest(target.Fragment, anchors)
}

// findClosest returns the candidate with the smallest edit distance from misspelled.
// It returns "" if none is close enough or several are equally close.
func (s *suggester) findClosest(misspelled string, candidates []string) (best string) {
	const maxLength = 200
	misspelled = strings.ToLower(misspelled)
	bestDistance := min(3, 1+len(strings.TrimSuffix(misspelled, ".md"))/5, len(strings.TrimSuffix(misspelled, ".md"))/2)
	tied := false
	for _, candidate := range candidates {
		s.cost += 10
		if len(misspelled) > maxLength || max(len(misspelled)-len(candidate), len(candidate)-len(misspelled)) > bestDistance {
			continue
		}
		s.cost += len(misspelled) * len(candidate)
		switch distance := levenshtein.ComputeDistance(misspelled, strings.ToLower(candidate)); {
		case distance < bestDistance || distance == bestDistance && best == "":
			best, bestDistance, tied = candidate, distance, false
		case distance == bestDistance && candidate != best:
			tied = true
		}
	}
	if tied {
		return ""
	}
	return best
}
