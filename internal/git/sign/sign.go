// Package sign signs a commit as git would: through the user's own signing
// program, with the arguments that git gives it.
package sign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/shlex"

	"gitnova/internal/git/config"
	"gitnova/internal/git/subprocess"
)

// A Signer holds a repository's config and the working directory of the signing program.
type Signer struct {
	Config config.Config
	Dir    string
}

// SignCommit returns the signature of payload, or "" unless commit.gpgsign is
// true. committer, as "Name <email>", selects the OpenPGP or X.509 key if
// user.signingkey is unset.
func (s Signer) SignCommit(ctx context.Context, payload []byte, committer string) (string, error) {
	setting, _ := s.Config.Lookup("commit.gpgsign")
	if enabled, err := setting.Bool(); err != nil || !enabled {
		return "", err
	}
	key := s.Config.Get("user.signingkey")
	var signature []byte
	var err error
	switch format := cmp.Or(s.Config.Get("gpg.format"), "openpgp"); format {
	case "openpgp":
		signature, err = s.signWithGnuPG(ctx, s.getProgram("gpg", "gpg.program", "gpg.openpgp.program"), cmp.Or(key, committer), payload)
	case "x509":
		signature, err = s.signWithGnuPG(ctx, s.getProgram("gpgsm", "gpg.x509.program"), cmp.Or(key, committer), payload)
	case "ssh":
		signature, err = s.signWithSSH(ctx, s.getProgram("ssh-keygen", "gpg.ssh.program"), key, payload)
	default:
		err = fmt.Errorf("gpg.format is %q, and must be openpgp, x509 or ssh", format)
	}
	if err == nil && len(bytes.TrimSpace(signature)) == 0 {
		err = errors.New("the signing program gave no signature")
	}
	if err != nil {
		return "", fmt.Errorf("commit.gpgsign is set, and the commit could not be signed: %w", err)
	}
	return strings.ReplaceAll(string(signature), "\r", ""), nil
}

// getProgram returns the last value of any of keys, or fallback.
func (s Signer) getProgram(fallback string, keys ...string) string {
	for _, setting := range slices.Backward(s.Config) {
		if slices.Contains(keys, setting.Key) {
			return config.ExpandPath(setting.Value)
		}
	}
	return fallback
}

func (s Signer) signWithGnuPG(ctx context.Context, program, key string, payload []byte) ([]byte, error) {
	signature, status, err := s.runProgram(ctx, payload, program, "--status-fd=2", "-bsau", key)
	if err == nil && !strings.Contains("\n"+status, "\n[GNUPG:] SIG_CREATED ") {
		err = fmt.Errorf("%s did not report a signature: %s", program, status)
	}
	return signature, err
}

// signWithSSH passes files instead of streams, because replacements for
// ssh-keygen support only the invocation that git uses.
func (s Signer) signWithSSH(ctx context.Context, program, key string, payload []byte) (signature []byte, err error) {
	if key == "" {
		if key, err = s.getDefaultSSHKey(ctx); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "nova-sign-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	args, file := []string{"-Y", "sign", "-n", "git", "-f", config.ExpandPath(key)}, filepath.Join(dir, "commit")
	if public, isLiteral := parseLiteralKey(key); isLiteral {
		keyFile := filepath.Join(dir, "key")
		args, err = append(args[:len(args)-1], keyFile, "-U"), os.WriteFile(keyFile, []byte(public), 0o600)
	}
	if err := errors.Join(err, os.WriteFile(file, payload, 0o600)); err != nil {
		return nil, err
	}
	if _, _, err := s.runProgram(ctx, nil, program, append(args, file)...); err != nil {
		return nil, err
	}
	return os.ReadFile(file + ".sig")
}

// parseLiteralKey recognizes an inline public key, whose private key is in an agent.
func parseLiteralKey(key string) (public string, isLiteral bool) {
	public, isLiteral = strings.CutPrefix(key, "key::")
	return public, isLiteral || strings.HasPrefix(key, "ssh-")
}

func (s Signer) getDefaultSSHKey(ctx context.Context) (string, error) {
	command, err := shlex.Split(s.Config.Get("gpg.ssh.defaultKeyCommand"))
	if err != nil {
		return "", fmt.Errorf("gpg.ssh.defaultKeyCommand: %w", err)
	} else if len(command) == 0 {
		return "", errors.New("neither user.signingkey nor gpg.ssh.defaultKeyCommand names a key")
	}
	keys, _, err := s.runProgram(ctx, nil, command[0], command[1:]...)
	key, _, _ := strings.Cut(string(keys), "\n")
	if _, isLiteral := parseLiteralKey(key); err == nil && !isLiteral {
		err = errors.New("gpg.ssh.defaultKeyCommand printed no key")
	}
	return key, err
}

func (s Signer) runProgram(ctx context.Context, input []byte, program string, args ...string) (output []byte, diagnostics string, err error) {
	var stdout, stderr bytes.Buffer
	cmd := subprocess.NewInteractive(ctx, s.Dir, os.Environ(), append([]string{program}, args...))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &stdout, &stderr
	err = cmd.Run()
	if diagnostics = strings.TrimSpace(stderr.String()); err != nil {
		if !subprocess.IsOnTerminal() && (strings.Contains(diagnostics, "passphrase") || strings.Contains(diagnostics, "PINENTRY_LAUNCHED")) {
			diagnostics += "; there is no terminal for a passphrase prompt, so the key must be unlocked in its agent"
		}
		err = fmt.Errorf("%s: %w: %s", program, err, diagnostics)
	}
	return stdout.Bytes(), diagnostics, err
}
