package gitcheck

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gitnova/internal/claims"
	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/textfile"
)

// A claimDocument is a file of the tree if entry is set, and otherwise has its content in raw.
type claimDocument struct {
	path, diskPath string
	entry          snapshot.Entry
	raw            []byte
}

// selectDocuments returns the settings and the sorted documents that options select.
func (t *tree) selectDocuments(options ClaimsOptions) (settings ClaimsSettings, documents []claimDocument, err error) {
	directory, err := diskpath.Canonicalize(cmp.Or(options.Dir, "."))
	if err != nil {
		return settings, nil, err
	}
	if settings, err = t.readClaimsSettings(directory, options.ConfigFile); err != nil {
		return settings, nil, err
	}
	settings.RequireMarkers = options.RequireMarkers
	var unmatched []string
	for _, glob := range options.Globs {
		found, err := t.findArgumentDocuments(directory, glob)
		if err != nil {
			return settings, nil, err
		} else if len(found) == 0 {
			unmatched = append(unmatched, glob)
		}
		documents = append(documents, found...)
	}
	if len(options.Globs)+len(options.Texts) == 0 {
		if len(settings.config.Docs) == 0 {
			return settings, nil, fmt.Errorf("no documents are selected: pass a file or a glob, or set \"docs\" in %s", claims.ConfigFileName)
		}
		if documents, err = t.findConfiguredDocuments(settings); err != nil {
			return settings, nil, err
		}
		// Plans are usually untracked, and having none is normal.
		if slices.Contains(settings.config.Docs, claims.PlansGlob) {
			plans, err := t.findUntrackedPlans()
			return settings, settings.filterDocuments(append(documents, plans...)), err
		} else if len(documents) == 0 {
			unmatched = settings.config.Docs
		}
	}
	documents = settings.filterDocuments(documents)
	for name, text := range options.Texts {
		documents = append(documents, claimDocument{path: name, raw: text})
	}
	slices.SortStableFunc(documents, compareDocuments)
	if len(unmatched) > 0 && (len(documents) > 0 || !settings.RequireMarkers) {
		err = fmt.Errorf("no document in the %s matches %s", t.label, strings.Join(unmatched, ", "))
		if t.kind == sourceIndex {
			err = fmt.Errorf("%w; git add new documents, or pass --worktree", err)
		}
	}
	return settings, documents, err
}

func compareDocuments(a, b claimDocument) int { return strings.Compare(a.path, b.path) }

// filterDocuments sorts documents, and removes the excluded ones and later duplicates.
func (s ClaimsSettings) filterDocuments(documents []claimDocument) []claimDocument {
	slices.SortStableFunc(documents, compareDocuments)
	documents = slices.CompactFunc(documents, func(a, b claimDocument) bool { return a.path == b.path })
	return slices.DeleteFunc(documents, func(document claimDocument) bool {
		return slices.ContainsFunc(s.config.Exclude, func(glob string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), document.path) })
	})
}

