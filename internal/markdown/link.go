package markdown

import (
	"net/url"
	"path"
	"strings"
)

// A Link is a link or image destination in the same tree, that is, one with
// neither a scheme nor a host.
type Link struct {
	// Line is the line of the destination, and Column its byte offset in that line. A
	// reference definition is one Link, regardless of how often it is used.
	Line, Column int
	Kind         LinkKind
	// Written is the source text of the destination. Destination is Written with its
	// backslash escapes and entities decoded.
	Written, Destination string
}

// A LinkKind is the syntax of a Link. Site generators resolve each differently.
type LinkKind uint8

// The kinds of link.
const (
	MarkdownLink LinkKind = iota
	HTMLLink
	WikiLink
)

// A Target is the resolved destination of a link.
type Target struct {
	// Path is cleaned and relative to the root of the tree, which is ".".
	Path string
	// Outside is true if the path escapes the root.
	Outside bool
	// Fragment is percent-decoded.
	Fragment string
	// Plain is set by ?plain=1, which shows markdown as numbered lines.
	Plain bool
}

// Target resolves the link as a browser does, for the file at the slash path
// from. A leading slash starts at the root of the tree.
func (l Link) Target(from string) Target {
	rest, fragment, _ := strings.Cut(l.Destination, "#")
	fragment, _, _ = strings.Cut(fragment, ":~:") // what follows is for the browser, such as text to highlight
	name, query, _ := strings.Cut(rest, "?")
	target := Target{Fragment: unescape(fragment), Plain: query != "" && strings.Contains("&"+query+"&", "&plain=1&")}
	switch {
	case name == "":
		target.Path = from
	case name[0] == '/':
		target.Path = path.Clean("." + unescape(name))
	default:
		target.Path = path.Join(path.Dir(from), unescape(name))
	}
	target.Outside = target.Path == ".." || strings.HasPrefix(target.Path, "../")
	return target
}

// unescape decodes each valid percent escape, and keeps any other percent sign,
// as in "100%.md".
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	pieces := strings.Split(s, "%")
	for i, piece := range pieces[1:] {
		escape := min(2, len(piece))
		if char, err := url.PathUnescape("%" + piece[:escape]); err == nil {
			pieces[i+1] = char + piece[escape:]
		} else {
			pieces[i+1] = "%" + piece
		}
	}
	return strings.Join(pieces, "")
}

// isLocal reports whether a destination has neither a scheme nor a host.
func isLocal(destination string) bool {
	if destination == "" || strings.HasPrefix(destination, "//") {
		return false
	}
	for i, c := range []byte(destination) {
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case i > 0 && ('0' <= c && c <= '9' || c == '+' || c == '.' || c == '-'):
		default:
			return i == 0 || c != ':'
		}
	}
	return true
}
