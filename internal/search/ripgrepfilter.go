package search

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/globrule"
	"gitnova/internal/textfile"
)

// fileTypes maps the supported values of --type to a glob for the base name.
var fileTypes = map[string]string{
	"c": "*.{c,h,H,c.in,h.in,H.in,cats}", "cpp": "*.{C,h,H,cc,hh,cpp,hpp,cxx,hxx,inl}{,.in}", "cs": "*.cs", "csharp": "*.cs",
	"css": "*.{css,scss}", "csv": "*.csv", "dart": "*.dart", "docker": "*Dockerfile*", "elixir": "*.{ex,eex,exs,heex,leex,livemd}",
	"go": "*.go", "graphql": "*.{graphql,graphqls}", "haskell": "*.{hs,lhs,cpphs,c2hs,hsc}", "html": "*.{htm,html,ejs}",
	"java": "*.{java,jsp,jspx,properties}", "js": "*.{js,jsx,vue,cjs,mjs}", "json": "{*.json,composer.lock,*.sarif}",
	"kotlin": "*.{kt,kts}", "lua": "*.lua", "markdown": markdownGlob, "md": markdownGlob,
	"php": "*.{php,php3,php4,php5,php7,php8,pht,phtml}", "protobuf": "*.proto", "py": "*.{py,pyi}", "python": "*.{py,pyi}",
	"ruby": "{config.ru,Gemfile,.irbrc,Rakefile,*.gemspec,*.rb,*.rbw,*.rake}", "rust": "*.rs", "scala": "*.{scala,sbt}",
	"sql": "*.{sql,psql}", "swift": "*.swift", "toml": "{*.toml,Cargo.lock}", "ts": typeScriptGlob, "typescript": typeScriptGlob,
	"txt": "*.txt", "yaml": "*.{yaml,yml}", "zig": "*.zig",
}

const (
	markdownGlob   = "*.{markdown,md,mdown,mdwn,mkd,mkdn,mdx}"
	typeScriptGlob = "*.{ts,tsx,cts,mts}"
)

// A ripgrepFilter applies globs, ignore files, types and the hidden-file rule, in
// that order of precedence. It reads no ignore file outside the snapshot.
type ripgrepFilter struct {
	selection
	searcher     *Searcher
	globs, types []globrule.Rule
	ignoreRules  map[string][]globrule.Rule
}

func (s *Searcher) newRipgrepFilter(selected selection) (*ripgrepFilter, error) {
	filter := &ripgrepFilter{selection: selected, searcher: s, ignoreRules: map[string][]globrule.Rule{}}
	var caseInsensitiveGlobs []globrule.Rule
	for _, f := range selected.filters {
		rule := globrule.Parse(f.value)
		globErr := globrule.Validate(rule.Glob)
		switch isType := strings.HasPrefix(f.name, "type"); {
		case isType && fileTypes[f.value] == "":
			return nil, fmt.Errorf("%w; use -g", newUnsupportedError("the file type "+f.value))
		case isType:
			filter.types = append(filter.types, globrule.Rule{Glob: fileTypes[f.value], IsNegated: f.name == "type-not"})
		case globErr != nil:
			return nil, fmt.Errorf("--%s: %w", f.name, globErr)
		case f.name == "iglob":
			rule.IgnoresCase = true
			caseInsensitiveGlobs = append(caseInsensitiveGlobs, rule)
		default:
			filter.globs = append(filter.globs, rule)
		}
	}
	filter.globs = append(filter.globs, caseInsensitiveGlobs...)
	return filter, nil
}

func hasPositiveRule(rules []globrule.Rule) bool {
	return slices.ContainsFunc(rules, func(rule globrule.Rule) bool { return !rule.IsNegated })
}

func (f *ripgrepFilter) accepts(e snapshot.Entry, name string, isOperand bool) (bool, error) {
	isDirectory := e.Mode == git.Dir
	if isOperand {
		return true, nil
	}
	if f.maxFileSize > 0 && !isDirectory {
		if size, err := f.searcher.files.Size(e); err != nil || size > int64(f.maxFileSize) {
			return false, err
		}
	}
	if rule := globrule.FindLastMatch(f.globs, path.Clean(name), isDirectory); rule != nil {
		return !rule.IsNegated, nil
	} else if !isDirectory && hasPositiveRule(f.globs) {
		return false, nil
	}
	ignoreRule, err := f.findIgnoreRule(e)
	if err != nil || ignoreRule != nil && !ignoreRule.IsNegated {
		return false, err
	}
	if !isDirectory {
		if rule := globrule.FindLastMatch(f.types, name, false); rule != nil || hasPositiveRule(f.types) {
			return rule != nil && !rule.IsNegated, nil
		}
	}
	return ignoreRule != nil || f.includesHidden || !strings.HasPrefix(e.Name(), "."), nil
}

// findIgnoreRule returns the rule of an ignore file that decides e, or nil.
func (f *ripgrepFilter) findIgnoreRule(e snapshot.Entry) (*globrule.Rule, error) {
	for _, fileName := range []string{".rgignore", ".ignore", ".gitignore"} {
		if f.skipsIgnoreFiles || f.skipsGitignore && fileName == ".gitignore" {
			break
		}
		for directory := e.Path; directory != ""; {
			directory = snapshot.Parent(directory)
			rules, err := f.readIgnoreFile(git.Join(directory, fileName))
			if rule := globrule.FindLastMatch(rules, strings.TrimPrefix(e.Path[len(directory):], "/"), e.Mode == git.Dir); rule != nil || err != nil {
				return rule, err
			}
		}
	}
	return nil, nil
}

func (f *ripgrepFilter) readIgnoreFile(filePath string) ([]globrule.Rule, error) {
	rules, isCached := f.ignoreRules[filePath]
	if isCached {
		return rules, nil
	}
	var data []byte
	e, err := f.searcher.files.Lookup(filePath)
	if err == nil && e.Mode.IsFile() {
		data, err = f.searcher.readFile(e)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	rules = globrule.ParseFile(string(textfile.Decode(data)))
	for _, rule := range rules {
		if err := globrule.CheckExpansionCount(rule.Glob); err != nil {
			return nil, fmt.Errorf("%s: %w", filePath, err)
		}
	}
	f.ignoreRules[filePath] = rules
	return rules, err
}
