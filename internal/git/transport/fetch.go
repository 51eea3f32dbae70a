package transport

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"gitnova/internal/git"
	"gitnova/internal/git/odb"
	"gitnova/internal/progress"
)

// A FetchRequest selects the history of one ref. No other ref or tag is fetched.
type FetchRequest struct {
	Ref string
	// Tip is a recent value of Ref, from this session or another one, or the zero ID.
	// It saves listing the refs in protocol version 2.
	Tip git.ID
	// Haves are local commits whose history is complete, and is excluded.
	Haves []git.ID
	// IsShallow fetches only the tip into an empty repository, as a clone of depth 1 does.
	IsShallow bool
}

// Fetch adds the history of request.Ref to the repository, and ends the session. It
// returns the fetched tip, which may differ from request.Tip, or the zero ID if the
// ref does not exist.
func (s *Session) Fetch(request FetchRequest) (git.ID, error) {
	defer s.Close()
	repo := s.remote.repo
	boundary, err := repo.ShallowBoundary()
	if err != nil {
		return git.ID{}, err
	}
	var shallowLines []string
	for id := range boundary {
		shallowLines = append(shallowLines, "shallow "+id.String()+"\n")
	}
	var tip git.ID
	var pack *odb.ReceivedPack
	s.loadCachedCapabilities()
	err = s.runWithRetries(func() (err error) {
		if tip, err = s.selectTip(request); err != nil || tip.IsZero() || slices.Contains(request.Haves, tip) {
			return err
		}
		message, err := s.encodeFetch(tip, shallowLines, request)
		if err == nil {
			pack, err = s.receivePack(message)
		}
		return err
	})
	if err != nil || tip.IsZero() || slices.Contains(request.Haves, tip) {
		return tip, err
	}
	var shallowRoot git.ID
	if request.IsShallow {
		shallowRoot = tip
	}
	s.startIndexTimeout()
	if err := addPack(s.ctx, repo, pack, shallowRoot); err != nil {
		return tip, s.wrapError(err)
	}
	if _, err := repo.ReadCommit(tip); err != nil || !request.IsShallow {
		return tip, err
	}
	return tip, repo.SetShallowBoundary(tip)
}

// selectTip returns the commit to request. Some servers send only the current tip of a
// ref, so a retry lists the refs.
func (s *Session) selectTip(request FetchRequest) (git.ID, error) {
	if err := s.readAdvertisement(); err != nil {
		return git.ID{}, err
	}
	if s.refs == nil && !s.hasFailed && !request.Tip.IsZero() {
		s.isOptimistic = true
		return request.Tip, nil
	}
	err := s.listRefs(request.Ref)
	return s.refs[request.Ref], err
}

// encodeFetch returns a request that sends all haves in one round.
func (s *Session) encodeFetch(tip git.ID, limits []string, request FetchRequest) ([]byte, error) {
	features, _ := s.capabilities.lookup("fetch")
	if request.IsShallow && (s.capabilities.supports(capability.Shallow) || slices.Contains(strings.Fields(features), "shallow")) {
		limits = []string{"deepen 1\n"}
	}
	var negotiation []string
	for _, id := range request.Haves {
		negotiation = append(negotiation, "have "+id.String()+"\n")
	}
	negotiation = append(negotiation, "done\n")
	want := "want " + tip.String()
	arguments := []string{"thin-pack\n", "ofs-delta\n", "no-progress\n", want + "\n"}
	requested := []capability.Capability{capability.ThinPack, capability.MultiACKDetailed, capability.Sideband64k, capability.OFSDelta, capability.NoProgress}
	if s.remote.repo.IsPartialClone() { // it may lack the delta bases of a thin pack
		arguments, requested = arguments[1:], requested[1:]
	}
	if s.capabilities.isVersion2() {
		return s.encodeCommand("fetch", slices.Concat(arguments, limits, negotiation))
	}
	want += s.capabilities.formatSupported(requested...)
	var message bytes.Buffer
	err := pktline.NewEncoder(&message).EncodeString(slices.Concat([]string{want + "\n"}, limits, []string{pktline.FlushString}, negotiation)...)
	return message.Bytes(), err
}

func (s *Session) receivePack(request []byte) (*odb.ReceivedPack, error) {
	stream, err := s.conn.sendRequest(request, true)
	if err != nil {
		return nil, err
	}
	response := bufio.NewReaderSize(stream, 64<<10)
	// The lines before the pack can be skipped: all the haves went in one round,
	// and a depth of 1 can only cut history at the tip.
	for lines := pktline.NewScanner(response); ; {
		start, err := response.Peek(len("0008NAK"))
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(string(start), delimiterPacket) {
			_, _ = response.Discard(len(delimiterPacket)) // Peek has buffered it
			continue
		}
		if !isBeforePack(string(start)) {
			break
		}
		if !lines.Scan() {
			return nil, lines.Err()
		}
	}
	task := progress.Start(s.ctx, "Fetching", 0)
	defer task.End()
	return s.remote.repo.Objects.ReceivePack(io.TeeReader(s.demultiplex(response), task))
}

// isBeforePack reports whether the line that begins with start precedes the pack.
func isBeforePack(start string) bool {
	return start[:4] == flushPacket || slices.ContainsFunc([]string{"shallow", "unshallow", "packfile", "ACK", "NAK", "ERR"},
		func(word string) bool { return strings.HasPrefix(word, start[4:]) })
}

// demultiplex separates the data of a response from its sideband messages.
func (s *Session) demultiplex(response io.Reader) io.Reader {
	if !s.capabilities.isVersion2() && !s.capabilities.supports(capability.Sideband64k) {
		return response
	}
	data := sideband.NewDemuxer(sideband.Sideband64k, response)
	data.Progress = &s.messages
	return data
}
