package transport

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"gitnova/internal/cachefile"
	"gitnova/internal/git"
)

const (
	flushPacket           = "0000"
	delimiterPacket       = "0001"
	version2Line          = "version 2"
	version2Parameter     = "version=2"
	branchPrefix          = "refs/heads/"
	maxAdvertisementBytes = 256 << 20
	// Above manyRefsCount, an advertisement takes more than one round trip to transfer.
	manyRefsCount = 250
	// manyRefsMarker records that in the cached capabilities.
	manyRefsMarker = "nova-many-refs"
)

var errNotSHA1Repository = errors.New("the response is not that of a SHA-1 git repository")

// capabilities are a service's "name" and "name=value" entries. In protocol version 2,
// the first entry is version2Line.
type capabilities []string

func (c capabilities) isVersion2() bool { return len(c) > 0 && c[0] == version2Line }

func (c capabilities) lookup(name capability.Capability) (value string, isSupported bool) {
	for _, entry := range c {
		if key, value, _ := strings.Cut(entry, "="); key == string(name) {
			return value, true
		}
	}
	return "", false
}

func (c capabilities) supports(name capability.Capability) bool {
	_, isSupported := c.lookup(name)
	return isSupported
}

// formatSupported returns those of requested that are supported, in the format of a
// version 0 request.
func (c capabilities) formatSupported(requested ...capability.Capability) string {
	var list strings.Builder
	for _, name := range requested {
		if c.supports(name) {
			list.WriteString(" " + string(name))
		}
	}
	return list.String()
}

// requestsVersion2 reports whether to offer protocol version 2, which has no push.
func (r *Remote) requestsVersion2(service Service) bool {
	return service == UploadPack && r.repo.Config.Int("protocol.version", 2) == 2
}

// openCache returns a file in the git directory for one kind of data about the remote.
func (r *Remote) openCache(kind string) *cachefile.File {
	key := kind + " " + Redact(r.url)
	return &cachefile.File{Path: filepath.Join(r.repo.CommonDir, fmt.Sprintf("nova-remote-%.6x", sha256.Sum256([]byte(key)))), Key: key}
}

// loadCachedCapabilities lets an HTTP session skip the advertisement, which is a
// request of its own. A failed request clears the cache.
func (s *Session) loadCachedCapabilities() {
	if !s.isHTTP() || s.hasFailed || s.capabilities != nil {
		return
	}
	content := s.remote.openCache(string(s.service)).Load()
	cached := capabilities(strings.Split(string(content), "\n"))
	isUsable := cached.isVersion2() && s.remote.requestsVersion2(s.service) ||
		s.service == ReceivePack && (cached.supports(capability.PushOptions) || len(s.remote.getPushOptions()) == 0)
	if len(content) > 0 && isUsable {
		s.capabilities, s.isOptimistic = cached, true
	}
}

// HasManyRefs reports whether the last receive-pack advertisement over HTTP was large. A
// caller can then avoid it, by reading the tip from upload-pack.
func (r *Remote) HasManyRefs() bool {
	return bytes.HasSuffix(r.openCache(string(ReceivePack)).Load(), []byte(manyRefsMarker))
}

// saveCapabilities replaces the cached capabilities of an HTTP service; nil clears them.
func (s *Session) saveCapabilities(advertised capabilities) {
	if !s.isHTTP() {
		return
	}
	if advertised != nil && len(s.refs) > manyRefsCount {
		advertised = append(slices.Clip(advertised), manyRefsMarker)
	}
	// These two entries may differ in every response.
	content := []byte(strings.Join(slices.DeleteFunc(slices.Clone(advertised), func(entry string) bool {
		return strings.HasPrefix(entry, "agent=") || strings.HasPrefix(entry, "session-id=")
	}), "\n"))
	if cache := s.remote.openCache(string(s.service)); !bytes.Equal(cache.Load(), content) {
		_ = cache.Replace(content) // without the cache, the next session reads the advertisement
	}
}

// readAdvertisement sets capabilities, unless they are known, and in version 0 also refs.
func (s *Session) readAdvertisement() error {
	if s.capabilities != nil {
		return nil
	}
	stream, err := s.conn.readAdvertisement()
	if err != nil {
		return err
	}
	// The service then waits for a request, so the buffer cannot read past the advertisement.
	response := bufio.NewReader(io.LimitReader(stream, maxAdvertisementBytes))
	if startsWithLine(response, "# service=") { // the header of smart HTTP
		if _, err := readSection(response); err != nil {
			return err
		}
	}
	if startsWithLine(response, version2Line) {
		s.capabilities, err = readSection(response)
	} else {
		err = s.readVersion0(response)
	}
	if err != nil {
		return err
	}
	if format, isAdvertised := s.capabilities.lookup(capability.ObjectFormat); isAdvertised && format != "sha1" {
		s.capabilities = nil
		return fmt.Errorf("%w: its object format is %.20s; %s", errNotSHA1Repository, format, git.SHA1Remedy)
	}
	// Only the advertisement request follows redirects, so a redirected session cannot skip it.
	if web, isHTTP := s.conn.(*httpConnection); isHTTP && web.base == web.configuredURL {
		s.saveCapabilities(s.capabilities)
	}
	return nil
}

