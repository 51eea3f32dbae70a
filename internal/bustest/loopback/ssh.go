package loopback

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
)

// FindSSHD returns the path of OpenSSH's server, which is often not on a user's PATH.
func FindSSHD() string {
	if path, err := exec.LookPath("sshd"); err == nil {
		return path
	}
	return "/usr/sbin/sshd"
}

// An SSH is an sshd that accepts the current user with one key.
type SSH struct {
	*Listener
	// Command is an ssh command line with two host aliases for the server: "bus", and
	// "behind-jump", which uses the server as its own jump host.
	Command string
	// Key is the path of the private key.
	Key string
}

const serverSettings = `HostKey "%[1]s/host"
AuthorizedKeysFile "%[1]s/key.pub"
AuthenticationMethods publickey
StrictModes no
UsePAM no
AcceptEnv GIT_PROTOCOL
PermitUserRC no
PermitOpen %[3]s
SetEnv "HOME=%[1]s" "PATH=%[2]s" GIT_CONFIG_NOSYSTEM=1 GORACE=atexit_sleep_ms=0
`

const clientSettings = `Host behind-jump
	ProxyJump bus
Host *
	HostName 127.0.0.1
	Port %[2]s
	User %[3]s
	IdentityFile "%[1]s/key"
	IdentitiesOnly yes
	IdentityAgent none
	HostKeyAlias loopback
	UserKnownHostsFile "%[1]s/known_hosts"
	GlobalKnownHostsFile none
`

// StartSSH stores its keys and configuration in dir. Remote commands get this process's PATH.
func StartSSH(dir string) (*SSH, error) {
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		// As root, sshd requires this directory, which normally Debian's service creates.
		_ = os.MkdirAll("/run/sshd", 0o755)
	}
	for _, key := range []string{"host", "key"} {
		if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key)).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("ssh-keygen: %w: %s", err, out)
		}
	}
	hostKey, err := os.ReadFile(filepath.Join(dir, "host.pub"))
	if err != nil {
		return nil, err
	}
	listener, err := StartInetd(FindSSHD(), "-i", "-f", filepath.Join(dir, "sshd_config"), "-E", filepath.Join(dir, "sshd.log"))
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(listener.Address)
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, "sshd_config"), fmt.Appendf(nil, serverSettings, dir, os.Getenv("PATH"), listener.Address), 0o600),
		os.WriteFile(filepath.Join(dir, "ssh_config"), fmt.Appendf(nil, clientSettings, dir, port, me.Username), 0o600),
		os.WriteFile(filepath.Join(dir, "known_hosts"), append([]byte("loopback "), hostKey...), 0o600),
	)
	if err != nil {
		listener.Close()
		return nil, err
	}
	return &SSH{Listener: listener, Command: "ssh -F '" + filepath.Join(dir, "ssh_config") + "'", Key: filepath.Join(dir, "key")}, nil
}
