package transport

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/bgentry/go-netrc/netrc"

	"gitnova/internal/git/config"
	"gitnova/internal/git/subprocess"
)

// acceptedLogins caches the credentials that a server accepted, by repository and
// address, so that a process that retries or polls prompts only once.
var acceptedLogins sync.Map

// A credential is the authentication state for one address.
type credential struct {
	connection *httpConnection
	// address includes the user name from the URL, if any, but never the password.
	address url.URL
	current *url.Userinfo
	// helperOutput is the output of git credential fill, until the server accepts or rejects it.
	helperOutput []byte
	// usernameOnly is a user name without a password, which some hosts treat as a
	// token. As in curl, it is sent only after the server requests authentication.
	usernameOnly *url.Userinfo
	// isFinal reports that there are no credentials to try after current.
	isFinal bool
}

// newCredential starts with the first source that needs no prompt: the password in
// the URL, acceptedLogins, or ~/.netrc.
func (w *httpConnection) newCredential(address *url.URL, urlLogin *url.Userinfo) *credential {
	c := &credential{connection: w, address: url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}}
	if urlLogin.Username() != "" {
		c.address.User = url.User(urlLogin.Username())
	}
	w.secrets.addLogin(urlLogin)
	if _, c.isFinal = urlLogin.Password(); c.isFinal {
		c.current = urlLogin
	} else if cached, ok := acceptedLogins.Load(c.getCacheKey()); ok {
		c.current = cached.(*url.Userinfo)
	} else if c.current = readNetrcLogin(address.Hostname(), urlLogin.Username()); c.current == nil {
		c.usernameOnly = urlLogin
	}
	w.secrets.addLogin(c.current)
	return c
}

func (c *credential) getCacheKey() string {
	return c.connection.remote.repo.GitDir + "\x00" + c.address.String()
}

// readNetrcLogin ignores the default entry, which would be sent to any redirect target.
func readNetrcLogin(host, user string) *url.Userinfo {
	machine, err := netrc.FindMachine(config.ExpandPath("~/.netrc"), host)
	if err != nil || machine == nil || machine.IsDefault() || user != "" && user != machine.Login {
		return nil
	}
	return url.UserPassword(machine.Login, machine.Password)
}

// offersBasic reports whether a WWW-Authenticate header lists the Basic scheme.
func offersBasic(header string) bool {
	return slices.ContainsFunc(strings.Split(header, ","), func(part string) bool {
		scheme, _, _ := strings.Cut(strings.TrimSpace(part), " ")
		return strings.EqualFold(scheme, "Basic")
	})
}

// tryNext selects the next credentials after a 401 response. A server without Basic
// authentication gets none: it would receive the password and reject it, and the
// credential helpers would then erase a password that works with git.
func (c *credential) tryNext(challenges []string) error {
	acceptedLogins.Delete(c.getCacheKey())
	switch {
	case len(challenges) > 0 && !slices.ContainsFunc(challenges, offersBasic):
		scheme, _, _ := strings.Cut(challenges[0], " ")
		return fmt.Errorf("%w: %s requires %.40s authentication, and only Basic or an http.extraHeader is supported", ErrDenied, c.address.Host, scheme)
	case c.isFinal:
		c.reportToHelpers("reject")
		return fmt.Errorf("%w: %s did not accept the user name and password", ErrDenied, c.address.Host)
	case c.usernameOnly != nil:
		c.current, c.usernameOnly = c.usernameOnly, nil
		return nil
	}
	return c.fillFromHelper(challenges)
}

// fillFromHelper gets the final credentials from git credential fill.
func (c *credential) fillFromHelper(challenges []string) error {
	var request bytes.Buffer
	for _, challenge := range challenges {
		fmt.Fprintf(&request, "wwwauth[]=%s\n", challenge)
	}
	output, err := c.runGitCredential("fill", request.Bytes())
	if err != nil {
		return fmt.Errorf("%w: %s requires a password, and git credential has none; see git help credentials", ErrDenied, c.address.Host)
	}
	fields := map[string]string{}
	for line := range strings.Lines(string(output)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		fields[name] = value
	}
	c.current, c.helperOutput, c.isFinal = url.UserPassword(fields["username"], fields["password"]), output, true
	c.connection.secrets.addLogin(c.current)
	return nil
}

// approve tells the credential helpers to store credentials that the server accepted.
func (c *credential) approve() {
	if c.helperOutput != nil {
		acceptedLogins.Store(c.getCacheKey(), c.current)
		c.reportToHelpers("approve")
	}
}

func (c *credential) reportToHelpers(action string) {
	if c.helperOutput != nil {
		_, _ = c.runGitCredential(action, c.helperOutput) // git also ignores a helper's failure here
		c.helperOutput = nil
	}
}

func (c *credential) runGitCredential(action string, attributes []byte) ([]byte, error) {
	w, repo := c.connection, c.connection.remote.repo
	// The environment is kept, because git credential needs the settings of git -c.
	// A nested repository uses the helpers in its project's config.
	gitDir := cmp.Or(repo.Project, &repo.Location).GitDir
	helper := subprocess.NewInteractive(w.ctx, repo.GetBaseDirectory(), os.Environ(), []string{"git", "--git-dir", gitDir, "credential", action})
	var output bytes.Buffer
	helper.Stdin = strings.NewReader("url=" + c.address.String() + "\n" + string(attributes))
	helper.Stdout, helper.Stderr = &output, &w.messages
	err := helper.Run()
	if helper.Process == nil {
		fmt.Fprintln(&w.messages, err) // the process did not start, so it wrote no message
	}
	return output.Bytes(), err
}
