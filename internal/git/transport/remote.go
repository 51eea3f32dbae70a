// Package transport speaks git's pack protocol, versions 0 and 2, to a remote's own
// git-upload-pack and git-receive-pack, so that its hooks and ref locks run.
// It reaches them as git would: by path, ssh, http, https or git://.
package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/subprocess"
)

// A Service is one of the two server programs.
type Service string

// The two services.
const (
	UploadPack  Service = "upload-pack"
	ReceivePack Service = "receive-pack"
)

func (s Service) getProgramName() string { return "git-" + string(s) }

// A connection is one run of a service. Each transport implements it.
type connection interface {
	// readAdvertisement returns the ref advertisement.
	readAdvertisement() (io.Reader, error)
	// sendRequest sends a request and returns the response. Only version 2 allows a
	// request that is not the last.
	sendRequest(request []byte, isLast bool) (io.Reader, error)
	// close ends the run, and returns the remote's output outside the protocol.
	close() (transcript string)
}

// A Remote is one address of another repository.
type Remote struct {
	repo *git.Repo
	// name is the key of the remote.* settings. displayName is used in messages.
	name, displayName string
	url               string
	timeout           time.Duration
}

// URLRemotePrefix starts the generated name of a remote that the user gave as a URL.
const URLRemotePrefix = "nova-url-"

// DescribeRemote returns how messages refer to a remote's name or URL: as the user gave it, without credentials.
func DescribeRemote(repo *git.Repo, name string) string {
	if url := repo.Config.Get("remote." + name + ".url"); url != "" && strings.HasPrefix(name, URLRemotePrefix) {
		return Redact(url)
	}
	return Redact(name)
}

// FindRemote returns the address that git would fetch from, or push to, for a remote's
// name or URL. Each connection to it may last for timeout.
//
// Among several push addresses it returns the fetch address, or else the first.
// That address orders concurrent pushes; ListMirrors returns the others.
func FindRemote(repo *git.Repo, name string, push bool, timeout time.Duration) (*Remote, error) {
	r := &Remote{repo: repo, name: name, displayName: DescribeRemote(repo, name), timeout: timeout}
	if len(r.getSettings("url")) == 0 && !strings.ContainsAny(name, `/\:`) {
		return nil, fmt.Errorf("this repository has no remote named %s; add it with git remote add", name)
	}
	r.url = r.rewriteURL(r.getFetchURLs()[0])
	if targets := r.getPushURLs(); push && !slices.Contains(targets, r.url) {
		r.url = targets[0]
	}
	return r, nil
}

// String names the remote without any credential.
func (r *Remote) String() string { return r.displayName }

// URL returns the address, including any credentials.
func (r *Remote) URL() string { return r.url }

// ListMirrors returns the other addresses that git push would write to.
func (r *Remote) ListMirrors() []*Remote {
	var mirrors []*Remote
	for _, address := range r.getPushURLs() {
		if address != r.url {
			mirror := *r
			mirror.url, mirror.displayName = address, Redact(address)
			mirrors = append(mirrors, &mirror)
		}
	}
	return mirrors
}

// getSettings returns the values of remote.NAME.KEY after the last empty one.
func (r *Remote) getSettings(key string) []string {
	return trimBeforeReset(r.repo.Config.GetAll("remote." + r.name + "." + key))
}

func trimBeforeReset(values []string) []string {
	for i, value := range slices.Backward(values) {
		if value == "" {
			return values[i+1:]
		}
	}
	return values
}

func (r *Remote) getFetchURLs() []string {
	if urls := r.getSettings("url"); len(urls) > 0 {
		return urls
	}
	return []string{r.name}
}

// getPushURLs follows git: the pushurls, or else the urls that pushInsteadOf
// rewrites, or else all the urls.
func (r *Remote) getPushURLs() []string {
	var explicit, aliased, plain []string
	for _, address := range r.getSettings("pushurl") {
		explicit = append(explicit, r.rewriteURL(address))
	}
	for _, address := range r.getFetchURLs() {
		if alias, matched := applyLongestRewrite(r.repo.Config, address, "pushinsteadof"); matched {
			aliased = append(aliased, alias)
		}
		plain = append(plain, r.rewriteURL(address))
	}
	switch {
	case explicit != nil:
		return explicit
	case aliased != nil:
		return aliased
	}
	return plain
}