func (t *tree) findConfiguredDocuments(settings ClaimsSettings) (documents []claimDocument, err error) {
	for _, glob := range settings.config.Docs {
		found, err := t.globDocuments(path.Clean(glob))
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return settings.filterDocuments(documents), nil
}

func (t *tree) findUntrackedPlans() ([]claimDocument, error) {
	if t.kind != sourceIndex {
		return nil, nil
	}
	disk := newTree(t.ctx, nil, nil, t.root)
	if err := disk.load(Worktree()); err != nil {
		return nil, err
	}
	plans, err := disk.globDocuments(claims.PlansGlob)
	for i := 0; i < len(plans) && err == nil; i++ {
		plans[i], err = readDiskDocument(plans[i].path, plans[i].diskPath)
	}
	return plans, err
}

// findTreeDocument follows symlinks within the tree. It returns nil if there is no such file.
func (t *tree) findTreeDocument(treePath string) ([]claimDocument, error) {
	e, reached, err := t.files.Follow(treePath)
	switch {
	case errors.Is(err, snapshot.ErrLeavesTree):
		return nil, nil
	case err != nil || e.Path != reached || !e.Mode.IsFile():
		return nil, err
	}
	return []claimDocument{{path: treePath, diskPath: t.getDiskPath(e.Path), entry: e}}, nil
}

func (t *tree) globDocuments(glob string) (documents []claimDocument, err error) {
	base, _ := doublestar.SplitPattern(glob)
	if e, err := t.files.Descend(toTreePath(base)); err != nil || base != "." && (e.Path != base || e.Mode != git.Dir) {
		return nil, err
	}
	maxDepth, isRecursive := strings.Count(glob, "/"), strings.Contains(glob, "**")
	entries, err := t.listFiles(toTreePath(base), func(e snapshot.Entry) bool {
		if e.Mode == git.Dir {
			return !isRecursive && strings.Count(e.Path, "/") >= maxDepth
		}
		return !doublestar.MatchUnvalidated(glob, e.Path)
	})
	for i := 0; i < len(entries) && err == nil; i++ {
		var found []claimDocument
		found, err = t.findTreeDocument(entries[i].Path)
		documents = append(documents, found...)
	}
	return documents, err
}

// findNamedFile returns the file name, which is relative to directory, from the tree
// or else from the disk. treePath is "" if name is outside the tree's root.
func (t *tree) findNamedFile(directory, name string) (found []claimDocument, treePath string, err error) {
	diskPath := name
	if !filepath.IsAbs(name) {
		diskPath = filepath.Join(directory, name)
	}
	relative, isInside := diskpath.RelativeBelow(t.root, diskPath)
	if !isInside {
		relative, isInside = diskpath.RelativeBelow(t.root, diskpath.ResolveSymlinks(diskPath))
	}
	if isInside {
		treePath = filepath.ToSlash(relative)
		if found, err = t.findTreeDocument(treePath); found != nil || err != nil {
			return found, treePath, err
		} else if !diskpath.Contains(t.root, diskpath.ResolveSymlinks(diskPath)) {
			return nil, treePath, fmt.Errorf("%s: %w", name, snapshot.ErrLeavesTree)
		}
	}
	if info, err := os.Stat(diskPath); err != nil || info.IsDir() {
		return nil, treePath, nil //nolint:nilerr // the caller reports that no file has this name
	}
	document, err := readDiskDocument(cmp.Or(treePath, name), diskPath)
	return []claimDocument{document}, treePath, err
}

func (t *tree) findArgumentDocuments(directory, glob string) ([]claimDocument, error) {
	documents, treeGlob, err := t.findNamedFile(directory, glob)
	if documents != nil || err != nil {
		return documents, err
	} else if err := claims.ValidateGlobs([]string{filepath.ToSlash(glob)}); err != nil {
		return nil, err
	} else if treeGlob != "" {
		return t.globDocuments(treeGlob)
	}
	if !filepath.IsAbs(glob) {
		glob = filepath.Join(directory, glob)
	}
	diskPaths, err := doublestar.FilepathGlob(glob, doublestar.WithFilesOnly())
	documents = make([]claimDocument, len(diskPaths))
	for i := 0; i < len(diskPaths) && err == nil; i++ {
		documents[i], err = readDiskDocument(diskPaths[i], diskPaths[i])
	}
	return documents, err
}

func readDiskDocument(name, diskPath string) (claimDocument, error) {
	file, err := os.Open(diskPath)
	if err != nil {
		return claimDocument{}, err
	}
	defer file.Close()
	raw, err := textfile.ReadRaw(file, name, maxTextBytes)
	return claimDocument{path: name, diskPath: diskpath.ResolveSymlinks(diskPath), raw: raw}, err
}

// readClaimsSettings reads configFile, or the optional default file if configFile is "".
func (t *tree) readClaimsSettings(directory, configFile string) (ClaimsSettings, error) {
	found, _, err := t.findNamedFile(directory, cmp.Or(configFile, t.getDiskPath(claims.ConfigFileName)))
	if err == nil && found == nil && configFile != "" {
		err = fmt.Errorf("%s: %w", configFile, fs.ErrNotExist)
	}
	if err != nil {
		return ClaimsSettings{}, err
	}
	config, err := t.parseClaimsConfig(found)
	return ClaimsSettings{config: config}, err
}
