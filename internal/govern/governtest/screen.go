package governtest

import (
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

// A ScreenFixture is an operator screen and a proxy whose policy requires approval for every call.
type ScreenFixture struct {
	Dir, ProxyURL, Origin, Token string
	Upstream                     *Upstream
	Proxy                        *Service
}

// PublishCommand publishes the anchor of a ScreenFixture.
const PublishCommand = "anchor publish --anchor anchor --repo anchors.git --cache cache --status-file status"

// NewScreenFixture starts both processes and leaves one pending request.
func NewScreenFixture(t *testing.T) *ScreenFixture {
	s := &ScreenFixture{Dir: NewWorkspace(t), Upstream: NewUpstream(t)}
	s.Proxy, s.ProxyURL = StartProxy(t, s.Dir, s.Upstream, "--policy careful.json --approvals approvals --model llama3.2"+SignedLogFlags)
	scripttest.MustExec(t, s.Dir, "git", "init", "-q", "--bare", "anchors.git")
	link := StartService(t, NewCommand(s.Dir, "screen --port 0 --approvals approvals --log log --anchor anchor --trusted-keys key.pub "+
		"--anchor-status status --anchor-repo anchors.git --nova-url "+s.ProxyURL)).WaitForLine(`^Operator screen: (\S+)$`)
	s.Origin, s.Token, _ = strings.Cut(link, "/#token=")
	AssertChat(t, 403, "KERNEL_AWAITING_APPROVAL", s.ProxyURL, "Name a fruit.")
	return s
}
