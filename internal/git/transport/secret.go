package transport

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

const mask = "***"

// Redact returns a remote's name or address without its user, password or
// query, any of which can be a token.
func Redact(address string) string {
	if getProtocol(address) == "file" {
		return address
	}
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return address[strings.LastIndex(address, "@")+1:]
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	return scheme[strings.LastIndex(scheme, "@")+1:] + "://" + rest
}

// secrets are the strings to mask in the output of a server, ssh or a credential helper.
type secrets []string

func (s *secrets) add(texts ...string) {
	for _, text := range texts {
		if text != "" {
			*s = append(*s, text)
		}
	}
}

func (s *secrets) addLogin(login *url.Userinfo) {
	if login == nil {
		return
	}
	// Some hosts accept a token as the user name, so a long name is treated as one.
	const maxUsernameLength = 19
	if len(login.Username()) > maxUsernameLength {
		s.add(login.Username(), url.User(login.Username()).String())
	}
	password, _ := login.Password()
	s.add(password, strings.TrimPrefix(url.UserPassword("", password).String(), ":"), encodeBasicAuth(login))
}

func encodeBasicAuth(login *url.Userinfo) string {
	password, _ := login.Password()
	return base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password))
}

// redact masks the secrets in text, and removes the credentials of every URL in it.
func (s secrets) redact(text string) string {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, secret, mask)
	}
	parts := strings.Split(strings.NewReplacer(pairs...).Replace(text), "://")
	for i := 1; i < len(parts); i++ {
		authority := parts[i][:strings.IndexAny(parts[i]+"/", "/ \n")]
		parts[i] = parts[i][strings.LastIndex(authority, "@")+1:]
	}
	return strings.Join(parts, "://")
}

// A redactedError is an error whose message was redacted.
type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }
