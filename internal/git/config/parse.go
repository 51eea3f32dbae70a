package config

import (
	"fmt"
	"strings"

	"gitnova/internal/textfile"
)

// A Setting is one key and value of a config file.
type Setting struct {
	// Key has its section and name in lower case, as git prints it.
	Key, Value string
	// Bare marks a key with no "=", which means true.
	Bare bool
	// Origin and Line are the file and line number of the setting.
	Origin string
	Line   int
}

// Parse reads text in git-config syntax. It follows no includes.
func Parse(text []byte, origin string) (Config, error) {
	p := parser{rest: string(textfile.Decode(text)), line: 1}
	var settings Config
	for section := ""; p.rest != ""; {
		line, ok := p.line, true
		switch c := p.rest[0]; {
		case isSpace(c) || c == '\n':
			p.next()
		case c == '#' || c == ';':
			p.skipComment()
		case c == '[':
			section, ok = p.parseSection()
		default:
			setting := Setting{Origin: origin, Line: line}
			ok = p.parseSetting(&setting) && section != ""
			setting.Key = section + "." + setting.Key
			settings = append(settings, setting)
		}
		if !ok {
			return nil, fmt.Errorf("%s:%d: not git-config syntax; a line is [section] or, below one, key = value", origin, line)
		}
	}
	return settings, nil
}

type parser struct {
	rest string
	line int
}

// next consumes one byte. At the end of the text it returns a newline.
func (p *parser) next() byte {
	if p.rest == "" {
		return '\n'
	}
	c := p.rest[0]
	if p.rest = p.rest[1:]; c == '\n' {
		p.line++
	}
	return c
}

func (p *parser) skipComment() {
	for c := p.next(); c != '\n'; {
		c = p.next()
	}
}

func (p *parser) consumeWhile(accepts func(byte) bool) string {
	n := 0
	for n < len(p.rest) && accepts(p.rest[n]) {
		n++
	}
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isKeyByte(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '-' }

func (p *parser) parseSection() (string, bool) {
	p.next()
	name := strings.ToLower(p.consumeWhile(func(c byte) bool { return isKeyByte(c) || c == '.' }))
	if p.consumeWhile(isSpace) == "" {
		return name, p.next() == ']' && name != ""
	}
	if p.next() != '"' {
		return "", false
	}
	subsection := []byte(name + ".")
	for c := p.next(); c != '"'; c = p.next() {
		if c == '\\' {
			c = p.next()
		}
		if c == '\n' {
			return "", false
		}
		subsection = append(subsection, c)
	}
	return string(subsection), p.next() == ']'
}

func (p *parser) parseSetting(s *Setting) bool {
	if s.Key = strings.ToLower(p.consumeWhile(isKeyByte)); s.Key == "" || !isLetter(s.Key[0]) {
		return false
	}
	p.consumeWhile(isSpace)
	switch p.next() {
	case '\n':
		s.Bare = true
		return true
	case '=':
		var ok bool
		s.Value, ok = p.parseValue()
		return ok
	}
	return false
}

func (p *parser) parseValue() (string, bool) {
	var value []byte
	quoted, trimmedLength := false, 0 // the length without trailing white space
	for {
		switch c := p.next(); {
		case c == '\n':
			return string(value[:trimmedLength]), !quoted
		case !quoted && (c == '#' || c == ';'):
			p.skipComment()
			return string(value[:trimmedLength]), true
		case !quoted && isSpace(c):
			if len(value) > 0 {
				value = append(value, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\':
			if c = p.next(); c != '\n' {
				index := strings.IndexByte(`ntb\"`, c)
				if index < 0 {
					return "", false
				}
				value = append(value, "\n\t\b\\\""[index])
			}
		default:
			value = append(value, c)
		}
		trimmedLength = len(value)
	}
}

// Quote encodes value so that Parse and git read it back unchanged.
func Quote(value string) string {
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(value)
	if strings.ContainsAny(value, "#;\r") || value != strings.TrimSpace(value) {
		return `"` + escaped + `"`
	}
	return escaped
}
