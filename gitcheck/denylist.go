package gitcheck

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"gitnova/internal/diskpath"
	"gitnova/internal/textfile"
)

// The built-in deny lists, each sorted. The output calls them the "floor list".
var (
	floorExtensions = strings.Fields(`.awk .bash .bat .c .cc .cjs .clj .cmd .cpp .cs .cxx .ex .exe .exs .fish
		.go .h .hpp .hs .java .jl .js .jsx .kt .lua .m .mak .mjs .mk .ml .mm .php .pl .ps1 .py .r .rb .rs
		.scala .sh .swift .ts .tsx .vbs .zsh`)
	floorNames = strings.Fields(`.gitlab-ci.yml .travis.yml appveyor.yml azure-pipelines.yml cmakelists.txt
		containerfile dockerfile gnumakefile jenkinsfile justfile makefile procfile rakefile vagrantfile`)
	floorLocations = []string{".circleci/", ".github/actions/", ".github/workflows/"}
)

const floorSource = "floor list"

// A DenyList holds the extensions, file names and directories that [NoCode]
// reports. The zero value is the built-in list. Only the extensions are configurable.
type DenyList struct {
	extensions []string
	source     string
}

// DenyOnly returns the built-in list with its extensions replaced by extensions.
func DenyOnly(extensions ...string) (DenyList, error) {
	return newDenyList("--deny-ext", nil, extensions)
}

// DenyAlso returns the built-in list with extensions added.
func DenyAlso(extensions ...string) (DenyList, error) {
	return newDenyList(floorSource+" + --deny-ext-add", floorExtensions, extensions)
}

// ReadExtensions parses a list for [DenyOnly] or [DenyAlso]. The list is either
// comma-separated extensions, or "@" and the path of a file that has such a list
// on each line and may have # comments.
func ReadExtensions(list string) ([]string, error) {
	file, isFile := strings.CutPrefix(list, "@")
	if !isFile {
		return strings.Split(list, ","), nil
	}
	const maxListBytes = 1 << 20
	text, err := textfile.ReadFile(file, maxListBytes)
	if err != nil {
		return nil, err
	}
	var extensions []string
	for line := range strings.Lines(string(text)) {
		entries, _, _ := strings.Cut(line, "#")
		extensions = append(extensions, strings.Split(entries, ",")...)
	}
	return extensions, nil
}

func newDenyList(source string, floor, entries []string) (DenyList, error) {
	extensions := slices.Clone(floor)
	for _, entry := range entries {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		bare := strings.ToLower(strings.TrimPrefix(entry, "."))
		if bare == "" || strings.ContainsFunc(bare, func(r rune) bool {
			return strings.ContainsRune(`./\*?[]`, r) || unicode.IsSpace(r) || !unicode.IsPrint(r)
		}) {
			return DenyList{}, fmt.Errorf("invalid extension %q: expected a single extension, such as .py", entry)
		}
		extensions = append(extensions, "."+bare)
	}
	if len(extensions) == len(floor) {
		return DenyList{}, errors.New("the list of extensions is empty")
	}
	slices.Sort(extensions)
	return DenyList{extensions: slices.Compact(extensions), source: source}, nil
}

func (d DenyList) resolveDefault() DenyList {
	if d.source == "" {
		return DenyList{extensions: floorExtensions, source: floorSource}
	}
	return d
}

// Source returns the origin of the extensions, such as "floor list".
func (d DenyList) Source() string { return d.resolveDefault().source }

// Extensions lists the denied extensions, sorted, each with its dot.
func (d DenyList) Extensions() []string { return slices.Clone(d.resolveDefault().extensions) }

// Names lists the file names that are denied at any depth, in lower case.
func (DenyList) Names() []string { return slices.Clone(floorNames) }

// Locations lists the directories that are denied at the root.
func (DenyList) Locations() []string { return slices.Clone(floorLocations) }

// matchPath returns one reason for each list that matches the path file.
func (d DenyList) matchPath(file string) (reasons []string) {
	file = strings.ToLower(file)
	name := strings.TrimSpace(path.Base(file))
	if slices.Contains(floorNames, name) {
		reasons = append(reasons, "build machinery by name "+name+" (floor name list)")
	}
	for _, location := range floorLocations {
		if diskpath.ContainsSlashPath(location[:len(location)-1], file) {
			reasons = append(reasons, "machinery by location "+location+" (floor name list)")
		}
	}
	d = d.resolveDefault()
	if _, denied := slices.BinarySearch(d.extensions, path.Ext(name)); denied {
		reasons = append(reasons, "code extension "+path.Ext(name)+" ("+d.source+")")
	}
	return reasons
}
