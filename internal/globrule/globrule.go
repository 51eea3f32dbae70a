// Package globrule matches paths against rules in the syntax of gitignore, with the
// addition of brace alternatives.
package globrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Rule is one pattern.
type Rule struct {
	Glob                   string
	IsNegated, IgnoresCase bool

	isAnchored, isDirectoryOnly bool
}

// Parse returns the rule of one pattern.
func Parse(text string) Rule { return parse(text, func(glob string) string { return glob }) }

func parse(text string, translate func(glob string) string) (rule Rule) {
	text, rule.IsNegated = strings.CutPrefix(text, "!")
	text, rule.isDirectoryOnly = strings.CutSuffix(text, "/")
	rule.isAnchored, rule.Glob = strings.Contains(text, "/"), translate(strings.TrimPrefix(text, "/"))
	if strings.HasSuffix(rule.Glob, "/**") {
		rule.Glob += "/*" // the directory itself does not match
	}
	return rule
}

// ParseFile returns the rules in the decoded text of an ignore file.
func ParseFile(text string) []Rule { return parseLines(text, " \t", Parse) }

func parseLines(text, trailingSpace string, parseRule func(pattern string) Rule) (rules []Rule) {
	for line := range strings.SplitSeq(text, "\n") {
		pattern := strings.TrimRight(line, trailingSpace)
		if backslashCount := len(pattern) - len(strings.TrimRight(pattern, `\`)); backslashCount%2 == 1 && pattern != line {
			pattern = line[:len(pattern)+1] // an escaped space is kept
		}
		if pattern != "" && pattern[0] != '#' {
			rules = append(rules, parseRule(pattern))
		}
	}
	return rules
}

// FindLastMatch returns the last of rules that matches the relative path name, or nil.
func FindLastMatch(rules []Rule, name string, isDirectory bool) *Rule {
	baseName := path.Base(name)
	for i, rule := range slices.Backward(rules) {
		glob, subject := rule.Glob, name
		if !rule.isAnchored {
			subject = baseName
		}
		if rule.IgnoresCase {
			glob, subject = strings.ToLower(glob), strings.ToLower(subject)
		}
		if (isDirectory || !rule.isDirectoryOnly) && doublestar.MatchUnvalidated(glob, subject) {
			return &rules[i]
		}
	}
	return nil
}
