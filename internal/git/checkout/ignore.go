package checkout

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/globrule"
	"gitnova/internal/textfile"
)

// ignoreRules are the gitignore patterns that apply to the entries of one directory.
type ignoreRules struct {
	// files is in ascending order of precedence.
	files []ignoreFile
	// isDirectoryIgnored overrides files: git cannot include an entry of an ignored directory.
	isDirectoryIgnored bool
	ignoresCase        bool
}

// An ignoreFile holds patterns that are relative to the directory whose path is prefix.
type ignoreFile struct {
	prefix string
	rules  []globrule.Rule
}

func (rules ignoreRules) match(path string, isDir bool) bool {
	if rules.isDirectoryIgnored {
		return true
	}
	for _, file := range slices.Backward(rules.files) {
		if rule := globrule.FindLastMatch(file.rules, path[len(file.prefix):], isDir); rule != nil {
			return !rule.IsNegated
		}
	}
	return false
}

// addFile returns rules plus the patterns in file, which apply below directory. An
// unreadable file adds none.
func (rules ignoreRules) addFile(file, directory string) ignoreRules {
	const maxBytes = 1 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return rules
	}
	text, _ := textfile.ReadFile(file, maxBytes)
	return rules.addText(string(text), directory)
}

func (rules ignoreRules) addText(text, directory string) ignoreRules {
	rules.files = append(slices.Clip(rules.files), ignoreFile{prefix: git.Join(directory, ""), rules: globrule.ParseGitFile(text, rules.ignoresCase)})
	return rules
}

// NewIgnoreMatcher returns a function that reports whether the ignore rules of repo
// match a path of its working tree, or one of its directories. The function reads each
// .gitignore once, and is not safe for concurrent use.
func NewIgnoreMatcher(repo *git.Repo) func(path string, isDir bool) bool {
	c := &Checkout{Writer: &gitdir.Writer{Repo: repo}}
	return newIgnoreMatcher(c.readRepositoryIgnores(), c.addDirectoryRules)
}

// NewTreeIgnoreMatcher is NewIgnoreMatcher for the .gitignore files of a tree alone.
// readText returns the text of the file at a tree path, or "" if there is none.
func NewTreeIgnoreMatcher(readText func(path string) string) func(path string, isDir bool) bool {
	return newIgnoreMatcher(ignoreRules{}, func(rules ignoreRules, directory string) ignoreRules {
		if rules = rules.enterDirectory(directory); rules.isDirectoryIgnored {
			return rules
		}
		return rules.addText(readText(git.Join(directory, ".gitignore")), directory)
	})
}

func newIgnoreMatcher(base ignoreRules, addDirectoryRules func(ignoreRules, string) ignoreRules) func(path string, isDir bool) bool {
	rulesByDirectory := map[string]ignoreRules{"": addDirectoryRules(base, "")}
	var getParentRules func(path string) ignoreRules
	getParentRules = func(path string) ignoreRules {
		directory := snapshot.Parent(path)
		if _, isCached := rulesByDirectory[directory]; !isCached {
			rulesByDirectory[directory] = addDirectoryRules(getParentRules(directory), directory)
		}
		return rulesByDirectory[directory]
	}
	return func(path string, isDir bool) bool { return getParentRules(path).match(path, isDir) }
}

func (c *Checkout) readRepositoryIgnores() ignoreRules {
	userFile := cmp.Or(config.ExpandPath(c.Repo.Config.Get("core.excludesFile")), config.UserFile("ignore"))
	rules := ignoreRules{ignoresCase: c.Repo.Config.Bool("core.ignoreCase", false)}
	return rules.addFile(userFile, "").addFile(filepath.Join(c.Repo.CommonDir, "info", "exclude"), "")
}

// enterDirectory records whether the rules of directory's parent ignore it, and so all of its content.
func (rules ignoreRules) enterDirectory(directory string) ignoreRules {
	rules.isDirectoryIgnored = directory != "" && rules.match(directory, true)
	return rules
}

// addDirectoryRules returns the rules of directory, given those of its parent.
func (c *Checkout) addDirectoryRules(rules ignoreRules, directory string) ignoreRules {
	if rules = rules.enterDirectory(directory); rules.isDirectoryIgnored {
		return rules
	}
	return rules.addFile(c.getDiskPath(git.Join(directory, ".gitignore")), directory)
}