// readVersion0 reads an advertisement whose first ref is followed by the capabilities.
func (s *Session) readVersion0(response io.Reader) error {
	lines, err := readSection(response)
	if errors.Is(err, pktline.ErrInvalidPktLen) {
		return fmt.Errorf("%w: %w", errNotSHA1Repository, err)
	} else if err != nil {
		return err
	}
	// These lines name no ref.
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "version 1" || strings.HasPrefix(line, "shallow ") })
	advertised := capabilities{}
	if len(lines) > 0 {
		var list string
		lines[0], list, _ = strings.Cut(lines[0], "\x00")
		advertised = append(advertised, strings.Fields(list)...)
	}
	if !slices.Contains(advertised, "object-format=sha256") { // the caller reports that format
		if s.refs, err = parseRefLines(lines); err != nil {
			return err
		}
		maps.DeleteFunc(s.refs, func(name string, _ git.ID) bool { return !strings.HasPrefix(name, "refs/") })
	}
	s.capabilities = advertised
	return nil
}

// startsWithLine reports whether the next packet starts with prefix. It does not read
// past a flush packet, after which the service waits.
func startsWithLine(response *bufio.Reader, prefix string) bool {
	if length, err := response.Peek(len(flushPacket)); err != nil || string(length) == flushPacket {
		return false
	}
	start, _ := response.Peek(len(flushPacket) + len(prefix))
	return string(start[len(flushPacket):]) == prefix
}

// readSection returns the lines before the next flush packet, without line feeds.
func readSection(response io.Reader) ([]string, error) {
	var lines []string
	scanner := pktline.NewScanner(response)
	for scanner.Scan() {
		if len(scanner.Bytes()) == 0 {
			return lines, nil
		}
		lines = append(lines, strings.TrimSuffix(string(scanner.Bytes()), "\n"))
	}
	if err := scanner.Err(); err != nil {
		return nil, err
	}
	return nil, io.ErrUnexpectedEOF
}

// encodeCommand returns a version 2 request.
func (s *Session) encodeCommand(command string, arguments []string) ([]byte, error) {
	header := []string{"command=" + command + "\n"}
	if s.capabilities.supports(capability.ObjectFormat) {
		header = append(header, "object-format=sha1\n")
	}
	var request bytes.Buffer
	encoder := pktline.NewEncoder(&request)
	headerErr := encoder.EncodeString(header...)
	request.WriteString(delimiterPacket)
	err := errors.Join(headerErr, encoder.EncodeString(arguments...), encoder.Flush())
	return request.Bytes(), err
}

// listRefs sets refs, unless they are known. In version 2 it lists only ref, or all
// branches if ref does not exist.
func (s *Session) listRefs(ref string) error {
	if err := s.readAdvertisement(); err != nil || s.refs != nil {
		return err
	}
	refs, err := s.listRefsWithPrefix(ref)
	if err == nil && refs[ref].IsZero() {
		refs, err = s.listRefsWithPrefix(branchPrefix)
	}
	s.refs = refs
	return err
}

func (s *Session) listRefsWithPrefix(prefix string) (map[string]git.ID, error) {
	request, err := s.encodeCommand("ls-refs", []string{"ref-prefix " + prefix + "\n"})
	if err != nil {
		return nil, err
	}
	response, err := s.conn.sendRequest(request, false)
	if err != nil {
		return nil, err
	}
	lines, err := readSection(bufio.NewReader(io.LimitReader(response, maxAdvertisementBytes)))
	if err != nil {
		return nil, err
	}
	return parseRefLines(lines)
}

// parseRefLines parses lines that start with an object name and a ref name.
func parseRefLines(lines []string) (map[string]git.ID, error) {
	refs := make(map[string]git.ID, len(lines))
	for _, line := range lines {
		id, rest, _ := strings.Cut(line, " ")
		name, _, _ := strings.Cut(rest, " ")
		if !plumbing.IsHash(id) {
			return nil, fmt.Errorf("%w: invalid ref line %.100q", errNotSHA1Repository, line)
		}
		refs[name] = plumbing.NewHash(id)
	}
	return refs, nil
}

// ReadTip returns the remote's value of ref, or the zero ID.
func (s *Session) ReadTip(ref string) (git.ID, error) {
	if s.service == UploadPack {
		s.loadCachedCapabilities()
	}
	if err := s.runWithRetries(func() error { return s.listRefs(ref) }); err != nil {
		return git.ID{}, err
	}
	s.isOptimistic = false
	return s.refs[ref], nil
}

// HasBranches reports whether the remote has any branch. Call ReadTip first.
func (s *Session) HasBranches() bool {
	for name := range s.refs {
		if strings.HasPrefix(name, branchPrefix) {
			return true
		}
	}
	return false
}
