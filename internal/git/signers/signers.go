// Package signers reads git's allowed signers file, whose format is in
// ssh-keygen(1), and checks SSH signatures on commits against it in-process.
package signers

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// namespace rejects signatures that were made for a purpose other than git.
const namespace = "git"

// ErrUnsigned means that a commit has no signature.
var ErrUnsigned = errors.New("it is not signed")

// A List is the valid lines of an allowed signers file.
type List []signer

type signer struct {
	principals, namespaces string
	key                    ssh.PublicKey
	// authority marks a certificate authority's key, which cannot sign commits itself.
	authority     bool
	after, before time.Time
}

// A LineError describes an invalid line, which authorizes no key.
type LineError struct {
	Line   int
	Reason string
}

// Parse parses an allowed signers file. Like ssh-keygen, it keeps the valid
// lines of a file that also has invalid ones.
func Parse(text string) (list List, lineErrors []LineError) {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if s, err := parseLine(line); err != nil {
			lineErrors = append(lineErrors, LineError{Line: i + 1, Reason: err.Error()})
		} else {
			list = append(list, s)
		}
	}
	return list, lineErrors
}

func parseLine(line string) (s signer, err error) {
	var rest string
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		s.principals, rest, _ = strings.Cut(quoted, `"`)
	} else if end := strings.IndexAny(line, " \t"); end > 0 {
		s.principals, rest = line[:end], line[end:]
	}
	var options []string
	if s.key, _, options, _, err = ssh.ParseAuthorizedKey([]byte(rest)); err != nil {
		return s, errors.New("invalid signer: expected an email, a space, and a public key in .pub format")
	}
	s.namespaces = "*"
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		switch value = strings.Trim(value, `"`); strings.ToLower(name) {
		case "cert-authority":
			s.authority = true
		case "namespaces":
			s.namespaces = value
		case "valid-after":
			s.after, err = parseTime(value)
		case "valid-before":
			s.before, err = parseTime(value)
		default:
			err = fmt.Errorf("unknown option %.60q; expected cert-authority, namespaces, valid-after or valid-before (separate emails with a comma and no space)", name)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

// parseTime always uses UTC, so that a server and its clients agree.
func parseTime(value string) (time.Time, error) {
	const layout = "20060102150405"
	digits := strings.TrimRight(value, "Zz")
	if n := len(digits); n == 8 || n == 12 || n == 14 {
		if signedAt, err := time.Parse(layout[:n], digits); err == nil {
			return signedAt, nil
		}
	}
	return time.Time{}, fmt.Errorf("invalid time %.60q: expected a form such as 20260909Z or 20260909130500Z", value)
}

// HasKeyFor reports whether some key may sign commits for an email.
func (l List) HasKeyFor(email string) bool {
	return slices.ContainsFunc(l, func(s signer) bool { return s.appliesTo(email) })
}

func (s signer) appliesTo(email string) bool {
	return matchesPatternList(strings.ToLower(s.principals), strings.ToLower(email)) && matchesPatternList(s.namespaces, namespace)
}

// Verify returns nil if armored is a valid signature of payload by a key that
// was authorized for email at signedAt.
func (l List) Verify(payload []byte, armored, email string, signedAt time.Time) error {
	if armored == "" {
		return ErrUnsigned
	}
	signature, err := sshsig.Unarmor([]byte(armored))
	if err != nil {
		return errors.New("its signature is not an SSH signature")
	}
	if sshsig.Verify(bytes.NewReader(payload), signature, signature.PublicKey, signature.HashAlgorithm, namespace) != nil {
		return errors.New("its signature does not match its content")
	}
	problem := "is not listed for " + email
	for _, s := range l {
		if !s.appliesTo(email) || !s.acceptsKey(signature.PublicKey, email, signedAt) {
			continue
		}
		if !signedAt.Before(s.after) && (s.before.IsZero() || !signedAt.After(s.before)) {
			return nil
		}
		problem = "is not valid at " + signedAt.UTC().Format(time.RFC3339)
	}
	return fmt.Errorf("it is signed by the key %s, which %s", ssh.FingerprintSHA256(signature.PublicKey), problem)
}

func (s signer) acceptsKey(key ssh.PublicKey, email string, signedAt time.Time) bool {
	if !s.authority {
		return bytes.Equal(s.key.Marshal(), key.Marshal())
	}
	certificate, ok := key.(*ssh.Certificate)
	checker := ssh.CertChecker{Clock: func() time.Time { return signedAt }}
	return ok && certificate.CertType == ssh.UserCert && len(certificate.ValidPrincipals) > 0 &&
		bytes.Equal(s.key.Marshal(), certificate.SignatureKey.Marshal()) && checker.CheckCert(email, certificate) == nil
}
