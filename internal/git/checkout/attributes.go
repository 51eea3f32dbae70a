package checkout

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/index"
)

const (
	attributesFileName = ".gitattributes"
	// maxAttributesBytes is the size above which an attributes file is left to git.
	maxAttributesBytes = 4 << 20
)

// filterSuffixes are the lower-case literal endings of the patterns that assign
// a filter. A path that ends in none of them has no filter; for any other path,
// git decides.
type filterSuffixes []string

// anyPath is used for attributes that only git can evaluate.
var anyPath = filterSuffixes{""}

func (suffixes filterSuffixes) match(file string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(strings.ToLower(file), suffix) })
}

func parseFilterSuffixes(text []byte) filterSuffixes {
	var suffixes filterSuffixes
	for line := range strings.Lines(string(text)) {
		if !strings.Contains(line, "filter=") {
			continue
		}
		pattern := strings.TrimLeft(strings.TrimPrefix(line, "\ufeff"), " \t\r")
		if strings.HasPrefix(pattern, "[attr]") || strings.HasPrefix(pattern, `"`) {
			return anyPath
		}
		if end := strings.IndexAny(pattern, " \t\r"); end > 0 {
			pattern = pattern[:end]
			suffixes = append(suffixes, strings.ToLower(pattern[strings.LastIndexAny(pattern, `*?]\/`)+1:]))
		}
	}
	return suffixes
}

func readFileSuffixes(name string) filterSuffixes {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	} else if info.Size() > maxAttributesBytes {
		return anyPath
	}
	text, _ := os.ReadFile(name) // git also ignores an unreadable file
	return parseFilterSuffixes(text)
}

func (c *Checkout) readBlobSuffixes(file git.File) filterSuffixes {
	if !file.Mode.IsFile() {
		return nil
	}
	text, err := c.Repo.ReadBlobLimited(file.ID, maxAttributesBytes)
	if err != nil {
		return anyPath
	}
	return parseFilterSuffixes(text)
}

// readGlobalSuffixes reads every attributes source outside the working tree.
func (c *Checkout) readGlobalSuffixes() filterSuffixes {
	if c.Repo.Config.Get("attr.tree") != "" || os.Getenv("GIT_ATTR_SOURCE") != "" {
		return anyPath
	}
	names := append(config.ListSystemFiles("gitattributes"), config.UserFile("attributes"), filepath.Join(c.Repo.CommonDir, "info", "attributes"))
	// Overridden values count too: an older git skips includes that we follow.
	for _, name := range c.Repo.Config.GetAll("core.attributesFile") {
		if strings.HasPrefix(name, "%(prefix)") {
			return anyPath
		}
		if name = config.ExpandPath(name); !filepath.IsAbs(name) {
			name = c.getDiskPath(name)
		}
		names = append(names, name)
	}
	var suffixes filterSuffixes
	for _, name := range names {
		suffixes = append(suffixes, readFileSuffixes(name)...)
	}
	return suffixes
}

// A filterScanner rules out, without starting a process, the paths that cannot
// have a filter. It reads the attributes of each directory once.
type filterScanner struct {
	checkout    *Checkout
	index       *index.Index
	byDirectory map[string]filterSuffixes
}

func (c *Checkout) newFilterScanner(stagingIndex *index.Index) filterScanner {
	c.globalSuffixesOnce.Do(func() { c.globalSuffixes = c.readGlobalSuffixes() })
	return filterScanner{checkout: c, index: stagingIndex, byDirectory: map[string]filterSuffixes{}}
}

// isCandidate reports whether any attributes source could give file a filter.
func (s filterScanner) isCandidate(file string) bool {
	return s.checkout.globalSuffixes.match(file) || s.getSuffixes(path.Dir(file)).match(file)
}

func (s filterScanner) getSuffixes(directory string) filterSuffixes {
	suffixes, cached := s.byDirectory[directory]
	if cached {
		return suffixes
	}
	name := path.Join(directory, attributesFileName)
	suffixes = readFileSuffixes(s.checkout.getDiskPath(name))
	if staged := s.index.Find(name); staged != nil {
		suffixes = append(suffixes, s.checkout.readBlobSuffixes(staged.File)...)
	}
	if directory != "." {
		suffixes = append(suffixes, s.getSuffixes(path.Dir(directory))...)
	}
	s.byDirectory[directory] = suffixes
	return suffixes
}
