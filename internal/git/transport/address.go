package transport

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"
)

// errInvalidURL does not quote the URL, which may contain a password.
var errInvalidURL = errors.New("the address is not a valid URL; in a password, write / as %2F")

// getProtocol returns the protocol of address, by its name in protocol.allow.
func getProtocol(address string) string {
	before, after, hasColon := strings.Cut(address, ":")
	switch {
	case !hasColon || strings.Contains(before, "/") || filepath.VolumeName(address) != "":
		return "file"
	case strings.ContainsAny(before, "[@"):
		return "ssh"
	case strings.HasPrefix(after, ":"):
		return before + "::"
	case !strings.HasPrefix(after, "//") || before == "git+ssh" || before == "ssh+git":
		return "ssh"
	}
	return before
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// An endpoint is an ssh or git:// address. Its host may start with "user@".
type endpoint struct{ host, port, path string }

// parseEndpoint parses scheme://host[:port]/path and the scp form host:path.
// Brackets may enclose an IPv6 address, or a host with its port.
func parseEndpoint(address string) (endpoint, error) {
	separator := ":"
	if scheme, rest, isURL := strings.Cut(address, "://"); isURL && !strings.Contains(scheme, ":") {
		address, separator = unescape(rest), "/"
	}
	var e endpoint
	head, tail := "", address
	if open, end := strings.Index(address, "["), strings.Index(address, "]"); open >= 0 && open < end && open < strings.Index(address, separator) {
		head, tail = address[:open]+address[open+1:end], address[end+1:]
	}
	tail, e.path, _ = strings.Cut(tail, separator)
	e.host, e.port = cutPort(head + tail)
	if strings.Count(head, ":") > 1 {
		e.host, e.port = head, strings.TrimPrefix(tail, ":")
	}
	if separator == "/" && e.path != "" && e.path[0] != '~' {
		e.path = "/" + e.path
	}
	switch {
	case e.host == "" || e.path == "" || !isDigits(e.port):
		return e, errors.New("the address requires a host and a path, as in host:bus.git or ssh://host:22/srv/bus.git")
	case e.host[0] == '-' || strings.Contains(e.host, "@-") || e.path[0] == '-':
		return e, errors.New("the host or path of the address starts with a dash, and would be parsed as an option")
	}
	return e, nil
}

func cutPort(authority string) (host, port string) {
	if host, port, hasColon := strings.CutLast(authority, ":"); hasColon && isDigits(port) {
		return host, port
	}
	return authority, ""
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// cutLogin removes user:password from a URL. Like curl, and unlike url.Parse, it
// accepts any character in them except a slash.
func cutLogin(address string) (rest string, login *url.Userinfo) {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	if at < 0 {
		return address, nil
	}
	address = scheme + "://" + rest[at+1:]
	if user, password, has := strings.Cut(rest[:at], ":"); has {
		return address, url.UserPassword(unescape(user), unescape(password))
	}
	return address, url.User(unescape(rest[:at]))
}

// parseURL returns the credentials separately, so that no net/http error quotes them.
func parseURL(address string) (*url.URL, *url.Userinfo, error) {
	address, login := cutLogin(address)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return nil, nil, errInvalidURL
	}
	return parsed, login, nil
}
