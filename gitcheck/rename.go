package gitcheck

import (
	"hash/maphash"
	"path"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// maxRenameCommits is the number of commits that are searched for a rename.
const maxRenameCommits = 30

// A renameHistory is a tree and its ancestors, newest first, loaded on demand.
// It ends at the first unreadable commit, such as the boundary of a shallow clone.
type renameHistory struct {
	versions []*tree
	ended    bool
	// exclusiveFiles maps two versions to the files that only the first has.
	exclusiveFiles map[[2]*tree]*fileSet
	// directories memoizes mapDirectory.
	directories map[versionedPath]string
	seed        maphash.Seed
}

type versionedPath struct {
	version int
	path    string
}

// newRenameHistory starts at t, continues with base unless it is nil, and then
// follows first parents.
func newRenameHistory(t, base *tree) *renameHistory {
	h := &renameHistory{versions: []*tree{t}, ended: t.repo == nil, exclusiveFiles: map[[2]*tree]*fileSet{}, directories: map[versionedPath]string{}, seed: maphash.MakeSeed()}
	if base != nil {
		h.versions = append(h.versions, base)
	}
	return h
}

func (h *renameHistory) getVersion(n int) *tree {
	for !h.ended && len(h.versions) <= n {
		older, err := h.versions[len(h.versions)-1].openParent()
		if h.ended = err != nil || older == nil; !h.ended {
			h.versions = append(h.versions, older)
		}
	}
	if n >= len(h.versions) {
		return nil
	}
	return h.versions[n]
}

func (t *tree) openParent() (*tree, error) {
	if t.kind != sourceCommit {
		return t.openHead()
	}
	commit, err := t.repo.ReadCommit(t.commit)
	if err != nil || len(commit.Parents) == 0 {
		return nil, err
	}
	return t.openCommit(commit.Parents[0])
}

// findRenameTarget returns the current path of the file that was last at target, or "".
func (h *renameHistory) findRenameTarget(target string) string {
	for n := 1; n <= maxRenameCommits && h.getVersion(n) != nil; n++ {
		if h.getVersion(n).containsPath(target) {
			return h.mapPath(target, n, 0)
		}
	}
	return ""
}

// mapPath follows the renames of the file name from one version to another. It
// returns "" if the file was added or deleted, or if a rename is ambiguous.
func (h *renameHistory) mapPath(name string, from, to int) string {
	for from != to && name != "" {
		source := h.getVersion(from)
		if from += min(1, max(-1, to-from)); !h.getVersion(from).containsPath(name) {
			name = h.findCounterpart(source, h.getVersion(from), name)
		}
	}
	return name
}

// findCurrentPath returns the current path of a file or a directory of an earlier version.
func (h *renameHistory) findCurrentPath(old snapshot.Entry, version int) (current string, found bool) {
	if old.Mode != git.Dir {
		current = h.mapPath(old.Path, version, 0)
		return current, current != ""
	} else if h.getVersion(0).containsPath(old.Path) {
		return old.Path, true
	}
	key := versionedPath{version, old.Path}
	if _, found := h.directories[key]; !found {
		h.directories[key] = h.mapDirectory(old.Path, version)
	}
	return h.directories[key], h.directories[key] != ""
}

// mapDirectory returns the one new directory that the files of dir in version moved to under
// their own names. It returns "" if they were split, or merged into a directory that existed.
func (h *renameHistory) mapDirectory(dir string, version int) (current string) {
	files, err := h.getVersion(version).listFiles(dir, func(snapshot.Entry) bool { return false })
	if err != nil {
		return ""
	}
	for _, file := range files {
		if parent, keptName := strings.CutSuffix("/"+h.mapPath(file.Path, version, 0), file.Path[len(dir):]); keptName {
			if parent = strings.TrimPrefix(parent, "/"); current != "" && parent != current || h.getVersion(version).containsPath(parent) {
				return ""
			}
			current = parent
		}
	}
	return current
}

// maxRenameCandidates is the number of files beyond which a rename must keep the content or the base name.
const maxRenameCandidates = 1000

// A fileSet indexes some files of a tree.
type fileSet struct {
	byID                map[git.ID][]string
	byName, byExtension map[string][]string
	fingerprints        map[string]fingerprint
	// counterparts memoizes findCounterpart.
	counterparts map[string]string
}

// findCounterpart returns the only file of other, not in source, that has the content of
// name in source or, if there is none, is similar to it. Otherwise it returns "".
func (h *renameHistory) findCounterpart(source, other *tree, name string) string {
	files := h.listExclusiveFiles(other, source)
	if counterpart, found := files.counterparts[name]; found {
		return counterpart
	}
	entry, err := source.files.Lookup(name)
	if err != nil || entry.Mode == git.Dir {
		return ""
	}
	matches := files.byID[entry.ID]
	if entry.ID.IsZero() || len(matches) == 0 {
		candidates := files.byExtension[path.Ext(name)]
		if len(candidates) > maxRenameCandidates {
			candidates = files.byName[path.Base(name)]
		}
		matches = h.filterSimilarFiles(source, name, other, files, candidates[:min(len(candidates), maxRenameCandidates)])
	}
	if files.counterparts[name] = ""; len(matches) == 1 {
		files.counterparts[name] = matches[0]
	}
	return files.counterparts[name]
}

// filterSimilarFiles returns the candidates in other that have the lines of name in
// source or, if there are none, those that are similar to it.
func (h *renameHistory) filterSimilarFiles(source *tree, name string, other *tree, files *fileSet, candidates []string) []string {
	original, err := source.readFingerprints([]string{name}, h.seed)
	if err != nil || original[0].byteCount == 0 {
		return nil
	}
	var equal, similar []string
	for _, candidate := range candidates {
		if _, found := files.fingerprints[candidate]; !found {
			loaded, err := other.readFingerprints([]string{candidate}, h.seed)
			if err != nil {
				return nil
			}
			files.fingerprints[candidate] = loaded[0]
		}
		if similarity := computeSimilarity(original[0], files.fingerprints[candidate]); similarity == 1 {
			equal = append(equal, candidate)
		} else if similarity >= minRenameSimilarity {
			similar = append(similar, candidate)
		}
	}
	if equal != nil {
		return equal
	}
	return similar
}

func (h *renameHistory) listExclusiveFiles(t, other *tree) *fileSet {
	key := [2]*tree{t, other}
	if h.exclusiveFiles[key] == nil {
		set := &fileSet{map[git.ID][]string{}, map[string][]string{}, map[string][]string{}, map[string]fingerprint{}, map[string]string{}}
		h.exclusiveFiles[key] = set
		files, err := t.listFiles("", func(snapshot.Entry) bool { return false })
		for _, e := range files {
			if err == nil && !other.containsPath(e.Path) { // a partial list could hide an ambiguity
				set.byID[e.ID], set.byName[e.Name()] = append(set.byID[e.ID], e.Path), append(set.byName[e.Name()], e.Path)
				set.byExtension[path.Ext(e.Path)] = append(set.byExtension[path.Ext(e.Path)], e.Path)
			}
		}
	}
	return h.exclusiveFiles[key]
}
