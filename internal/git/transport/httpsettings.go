package transport

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"gitnova/internal/git/config"
)

// httpSettings are the http.* settings that apply to one URL, with the URL removed from their keys.
type httpSettings struct{ config.Config }

// selectHTTPSettings selects from http.KEY and http.URL.KEY as git does: in order, each
// setting that matches address at least as well as the earlier ones of its key.
// After a redirect to another site, an extra header must name that site.
func selectHTTPSettings(all config.Config, address *url.URL, user string, isConfiguredSite bool) httpSettings {
	var selected config.Config
	best := map[string][]int{}
	for _, s := range all {
		scoped, isHTTP := strings.CutPrefix(s.Key, "http.")
		if !isHTTP {
			continue
		}
		score := []int{0}
		if dot := strings.LastIndex(scoped, "."); dot >= 0 {
			s.Key, score = "http"+scoped[dot:], scoreURLMatch(scoped[:dot], address, user)
		} else if !isConfiguredSite && s.Key == "http.extraheader" {
			continue
		}
		if score != nil && slices.Compare(score, best[s.Key]) >= 0 {
			selected, best[s.Key] = append(selected, s), score
		}
	}
	return httpSettings{selected}
}

// scoreURLMatch scores a match of pattern by the length of its host, path and user name.
// It returns nil if pattern does not match address.
func scoreURLMatch(pattern string, address *url.URL, user string) []int {
	scope, login, err := parseURL(pattern)
	if err != nil || scope.Scheme != address.Scheme || getPort(scope) != getPort(address) || login != nil && login.Username() != user {
		return nil
	}
	isSameHost := slices.EqualFunc(strings.Split(scope.Hostname(), "."), strings.Split(address.Hostname(), "."),
		func(patternLabel, label string) bool {
			return patternLabel == "*" || strings.EqualFold(patternLabel, label)
		})
	pathPrefix := strings.TrimSuffix(scope.Path, "/") + "/"
	if !isSameHost || !strings.HasPrefix(address.Path+"/", pathPrefix) {
		return nil
	}
	return []int{len(scope.Hostname()), len(pathPrefix), len(login.Username())}
}

func getPort(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

// getValue returns the environment variable, or else the setting key, or else fallback.
func (s httpSettings) getValue(variable, key, fallback string) string {
	return cmp.Or(os.Getenv(variable), s.Get(key), fallback)
}

// hasAuthorizationHeader reports whether http.extraHeader sets Authorization.
func (s httpSettings) hasAuthorizationHeader() bool {
	return slices.ContainsFunc(trimBeforeReset(s.GetAll("http.extraHeader")), func(line string) bool {
		return strings.HasPrefix(strings.ToLower(line), "authorization:")
	})
}

// addHeaders applies http.extraHeader. As in curl, it overrides the default headers.
func (s httpSettings) addHeaders(request *http.Request, secretList *secrets) error {
	extra := http.Header{}
	for _, line := range trimBeforeReset(s.GetAll("http.extraHeader")) {
		name, value, isHeader := strings.Cut(line, ":")
		if !isHeader || name == "" || strings.ContainsAny(name, " \t") || strings.ContainsAny(line, "\r\n") {
			return errors.New("invalid http.extraHeader: expected one line of the form Name: value")
		}
		value = strings.TrimSpace(value)
		extra.Add(name, value)
		// A short value is not a secret, and masking it would garble the server's messages.
		if token := value[strings.LastIndex(value, " ")+1:]; len(token) >= 8 {
			secretList.add(token)
		}
	}
	maps.Copy(request.Header, extra)
	request.Host = cmp.Or(extra.Get("Host"), request.Host)
	return nil
}
