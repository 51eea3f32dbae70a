package selftalk

import (
	"fmt"
	"strings"
)

// patternsByName maps the name of each vocabulary section to its pattern.
type patternsByName map[string]*pattern

// parseSections parses the notation that vocabulary/shapes.txt documents.
func parseSections(text string) (patternsByName, error) {
	all := patternsByName{"comma": {}}
	all["comma"].addWord(",").complete = true
	var name string
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			if name = strings.Trim(line, "[]"); all[name] != nil {
				return nil, fmt.Errorf("%s is defined twice", line)
			}
			all[name] = &pattern{}
		case all[name] == nil:
			return nil, fmt.Errorf("%q precedes the first section header", line)
		default:
			if err := all.addPhrases(all[name], all[name], line, ","); err != nil {
				return nil, fmt.Errorf("[%s]: %w", name, err)
			}
		}
	}
	return all, nil
}

// addPhrases splits phrases at separator and adds each to p, which is either
// section or an a/b/c alternation inside it.
func (all patternsByName) addPhrases(section, p *pattern, phrases, separator string) (err error) {
	for phrase := range strings.SplitSeq(phrases, separator) {
		end := p
		for part := range strings.FieldsSeq(phrase) {
			if end, err = all.extend(section, end, part); err != nil {
				return err
			}
		}
		if end == p {
			return fmt.Errorf("%q has an empty phrase", phrases)
		}
		end.complete = true
	}
	return nil
}

// extend returns the child of p for part, creating it if necessary.
func (all patternsByName) extend(section, p *pattern, part string) (*pattern, error) {
	if !strings.ContainsAny(part, "!?*/<_") {
		return p.addWord(part), nil
	}
	for _, t := range p.matchers {
		if t.source == part {
			return &t.next, nil
		}
	}
	t := &matcher{source: part}
	p.matchers = append(p.matchers, t)
	part, t.negated = strings.CutPrefix(part, "!")
	part, t.optional = strings.CutSuffix(part, "?")
	part, t.repeated = strings.CutSuffix(part, "*")
	switch {
	case strings.Contains(part, "/") || !strings.ContainsAny(part, "!?*<_"):
		t.choice = &pattern{}
		return &t.next, all.addPhrases(section, t.choice, part, "/")
	case strings.Contains(part, "_"):
		t.prefix, t.suffix, _ = strings.Cut(part, "_")
	default:
		if t.choice = all[strings.Trim(part, "<>")]; t.choice == nil || t.choice == section {
			return nil, fmt.Errorf("%s is not the name of an earlier section", part)
		}
	}
	return &t.next, nil
}
