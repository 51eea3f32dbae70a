package transport

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/subprocess"
)

// connectSSH runs the service through the user's own ssh, so that their aliases,
// keys, agent, jump hosts and known_hosts apply.
func (r *Remote) connectSSH(ctx context.Context, service Service) (connection, error) {
	to, err := parseEndpoint(r.url)
	if err != nil {
		return nil, err
	}
	argv, variant := r.selectSSHCommand()
	putty := slices.Contains([]string{"plink", "putty", "tortoiseplink"}, variant)
	if variant == "tortoiseplink" || putty && !subprocess.IsOnTerminal() {
		argv = append(argv, "-batch")
	}
	switch {
	case to.port == "":
	case variant == "simple":
		return nil, errors.New("the address has a port, which the ssh variant \"simple\" does not support; see ssh.variant in git help config")
	case putty:
		argv = append(argv, "-P", to.port)
	default:
		argv = append(argv, "-p", to.port)
	}
	var master *sshMaster
	if variant == "ssh" {
		if master = r.findSSHMaster(ctx, append(slices.Clone(argv), to.host)); master != nil {
			argv = append(argv, master.getOptions()...)
		}
		if r.requestsVersion2(service) {
			argv = append(argv, "-o", "SendEnv=GIT_PROTOCOL")
		}
	}
	argv = append(argv, to.host, cmp.Or(r.getServiceCommand(service), service.getProgramName())+" "+quoteForRemote(to.path))
	ssh := subprocess.NewInteractive(ctx, r.repo.GetBaseDirectory(), r.getServiceEnvironment(service), argv)
	ssh.KillOnParentExit()
	return startPipe(ctx, ssh, master)
}

// selectSSHCommand selects the ssh command as git does, and returns its ssh.variant.
// The variant of an unknown program stays "auto", and gets no option except -p.
func (r *Remote) selectSSHCommand() (argv []string, variant string) {
	program := cmp.Or(os.Getenv("GIT_SSH"), "ssh")
	argv = []string{program}
	if line := strings.TrimSpace(cmp.Or(os.Getenv("GIT_SSH_COMMAND"), r.repo.Config.Get("core.sshCommand"))); line != "" {
		program = strings.Fields(line)[0]
		if quote := line[:1]; quote == `"` || quote == "'" {
			program, _, _ = strings.Cut(line[1:], quote)
		}
		// Without exec, the shell would receive the signal of KillOnParentExit instead of ssh.
		if _, err := exec.LookPath(program); err == nil && !strings.ContainsAny(line, ";&|\n") {
			line = "exec " + line
		}
		argv = subprocess.BuildShellCommand(line)
	}
	if variant = cmp.Or(os.Getenv("GIT_SSH_VARIANT"), r.repo.Config.Get("ssh.variant"), "auto"); variant != "auto" {
		return argv, variant
	}
	if name := strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe"); name == "ssh" || strings.HasSuffix(name, "plink") {
		return argv, name
	}
	return argv, "auto"
}

// quoteForRemote quotes in the one form that git-shell and the forges accept.
func quoteForRemote(word string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(word) + "'"
}

// isSSHConnectionDropped reports whether the stderr of OpenSSH shows only that the server
// closed the connection before authentication, as sshd does above MaxStartups.
func isSSHConnectionDropped(stderr string) bool {
	dropped := false
	for line := range strings.Lines(stderr) {
		switch {
		case strings.Contains(line, "exchange_identification: "), strings.HasPrefix(line, "Connection closed by "), strings.HasPrefix(line, "Connection reset by "):
			dropped = true
		case !strings.HasPrefix(line, "banner exchange: "):
			return false
		}
	}
	return dropped
}
