package odb

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"gitnova/internal/git/subprocess"
)

// A gitBackend reads the objects of a SHA-256 repository through git cat-file.
//
// An ID holds the first 160 bits of a SHA-256 name, which resist collisions better
// than SHA-1 does, so that IDs stay small for other repositories. The backend keeps
// the full names, because git would resolve an abbreviation to a ref of that name.
type gitBackend struct {
	newProcess     func(args ...string) subprocess.Process
	contents, info batchProcess

	namesMutex sync.RWMutex
	names      map[ID][32]byte
}

// OpenSHA256 returns a read-only store of a SHA-256 repository. newProcess returns
// the git command with the given arguments for that repository.
func OpenSHA256(newProcess func(args ...string) subprocess.Process) *Store {
	return &Store{staged: map[ID]Object{}, backend: &gitBackend{
		newProcess: newProcess, names: map[ID][32]byte{},
		contents: batchProcess{option: "--batch"}, info: batchProcess{option: "--batch-check"},
	}}
}

// MakeID returns the ID of a binary object name in the store's object format.
func (s *Store) MakeID(name []byte) ID {
	if s.backend != nil {
		s.backend.saveName(name)
	}
	return ID(name)
}

func (b *gitBackend) saveName(name []byte) {
	b.namesMutex.Lock()
	defer b.namesMutex.Unlock()
	b.names[ID(name)] = [32]byte(name)
}

// FormatID returns the object name from which MakeID made id.
func (s *Store) FormatID(id ID) string {
	if s.backend != nil {
		s.backend.namesMutex.RLock()
		defer s.backend.namesMutex.RUnlock()
		if name, isKnown := s.backend.names[id]; isKnown {
			return hex.EncodeToString(name[:])
		}
	}
	return id.String()
}

// A batchProcess is a git cat-file that starts on its first request.
type batchProcess struct {
	option string

	mutex     sync.Mutex
	process   subprocess.Process
	requests  io.WriteCloser
	responses *bufio.Reader
	stderr    bytes.Buffer
}

func (p *batchProcess) start(backend *gitBackend) error {
	process := backend.newProcess("cat-file", p.option)
	p.stderr.Reset()
	process.Stderr = &p.stderr
	requests, requestsErr := process.StdinPipe()
	responses, responsesErr := process.StdoutPipe()
	if err := errors.Join(requestsErr, responsesErr); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	p.process, p.requests, p.responses = process, requests, bufio.NewReaderSize(responses, 64<<10)
	return nil
}

// stop ends the process, if it is running. The caller holds mutex.
func (p *batchProcess) stop() {
	if p.requests != nil {
		_ = p.requests.Close()
		_, _ = io.Copy(io.Discard, p.responses)
		_ = p.process.Wait() // a failure has already failed a request
		p.requests = nil
	}
}

func (b *gitBackend) close() {
	for _, p := range []*batchProcess{&b.contents, &b.info} {
		p.mutex.Lock()
		p.stop()
		p.mutex.Unlock()
	}
}

// queryBackend returns the type and size of an object, and at most prefixLength
// bytes of its content.
func (s *Store) queryBackend(id ID, prefixLength int64) (object Object, size int64, err error) {
	p := &s.backend.contents
	if prefixLength == 0 {
		p = &s.backend.info
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.requests == nil {
		err = p.start(s.backend)
	}
	if err == nil {
		object, size, err = p.exchange(s.FormatID(id), prefixLength)
	}
	if err == nil {
		return object, size, nil
	} else if !errors.Is(err, ErrMissing) {
		p.stop()
		err = fmt.Errorf("git cat-file: %w: %s", err, strings.Join(strings.Fields(p.stderr.String()), " "))
	}
	return Object{}, 0, &readError{id: id, cause: err}
}

func (p *batchProcess) exchange(name string, prefixLength int64) (object Object, size int64, err error) {
	if _, err := io.WriteString(p.requests, name+"\n"); err != nil {
		return object, 0, err
	}
	header, err := p.responses.ReadString('\n')
	if err != nil {
		return object, 0, err
	} else if strings.HasSuffix(header, " missing\n") {
		return object, 0, ErrMissing
	}
	var fullName, typeName string
	if _, err := fmt.Sscan(header, &fullName, &typeName, &size); err != nil || !strings.HasPrefix(fullName, name) {
		return object, 0, fmt.Errorf("unexpected response %q", header)
	}
	if object.Type, err = plumbing.ParseObjectType(typeName); err != nil || prefixLength == 0 {
		return object, size, err
	}
	object.Data = make([]byte, min(size, prefixLength))
	if _, err = io.ReadFull(p.responses, object.Data); err == nil {
		_, err = io.CopyN(io.Discard, p.responses, size-int64(len(object.Data))+1) // a newline follows the content
	}
	return object, size, err
}

func (s *Store) readFromBackend(id ID, maxBytes int64) (Object, error) {
	_, size, err := s.queryBackend(id, 0)
	if err != nil {
		return Object{}, err
	} else if size > min(maxBytes, maxObjectBytes) {
		return Object{}, ErrTooLarge
	}
	object, _, err := s.queryBackend(id, size)
	return object, err
}

func (s *Store) expandPrefixInBackend(prefix string) (ids []ID, err error) {
	var output strings.Builder
	process := s.backend.newProcess("rev-parse", "--disambiguate="+prefix)
	process.Stdout = &output
	if err := process.Run(); err != nil {
		return nil, fmt.Errorf("git rev-parse: %w", err)
	}
	for digits := range strings.FieldsSeq(output.String()) {
		name, err := hex.DecodeString(digits)
		if err != nil {
			return nil, fmt.Errorf("git rev-parse: %w", err)
		}
		ids = append(ids, s.MakeID(name))
	}
	return ids, nil
}