func (r *Remote) rewriteURL(address string) string {
	rewritten, _ := applyLongestRewrite(r.repo.Config, address, "insteadof")
	return rewritten
}

// applyLongestRewrite applies the longest matching url.BASE.RULE, if there is one.
func applyLongestRewrite(settings config.Config, address, rule string) (rewritten string, matched bool) {
	rewritten, longest := address, -1
	for _, s := range settings {
		base, isURL := strings.CutPrefix(s.Key, "url.")
		base, isRule := strings.CutSuffix(base, "."+rule)
		if rest, matches := strings.CutPrefix(address, s.Value); isURL && isRule && matches && len(s.Value) > longest {
			rewritten, longest = base+rest, len(s.Value)
		}
	}
	return rewritten, longest >= 0
}

// LocalPath returns the directory of a remote on this machine, or "".
func (r *Remote) LocalPath() string {
	if getProtocol(r.url) != "file" {
		return ""
	}
	if rest, isURL := strings.CutPrefix(r.url, "file://"); isURL {
		_, path, _ := strings.Cut(unescape(rest), "/")
		if filepath.VolumeName(path) == "" {
			path = "/" + path
		}
		return filepath.FromSlash(path)
	}
	if path := config.ExpandPath(r.url); filepath.IsAbs(path) {
		return path
	}
	return r.repo.GetBaseDirectory() + string(os.PathSeparator) + r.url
}

func (r *Remote) connect(ctx context.Context, service Service, secretList *secrets) (connection, error) {
	protocol := getProtocol(r.url)
	if !r.isProtocolAllowed(protocol) {
		return nil, fmt.Errorf("protocol.allow or GIT_ALLOW_PROTOCOL forbids the %s transport", protocol)
	}
	switch protocol {
	case "file":
		return r.connectLocally(ctx, service)
	case "ssh":
		return r.connectSSH(ctx, service)
	case "http", "https":
		return r.connectHTTP(ctx, service, secretList)
	case "git":
		return r.connectDaemon(ctx, service)
	}
	return nil, errors.New("the address requires a remote helper; use a path, or an ssh, https, http or git URL")
}

func (r *Remote) isProtocolAllowed(protocol string) bool {
	if list, set := os.LookupEnv("GIT_ALLOW_PROTOCOL"); set {
		return slices.Contains(strings.Split(list, ":"), protocol)
	}
	policy := strings.ToLower(cmp.Or(r.repo.Config.Get("protocol."+protocol+".allow"), r.repo.Config.Get("protocol.allow")))
	return policy != "never" && (policy != "user" || os.Getenv("GIT_PROTOCOL_FROM_USER") != "0")
}

func (r *Remote) connectLocally(ctx context.Context, service Service) (connection, error) {
	argv := []string{"git", string(service)}
	// The gc check is a separate process that costs a tenth of a push, and gc is due
	// only once in thousands of pushes, so it runs for one push in sixteen.
	if service == ReceivePack && rand.N(16) > 0 {
		argv = []string{"git", "-c", "receive.autogc=false", string(service)}
	}
	if program := r.getServiceCommand(service); program != "" {
		argv = subprocess.BuildShellCommand(program)
	}
	return startPipe(ctx, subprocess.NewDetached(ctx, r.repo.WorkTree, r.getServiceEnvironment(service), append(argv, r.LocalPath())), nil)
}

// getServiceEnvironment returns the environment of a local service or of ssh.
func (r *Remote) getServiceEnvironment(service Service) []string {
	if r.requestsVersion2(service) {
		return append(git.ForeignEnvironment(), "GIT_PROTOCOL="+version2Parameter)
	}
	return git.ForeignEnvironment()
}

// getServiceCommand returns the configured command for service, or "".
func (r *Remote) getServiceCommand(service Service) string {
	return r.repo.Config.Get("remote." + r.name + "." + strings.ReplaceAll(string(service), "-", ""))
}
